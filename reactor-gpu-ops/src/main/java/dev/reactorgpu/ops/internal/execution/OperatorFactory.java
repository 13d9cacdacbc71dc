package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.AggregateOperator;
import dev.reactorgpu.ops.internal.operator.AsOfOperator;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.CollectOperator;
import dev.reactorgpu.ops.internal.operator.DistinctOnOperator;
import dev.reactorgpu.ops.internal.operator.FetchOperator;
import dev.reactorgpu.ops.internal.operator.JoinOperator;
import dev.reactorgpu.ops.internal.operator.KeyLookup;
import dev.reactorgpu.ops.internal.operator.KeySummary;
import dev.reactorgpu.ops.internal.operator.MapGroupsOperator;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.OperatorStats;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import dev.reactorgpu.ops.internal.operator.RowOperators;
import dev.reactorgpu.ops.internal.operator.Shuffle;
import dev.reactorgpu.ops.internal.operator.SortOperator;
import dev.reactorgpu.ops.internal.operator.SpillableBuffer;
import dev.reactorgpu.ops.internal.operator.WindowOperator;
import dev.reactorgpu.ops.internal.optimizer.DynamicFilterTargets;
import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.optimizer.SharedScans;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.AsOfNode;
import dev.reactorgpu.ops.internal.plan.CollectNode;
import dev.reactorgpu.ops.internal.plan.DistinctOnNode;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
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
import dev.reactorgpu.ops.internal.plan.Threshold;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import dev.reactorgpu.ops.internal.vector.EarlierMatchOperator;
import dev.reactorgpu.ops.internal.vector.SearchOperator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;

/** Makes the operators of one run of a physical plan. */
final class OperatorFactory {
    /** Scans that are read once for several consumers may fill this part of the budget. */
    private static final double SHARED_SCANS = 0.25;

    /** A join's side that scans at most this part of a batch ends so soon that the other can wait for its keys. */
    private static final double BRIEF_SCAN = 1.0 / 16;

    private final QueryContext run;
    private final Query query;
    private final int[] consumers;
    private final PlanEstimator estimator;
    private final DynamicFilters filters = new DynamicFilters();
    private final Map<Integer, SpillableBuffer> shared = new HashMap<>();
    private final List<QueryExecution.Measured> measured = new ArrayList<>();

    OperatorFactory(QueryContext run, Query physical) {
        this.run = run;
        query = SharedScans.apply(
                physical, SHARED_SCANS * run.engine().semaphore().limit(), sparingScans(physical)::contains);
        consumers = query.consumers();
        estimator = new PlanEstimator(query);
    }

    /** The scans that may well stop early, or skip most rows by the keys of a small table, or give row ids, among other plans. */
    private Set<Plan> sparingScans(Query physical) {
        PlanEstimator sizes = new PlanEstimator(physical);
        Set<Plan> scans = new HashSet<>();
        Set<Plan> limited = new HashSet<>();
        physical.walk().forEach(plan -> {
            if (plan.node() instanceof LimitNode || limited.contains(plan)) {
                limited.addAll(plan.inputs());
            }
            if (plan.node() instanceof ScanNode scan && scan.rowId() != null) {
                scans.add(plan);
            }
            for (int side = 0; side < 2 && plan.node() instanceof JoinNode join; side++) {
                if (isBrief(plan.input(1 - side), sizes)) {
                    DynamicFilterTargets.below(join, plan, side).stream()
                            .filter(DynamicFilterTargets.Target::isClustered)
                            .forEach(target -> scans.add(target.scan()));
                }
            }
        });
        scans.addAll(limited);
        return scans;
    }

    private boolean isBrief(Plan plan, PlanEstimator sizes) {
        return sizes.scannedBytes(plan) <= BRIEF_SCAN * run.batchBytes();
    }

    /** Each operator before its inputs. */
    List<QueryExecution.Measured> measured() {
        return measured;
    }

    Flux<TableHandle> result(RowType output) {
        return Boundaries.leave(
                new OperatorContext(run, "The plan's end", new OperatorStats()), make(query.root(), 0), output);
    }

    private Flux<PartitionedTable> make(Plan plan, int depth) {
        OperatorContext context = new OperatorContext(run, plan.node().describe(), new OperatorStats());
        measured.add(new QueryExecution.Measured(context.name(), depth, context.stats()));
        return context.stats().measure(plan.accept(new OneOperator(context, depth)));
    }

    private final class OneOperator implements PlanVisitor<Flux<PartitionedTable>> {
        private final OperatorContext context;
        private final int depth;

        OneOperator(OperatorContext context, int depth) {
            this.context = context;
            this.depth = depth;
        }

        private Flux<PartitionedTable> input(Plan plan) {
            return make(plan.input(0), depth + 1);
        }

        @Override
        public Flux<PartitionedTable> visitScan(ScanNode node, Plan plan) {
            return Boundaries.enter(
                    context,
                    node.table().read(run.engine(), node.request(filters.of(plan))),
                    plan.output(),
                    node.table().origin());
        }

        @Override
        public Flux<PartitionedTable> visitShared(SharedNode node, Plan plan) {
            SpillableBuffer buffer = shared.get(node.number());
            if (buffer == null) {
                buffer = new SpillableBuffer(
                        run.scope(), make(query.shared().get(node.number()), depth + 1), consumers[node.number()]);
                shared.put(node.number(), buffer);
            }
            return buffer.read();
        }

        @Override
        public Flux<PartitionedTable> visitUnion(UnionNode node, Plan plan) {
            return Flux.concat(
                    plan.inputs().stream().map(input -> make(input, depth + 1)).toList());
        }

        @Override
        public Flux<PartitionedTable> visitJoin(JoinNode node, Plan plan) {
            return JoinOperator.apply(
                    context,
                    side(node, plan, 0),
                    side(node, plan, 1),
                    node,
                    plan.output(),
                    estimator.prefersLeft(plan));
        }

        private JoinOperator.Input side(JoinNode node, Plan join, int side) {
            Map<Integer, Consumer<KeySummary>> listeners = filters.listeners(node, join, side);
            Plan input = join.input(side);
            boolean waits =
                    !listeners.isEmpty() && isBrief(join.input(1 - side), estimator) && !isBrief(input, estimator);
            List<KeyLookup> lookups = filters.lookups(node, join, side);
            return new JoinOperator.Input(make(input, depth + 1), input.output(), listeners, lookups, waits);
        }

        @Override
        public Flux<PartitionedTable> visitFilter(FilterNode node, Plan plan) {
            filters.connect(context, node, plan, estimator);
            return RowOperators.filter(context, input(plan), node);
        }

        @Override
        public Flux<PartitionedTable> visitProject(ProjectNode node, Plan plan) {
            return RowOperators.project(context, input(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitAggregate(AggregateNode node, Plan plan) {
            return AggregateOperator.apply(context, input(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitCollect(CollectNode node, Plan plan) {
            return CollectOperator.apply(
                    context, input(plan), node.keys(), node.value(), node.separator(), node.source(), plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitMapGroups(MapGroupsNode node, Plan plan) {
            return MapGroupsOperator.apply(
                    context, input(plan), node, plan.input(0).output());
        }

        @Override
        public Flux<PartitionedTable> visitWindow(WindowNode node, Plan plan) {
            return WindowOperator.apply(context, input(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitSort(SortNode node, Plan plan) {
            Consumer<Threshold> thresholds = filters.thresholds(node, plan);
            return SortOperator.apply(context, input(plan), node, plan.output(), thresholds);
        }

        @Override
        public Flux<PartitionedTable> visitFetch(FetchNode node, Plan plan) {
            return FetchOperator.apply(context, input(plan), node);
        }

        @Override
        public Flux<PartitionedTable> visitLimit(LimitNode node, Plan plan) {
            return RowOperators.limit(context, input(plan), node.rows());
        }

        @Override
        public Flux<PartitionedTable> visitOffset(OffsetNode node, Plan plan) {
            return RowOperators.offset(context, input(plan), node.rows());
        }

        @Override
        public Flux<PartitionedTable> visitExpand(ExpandNode node, Plan plan) {
            return RowOperators.expand(context, input(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitDistinctOn(DistinctOnNode node, Plan plan) {
            return DistinctOnOperator.apply(context, input(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitAsOf(AsOfNode node, Plan plan) {
            return AsOfOperator.apply(context, input(plan), node);
        }

        @Override
        public Flux<PartitionedTable> visitEarlierMatch(EarlierMatchNode node, Plan plan) {
            return EarlierMatchOperator.apply(context, input(plan), node);
        }

        @Override
        public Flux<PartitionedTable> visitSearch(SearchNode node, Plan plan) {
            return SearchOperator.apply(context, input(plan), node);
        }

        @Override
        public Flux<PartitionedTable> visitExplode(ExplodeNode node, Plan plan) {
            return RowOperators.explode(context, input(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitRepartition(RepartitionNode node, Plan plan) {
            return Shuffle.repartition(context, input(plan), node);
        }

        @Override
        public Flux<PartitionedTable> visitRebatch(RebatchNode node, Plan plan) {
            return Batching.toRows(context, input(plan), node.rows());
        }

        @Override
        public Flux<PartitionedTable> visitSingleRow(SingleRowNode node, Plan plan) {
            return RowOperators.singleRow(context, input(plan), plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitTransform(TransformNode node, Plan plan) {
            Flux<PartitionedTable> input = input(plan);
            AtomicBoolean subscribed = new AtomicBoolean();
            Flux<PartitionedTable> once = Flux.defer(() -> subscribed.getAndSet(true)
                    ? Flux.error(
                            new GpuException(
                                    "The operator in transform subscribed to its input twice. Retry or repeat the whole plan instead."))
                    : input);
            Flux<GpuTable> tables = Internals.publish(
                            Boundaries.leave(context, once, plan.input(0).output()))
                    .transform(node.operator());
            return Boundaries.enter(context, Internals.claim(tables), plan.output(), "The operator in transform");
        }
    }
}
