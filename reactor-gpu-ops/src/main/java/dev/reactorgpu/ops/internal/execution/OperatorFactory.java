package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.AggregateOperator;
import dev.reactorgpu.ops.internal.operator.AsOfOperator;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.CollectOperator;
import dev.reactorgpu.ops.internal.operator.DistinctOnOperator;
import dev.reactorgpu.ops.internal.operator.EndlessMark;
import dev.reactorgpu.ops.internal.operator.FetchOperator;
import dev.reactorgpu.ops.internal.operator.HeldPositions;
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
import dev.reactorgpu.ops.internal.operator.SmallTables;
import dev.reactorgpu.ops.internal.operator.SortOperator;
import dev.reactorgpu.ops.internal.operator.SpillableBuffer;
import dev.reactorgpu.ops.internal.operator.UnionOperator;
import dev.reactorgpu.ops.internal.operator.WindowOperator;
import dev.reactorgpu.ops.internal.optimizer.DynamicFilterTargets;
import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.optimizer.SharedScans;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.AsOfNode;
import dev.reactorgpu.ops.internal.plan.CollectNode;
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
import dev.reactorgpu.ops.internal.plan.Threshold;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import dev.reactorgpu.ops.internal.streaming.EventTimeOperator;
import dev.reactorgpu.ops.internal.vector.EarlierMatchOperator;
import dev.reactorgpu.ops.internal.vector.SearchOperator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** Makes the operators of one run of a physical plan. */
final class OperatorFactory {
    /** Scans that are read once for several consumers may fill this part of the budget. */
    private static final double SHARED_SCANS = 0.25;

    /** A join's side that scans at most this part of a batch ends so soon that the other can wait for its keys. */
    private static final double BRIEF_SCAN = 1.0 / 16;

    /** A consumer of a shared flux may be streaming it, so its small tables wait no longer for each other. */
    private static final long SHARED_HOLD = Duration.ofMillis(100).toNanos();

    private final QueryContext run;
    private final Query query;
    private final int[] consumers;
    private final PlanEstimator estimator;
    private final LiveInputs live;
    private final HeldPositions held = new HeldPositions();
    private final DynamicFilters filters = new DynamicFilters();
    private final Map<Integer, SpillableBuffer> shared = new HashMap<>();
    private final List<QueryExecution.Measured> measured = new ArrayList<>();

    OperatorFactory(QueryContext run, Query physical) {
        this.run = run;
        query = SharedScans.apply(
                physical, SHARED_SCANS * run.engine().semaphore().limit(), sparingScans(physical)::contains);
        consumers = query.consumers();
        estimator = new PlanEstimator(query);
        live = new LiveInputs(query);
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
        OperatorContext context = new OperatorContext(run, "The plan's end", new OperatorStats());
        return Boundaries.leave(context, held.addTo(context, make(query.root(), 0, Marking.OUTPUT)), output);
    }

    private Flux<PartitionedTable> make(Plan plan, int depth, Marking marking) {
        OperatorContext context = new OperatorContext(run, plan.node().describe(), new OperatorStats());
        measured.add(new QueryExecution.Measured(context.name(), depth, context.stats()));
        return context.stats().measure(plan.accept(new OneOperator(context, depth, marking)));
    }

    private final class OneOperator implements PlanVisitor<Flux<PartitionedTable>> {
        private final OperatorContext context;
        private final int depth;
        private final Marking marking;

        OneOperator(OperatorContext context, int depth, Marking marking) {
            this.marking = marking;
            this.context = context;
            this.depth = depth;
        }

        private Flux<PartitionedTable> input(Plan plan) {
            return input(plan, 0);
        }

        private Flux<PartitionedTable> input(Plan plan, int index) {
            return make(plan.input(index), depth + 1, marking.below(plan, index));
        }

        /** For an operator that holds something of each table until its input ends. */
        private Flux<PartitionedTable> merged(Plan plan) {
            return SmallTables.merge(context, input(plan));
        }

        private Flux<PartitionedTable> enter(Flux<TableHandle> tables, Plan plan, String origin, boolean isLive) {
            return Boundaries.enter(
                    context,
                    tables,
                    plan.output(),
                    origin,
                    checkpoint -> marking.passes(checkpoint, held),
                    isLive && marking.punctuated());
        }

        @Override
        public Flux<PartitionedTable> visitScan(ScanNode node, Plan plan) {
            Flux<TableHandle> tables = node.table().read(run.engine(), node.request(filters.of(plan)));
            return node.table() instanceof FluxSource.Snapshot
                    ? enter(tables, plan, node.table().origin(), true)
                    : Boundaries.enter(
                            context, tables, plan.output(), node.table().origin());
        }

        @Override
        public Flux<PartitionedTable> visitShared(SharedNode node, Plan plan) {
            SpillableBuffer buffer = shared.get(node.number());
            if (buffer == null) {
                Flux<PartitionedTable> tables = make(query.shared().get(node.number()), depth + 1, marking.shared());
                buffer = new SpillableBuffer(
                        run.scope(), SmallTables.merge(context, tables, () -> SHARED_HOLD), consumers[node.number()]);
                shared.put(node.number(), buffer);
            }
            return marking.punctuated() && live.of(plan) != null
                    ? Boundaries.punctuate(context, buffer.read())
                    : buffer.read();
        }

        @Override
        public Flux<PartitionedTable> visitUnion(UnionNode node, Plan plan) {
            return UnionOperator.apply(
                    IntStream.range(0, plan.inputs().size())
                            .mapToObj(i -> input(plan, i))
                            .toList(),
                    live.of(plan));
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
            EndlessMark endless = LiveInputs.streams(node, side) ? live.of(input) : null;
            Flux<PartitionedTable> tables =
                    endless != null ? input(join, side) : make(input, depth + 1, Marking.WAITING);
            return new JoinOperator.Input(tables, input.output(), listeners, lookups, waits, endless);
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
            return AggregateOperator.apply(context, merged(plan), node, plan.output());
        }

        @Override
        public Flux<PartitionedTable> visitCollect(CollectNode node, Plan plan) {
            return CollectOperator.apply(
                    context, merged(plan), node.keys(), node.value(), node.separator(), node.source(), plan.output());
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
        public Flux<PartitionedTable> visitEventTime(EventTimeNode node, Plan plan) {
            return EventTimeOperator.apply(
                    context,
                    input(plan),
                    node,
                    marking.punctuated(),
                    inner -> QueryExecution.runInner(inner, run.engine()));
        }

        @Override
        public Flux<PartitionedTable> visitSort(SortNode node, Plan plan) {
            Consumer<Threshold> thresholds = filters.thresholds(node, plan);
            return SortOperator.apply(
                    context, thresholds == null ? merged(plan) : input(plan), node, plan.output(), thresholds);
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
            return DistinctOnOperator.apply(context, merged(plan), node, plan.output());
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
            return SearchOperator.apply(context, merged(plan), node);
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
            EndlessMark endless = live.of(plan.input(0));
            Flux<PartitionedTable> once = Flux.deferContextual(view -> subscribed.getAndSet(true)
                    ? Flux.error(
                            new GpuException(
                                    "The operator in transform subscribed to its input twice. Retry or repeat the whole plan instead."))
                    : announcing(input, endless, view));
            Flux<GpuTable> tables = Internals.publish(
                            Boundaries.leave(context, once, plan.input(0).output()))
                    .transform(node.operator());
            EndlessInput known = () -> {};
            return enter(
                    Internals.claim(tables).contextWrite(known::putInto),
                    plan,
                    "The operator in transform",
                    endless != null);
        }

        /** Lets the user's operator know that its input is endless. */
        private static Flux<PartitionedTable> announcing(
                Flux<PartitionedTable> input, @Nullable EndlessMark endless, ContextView subscriber) {
            if (endless != null) {
                endless.listen(() -> EndlessInput.announce(subscriber));
            }
            return input;
        }
    }
}
