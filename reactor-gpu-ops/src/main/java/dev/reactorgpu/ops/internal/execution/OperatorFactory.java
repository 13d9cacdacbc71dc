package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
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
import dev.reactorgpu.ops.internal.operator.KeptIndexes;
import dev.reactorgpu.ops.internal.operator.KeyLookup;
import dev.reactorgpu.ops.internal.operator.KeySummary;
import dev.reactorgpu.ops.internal.operator.MapGroupsOperator;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.OperatorStats;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.PendingTable;
import dev.reactorgpu.ops.internal.operator.Pipelines;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import dev.reactorgpu.ops.internal.operator.ResidentSnapshot;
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
import dev.reactorgpu.ops.internal.source.ScanRequest;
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

    /** No more operators than this run in one step. That bounds the time to compile its kernels, and the build sides that it needs at once. */
    private static final int LONGEST_PIPELINE = 12;

    private final QueryContext run;
    private final Query query;
    private final int[] consumers;
    private final PlanEstimator estimator;
    private final LiveInputs live;

    /** A user's flux may have positions, and may care when it is subscribed to. */
    private final boolean hasFluxes;

    private final HeldPositions held = new HeldPositions();
    private final DynamicFilters filters = new DynamicFilters();
    private final Map<Integer, SpillableBuffer<PartitionedTable>> shared = new HashMap<>();
    private final List<QueryExecution.Measured> measured = new ArrayList<>();

    OperatorFactory(QueryContext run, Query physical) {
        this.run = run;
        query = SharedScans.apply(
                physical, SHARED_SCANS * run.engine().semaphore().limit(), sparingScans(physical)::contains);
        consumers = query.consumers();
        estimator = new PlanEstimator(query);
        live = new LiveInputs(query);
        hasFluxes = query.walk()
                .map(Plan::node)
                .anyMatch(node -> node instanceof TransformNode
                        || (node instanceof ScanNode scan && scan.table() instanceof FluxSource.Snapshot));
    }

    /** The scans that may well stop early, or skip most rows by the keys of a small table, or give row ids, or cost nothing, among other plans. */
    private Set<Plan> sparingScans(Query physical) {
        PlanEstimator sizes = new PlanEstimator(physical);
        Set<Plan> scans = new HashSet<>();
        Set<Plan> limited = new HashSet<>();
        physical.walk().forEach(plan -> {
            if (plan.node() instanceof LimitNode || limited.contains(plan)) {
                limited.addAll(plan.inputs());
            }
            if (plan.node() instanceof ScanNode scan
                    && (scan.rowId() != null || scan.table() instanceof ResidentSnapshot)) {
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
        Output root = make(query.root(), 0, Marking.OUTPUT, 0);
        return hasFluxes
                ? Boundaries.leave(context, Pipelines.of(held.addTo(context, root.tables())), output)
                : Boundaries.leave(root.runnerOr(context), root.pending(), output);
    }

    private Flux<PartitionedTable> make(Plan plan, int depth, Marking marking) {
        return make(plan, depth, marking, 0).tables();
    }

    /** Takes how many operators after this one may run in one step with it. */
    private Output make(Plan plan, int depth, Marking marking, int chained) {
        OperatorContext context = new OperatorContext(run, plan.node().describe(), new OperatorStats());
        measured.add(new QueryExecution.Measured(context.name(), depth, context.stats()));
        return plan.accept(new OneOperator(context, depth, marking, chained));
    }

    private final class OneOperator implements PlanVisitor<Output> {
        private final OperatorContext context;
        private final int depth;
        private final Marking marking;
        private final int chained;

        OneOperator(OperatorContext context, int depth, Marking marking, int chained) {
            this.chained = chained;
            this.marking = marking;
            this.context = context;
            this.depth = depth;
        }

        private Output finished(Flux<PartitionedTable> tables) {
            return new Output.Finished(context.stats().measure(tables));
        }

        private Output pending(Flux<PendingTable> tables) {
            Output output = new Output.Pending(context, context.stats().measurePending(tables));
            return chained % LONGEST_PIPELINE == LONGEST_PIPELINE - 1 ? new Output.Finished(output.tables()) : output;
        }

        /** For an operator that can run in one step with its input. */
        private Output chainedInput(Plan plan, int index) {
            return make(plan.input(index), depth + 1, marking.below(plan, index), chained + 1);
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
        public Output visitScan(ScanNode node, Plan plan) {
            ScanRequest request = node.request(filters.of(plan));
            if (node.table() instanceof ResidentSnapshot resident) {
                return pending(resident.scan(run, request, plan.output()));
            }
            Flux<TableHandle> tables = node.table().read(run.engine(), request);
            return finished(
                    node.table() instanceof FluxSource.Snapshot
                            ? enter(tables, plan, node.table().origin(), true)
                            : Boundaries.enter(
                                    context, tables, plan.output(), node.table().origin()));
        }

        @Override
        public Output visitShared(SharedNode node, Plan plan) {
            SpillableBuffer<PartitionedTable> buffer = shared.get(node.number());
            if (buffer == null) {
                Flux<PartitionedTable> tables = make(query.shared().get(node.number()), depth + 1, marking.shared());
                buffer = new SpillableBuffer<>(
                        run.scope(), SmallTables.merge(context, tables, () -> SHARED_HOLD), consumers[node.number()]);
                shared.put(node.number(), buffer);
            }
            return finished(
                    marking.punctuated() && live.of(plan) != null
                            ? Boundaries.punctuate(context, buffer.read())
                            : buffer.read());
        }

        @Override
        public Output visitUnion(UnionNode node, Plan plan) {
            List<Flux<PartitionedTable>> inputs = IntStream.range(
                            0, plan.inputs().size())
                    .mapToObj(i -> input(plan, i))
                    .toList();
            boolean startsSlowly = plan.walk()
                    .map(Plan::node)
                    .anyMatch(step -> step instanceof JoinNode || step instanceof AggregateNode);
            return finished(
                    startsSlowly && !hasFluxes
                            ? UnionOperator.overlapping(run, inputs, plan.output())
                            : UnionOperator.apply(inputs, live.of(plan)));
        }

        @Override
        public Output visitJoin(JoinNode node, Plan plan) {
            return pending(JoinOperator.apply(
                    context,
                    side(node, plan, 0),
                    side(node, plan, 1),
                    node,
                    plan.output(),
                    estimator.prefersLeft(plan)));
        }

        private JoinOperator.Input side(JoinNode node, Plan join, int side) {
            Map<Integer, Consumer<KeySummary>> listeners = filters.listeners(node, join, side);
            Plan input = join.input(side);
            boolean waits =
                    !listeners.isEmpty() && isBrief(join.input(1 - side), estimator) && !isBrief(input, estimator);
            List<KeyLookup> lookups = filters.lookups(node, join, side);
            EndlessMark endless = LiveInputs.streams(node, side) ? live.of(input) : null;
            Output rows =
                    endless != null ? chainedInput(join, side) : make(input, depth + 1, Marking.WAITING, chained + 1);
            OperatorContext runner = rows.runnerOr(context);
            return new JoinOperator.Input(
                    rows.pending(),
                    tables -> Pipelines.run(runner, tables),
                    input.output(),
                    estimator.bytes(input),
                    keptIndex(input, node.keys(side), node.nullsMatch()),
                    listeners,
                    lookups,
                    waits,
                    endless);
        }

        /** Set if the plan only passes on the rows of a resident table, in their order. */
        private KeptIndexes.@Nullable Slot keptIndex(Plan plan, List<Symbol> keys, boolean nullsMatch) {
            if (plan.node() instanceof ProjectNode project
                    && keys.stream().map(project::definition).allMatch(Symbol.class::isInstance)) {
                return keptIndex(
                        plan.input(0),
                        keys.stream()
                                .map(key -> (Symbol) project.definition(key))
                                .toList(),
                        nullsMatch);
            }
            return plan.node() instanceof ScanNode scan
                            && scan.table() instanceof ResidentSnapshot resident
                            && filters.of(plan).preference() == null
                    ? resident.indexes().slot(keys.stream().map(Symbol::label).toList(), nullsMatch)
                    : null;
        }

        @Override
        public Output visitFilter(FilterNode node, Plan plan) {
            filters.connect(context, node, plan, estimator);
            return pending(RowOperators.filter(chainedInput(plan, 0).pending(), node, plan.output()));
        }

        @Override
        public Output visitProject(ProjectNode node, Plan plan) {
            return pending(RowOperators.project(chainedInput(plan, 0).pending(), node, plan.output()));
        }

        @Override
        public Output visitAggregate(AggregateNode node, Plan plan) {
            Output input = make(plan.input(0), depth + 1, marking.below(plan, 0), 0);
            return finished(AggregateOperator.apply(
                    context,
                    input instanceof Output.Pending
                            ? input.pending()
                            : Pipelines.of(SmallTables.merge(context, input.tables())),
                    node,
                    plan.output()));
        }

        @Override
        public Output visitCollect(CollectNode node, Plan plan) {
            return finished(CollectOperator.apply(
                    context, merged(plan), node.keys(), node.value(), node.separator(), node.source(), plan.output()));
        }

        @Override
        public Output visitMapGroups(MapGroupsNode node, Plan plan) {
            return finished(MapGroupsOperator.apply(
                    context, input(plan), node, plan.input(0).output()));
        }

        @Override
        public Output visitWindow(WindowNode node, Plan plan) {
            return finished(WindowOperator.apply(context, input(plan), node, plan.output()));
        }

        @Override
        public Output visitEventTime(EventTimeNode node, Plan plan) {
            return finished(EventTimeOperator.apply(
                    context,
                    input(plan),
                    node,
                    marking.punctuated(),
                    inner -> QueryExecution.runInner(inner, run.engine())));
        }

        @Override
        public Output visitSort(SortNode node, Plan plan) {
            Consumer<Threshold> thresholds = filters.thresholds(node, plan);
            return finished(SortOperator.apply(
                    context, thresholds == null ? merged(plan) : input(plan), node, plan.output(), thresholds));
        }

        @Override
        public Output visitFetch(FetchNode node, Plan plan) {
            return finished(FetchOperator.apply(context, input(plan), node));
        }

        @Override
        public Output visitLimit(LimitNode node, Plan plan) {
            return finished(RowOperators.limit(context, input(plan), node.rows()));
        }

        @Override
        public Output visitOffset(OffsetNode node, Plan plan) {
            return finished(RowOperators.offset(context, input(plan), node.rows()));
        }

        @Override
        public Output visitExpand(ExpandNode node, Plan plan) {
            return finished(RowOperators.expand(context, input(plan), node, plan.output()));
        }

        @Override
        public Output visitDistinctOn(DistinctOnNode node, Plan plan) {
            return finished(DistinctOnOperator.apply(context, merged(plan), node, plan.output()));
        }

        @Override
        public Output visitAsOf(AsOfNode node, Plan plan) {
            return finished(AsOfOperator.apply(context, input(plan), node));
        }

        @Override
        public Output visitEarlierMatch(EarlierMatchNode node, Plan plan) {
            return finished(EarlierMatchOperator.apply(context, input(plan), node));
        }

        @Override
        public Output visitSearch(SearchNode node, Plan plan) {
            return finished(SearchOperator.apply(context, merged(plan), node));
        }

        @Override
        public Output visitExplode(ExplodeNode node, Plan plan) {
            return finished(RowOperators.explode(context, input(plan), node, plan.output()));
        }

        @Override
        public Output visitRepartition(RepartitionNode node, Plan plan) {
            return finished(Shuffle.repartition(context, input(plan), node));
        }

        @Override
        public Output visitRebatch(RebatchNode node, Plan plan) {
            return finished(Batching.toRows(context, input(plan), node.rows()));
        }

        @Override
        public Output visitSingleRow(SingleRowNode node, Plan plan) {
            return finished(RowOperators.singleRow(context, input(plan), plan.output()));
        }

        @Override
        public Output visitTransform(TransformNode node, Plan plan) {
            Flux<PartitionedTable> input = input(plan);
            AtomicBoolean subscribed = new AtomicBoolean();
            EndlessMark endless = live.of(plan.input(0));
            Flux<PartitionedTable> once = Flux.deferContextual(view -> subscribed.getAndSet(true)
                    ? Flux.error(
                            new GpuException(
                                    "The operator in transform subscribed to its input twice. Retry or repeat the whole plan instead."))
                    : announcing(input, endless, view));
            Flux<GpuTable> tables = Internals.publish(Boundaries.leave(
                            context, Pipelines.of(once), plan.input(0).output()))
                    .transform(node.operator());
            EndlessInput known = () -> {};
            return finished(enter(
                    Internals.claim(tables).contextWrite(known::putInto),
                    plan,
                    "The operator in transform",
                    endless != null));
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
