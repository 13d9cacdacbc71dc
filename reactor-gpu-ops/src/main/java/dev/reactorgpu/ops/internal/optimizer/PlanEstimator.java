package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.AsOfNode;
import dev.reactorgpu.ops.internal.plan.CollectNode;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.DistinctOnNode;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.ExplodeNode;
import dev.reactorgpu.ops.internal.plan.FetchNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import dev.reactorgpu.ops.internal.plan.OffsetNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanVisitor;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.RebatchNode;
import dev.reactorgpu.ops.internal.plan.RepartitionNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SearchNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rough sizes, from the sources' statistics. No result depends on them. Thread-safe. */
public final class PlanEstimator {
    private static final double KEPT_BY_AGGREGATE = 0.25;

    private final Query query;
    private final Rules rules = new Rules();
    private final Map<Plan, PlanEstimate> estimates = new HashMap<>();
    private final Map<Plan, Double> scanned = new HashMap<>();

    public PlanEstimator(Query query) {
        this.query = query;
    }

    /** Returns NaN if the size depends on a source without statistics. */
    public synchronized double bytes(Plan plan) {
        return estimate(plan).rows() * plan.output().rowBytes();
    }

    /** The share of its input's rows that a filter keeps. */
    public synchronized double selectivity(FilterNode node, Plan plan) {
        return Selectivity.of(node.condition(), estimate(plan.input(0)));
    }

    /** Returns NaN as {@link #bytes} does. */
    public synchronized double rows(Plan plan) {
        return estimate(plan).rows();
    }

    /** How many values there may be for the keys at these positions of a join, on both sides together. */
    public synchronized double keyValues(JoinNode node, Plan join, List<Integer> positions) {
        return estimate(join.input(0))
                .keys(
                        positions.stream().map(node.leftKeys()::get).toList(),
                        estimate(join.input(1)),
                        positions.stream().map(node.rightKeys()::get).toList());
    }

    public boolean prefersLeft(Plan join) {
        return bytes(join.input(0)) < bytes(join.input(1));
    }

    /** The decoded bytes of all the scans that the plan waits for. */
    public synchronized double scannedBytes(Plan plan) {
        Double bytes = scanned.get(plan);
        if (bytes == null) {
            List<Plan> inputs = plan.node() instanceof SharedNode use
                    ? List.of(query.shared().get(use.number()))
                    : plan.inputs();
            bytes = inputs.isEmpty() ? bytes(plan) : 0;
            for (Plan input : inputs) {
                bytes += scannedBytes(input);
            }
            scanned.put(plan, bytes);
        }
        return bytes;
    }

    PlanEstimate estimate(Plan plan) {
        PlanEstimate estimate = estimates.get(plan);
        if (estimate == null) {
            PlanEstimate made = plan.accept(rules);
            // An estimate of no rows would make everything above it free.
            estimate = made.withRows(Math.max(1, made.rows()));
            estimates.put(plan, estimate);
        }
        return estimate;
    }

    private final class Rules implements PlanVisitor<PlanEstimate> {
        private PlanEstimate input(Plan plan) {
            return estimate(plan.input(0));
        }

        private PlanEstimate atMost(double rows, Plan plan) {
            return input(plan).withRows(Math.min(input(plan).rows(), rows));
        }

        private PlanEstimate groups(Collection<Symbol> keys, Plan plan) {
            return input(plan)
                    .withRows(Math.min(
                            KEPT_BY_AGGREGATE * input(plan).rows(), input(plan).combinations(keys)));
        }

        @Override
        public PlanEstimate visitScan(ScanNode node, Plan plan) {
            TableStatistics statistics = node.table().statistics();
            double rows = statistics.rows();
            PlanEstimate all = PlanEstimate.of(rows, column -> {
                TableStatistics.Range range = statistics.ranges().get(column.label());
                return new PlanEstimate.Domain(
                        Math.min(
                                rows,
                                range == null
                                        ? statistics.distinct().getOrDefault(column.label(), rows)
                                        : range.count()),
                        rows,
                        range);
            });
            List<Term> applied = Lists.filter(
                    node.conditions(),
                    condition -> ColumnPredicate.of(condition)
                                    .map(node.table()::pushdown)
                                    .orElse(null)
                            == TableSnapshot.Pushdown.EXACT);
            return all.withRows(rows * Selectivity.of(Conditions.all(applied), all));
        }

        @Override
        public PlanEstimate visitShared(SharedNode node, Plan plan) {
            return estimate(query.shared().get(node.number()));
        }

        @Override
        public PlanEstimate visitUnion(UnionNode node, Plan plan) {
            return PlanEstimate.ofRows(plan.inputs().stream()
                    .mapToDouble(input -> estimate(input).rows())
                    .sum());
        }

        @Override
        public PlanEstimate visitJoin(JoinNode node, Plan plan) {
            return input(plan).join(estimate(plan.input(1)), node, plan.input(1).output());
        }

        @Override
        public PlanEstimate visitFilter(FilterNode node, Plan plan) {
            return input(plan).withRows(input(plan).rows() * Selectivity.of(node.condition(), input(plan)));
        }

        @Override
        public PlanEstimate visitProject(ProjectNode node, Plan plan) {
            PlanEstimate input = input(plan);
            return PlanEstimate.of(
                    input.rows(),
                    column -> !plan.output().contains(column)
                            ? null
                            : node.definition(column) instanceof Symbol source
                                    ? input.domain(source)
                                    : new PlanEstimate.Domain(
                                            input.combinations(
                                                    node.definition(column).symbols()),
                                            input.rows(),
                                            null));
        }

        @Override
        public PlanEstimate visitAggregate(AggregateNode node, Plan plan) {
            return groups(node.keys(), plan);
        }

        @Override
        public PlanEstimate visitCollect(CollectNode node, Plan plan) {
            return groups(node.keys(), plan);
        }

        @Override
        public PlanEstimate visitWindow(WindowNode node, Plan plan) {
            return input(plan);
        }

        @Override
        public PlanEstimate visitSort(SortNode node, Plan plan) {
            return atMost((double) node.limit(), plan);
        }

        @Override
        public PlanEstimate visitLimit(LimitNode node, Plan plan) {
            return atMost((double) node.rows(), plan);
        }

        @Override
        public PlanEstimate visitExpand(ExpandNode node, Plan plan) {
            return PlanEstimate.ofRows(input(plan).rows() * node.projections().size());
        }

        @Override
        public PlanEstimate visitOffset(OffsetNode node, Plan plan) {
            return input(plan).withRows(input(plan).rows() - (double) node.rows());
        }

        @Override
        public PlanEstimate visitDistinctOn(DistinctOnNode node, Plan plan) {
            return groups(node.keys(), plan);
        }

        @Override
        public PlanEstimate visitAsOf(AsOfNode node, Plan plan) {
            return input(plan);
        }

        @Override
        public PlanEstimate visitFetch(FetchNode node, Plan plan) {
            return PlanEstimate.ofRows(input(plan).rows());
        }

        @Override
        public PlanEstimate visitEarlierMatch(EarlierMatchNode node, Plan plan) {
            return PlanEstimate.ofRows(input(plan).rows());
        }

        @Override
        public PlanEstimate visitSearch(SearchNode node, Plan plan) {
            return PlanEstimate.ofRows((double) node.queries().rows() * node.k());
        }

        @Override
        public PlanEstimate visitExplode(ExplodeNode node, Plan plan) {
            return input(plan);
        }

        @Override
        public PlanEstimate visitRepartition(RepartitionNode node, Plan plan) {
            return input(plan);
        }

        @Override
        public PlanEstimate visitEventTime(EventTimeNode node, Plan plan) {
            return PlanEstimate.ofRows(input(plan).rows());
        }

        @Override
        public PlanEstimate visitRebatch(RebatchNode node, Plan plan) {
            return input(plan);
        }

        @Override
        public PlanEstimate visitSingleRow(SingleRowNode node, Plan plan) {
            return PlanEstimate.ofRows(1);
        }

        @Override
        public PlanEstimate visitMapGroups(MapGroupsNode node, Plan plan) {
            return PlanEstimate.ofRows(input(plan).rows());
        }

        @Override
        public PlanEstimate visitTransform(TransformNode node, Plan plan) {
            return PlanEstimate.ofRows(input(plan).rows());
        }
    }
}
