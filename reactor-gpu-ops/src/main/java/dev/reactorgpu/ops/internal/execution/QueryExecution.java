package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.ops.internal.analyzer.EndlessSteps;
import dev.reactorgpu.ops.internal.analyzer.ParameterValues;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.cpu.CpuKernels;
import dev.reactorgpu.ops.internal.cudf.CudfKernels;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.OperatorStats;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.PendingTable;
import dev.reactorgpu.ops.internal.operator.Pipelines;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import dev.reactorgpu.ops.internal.operator.SmallTables;
import dev.reactorgpu.ops.internal.optimizer.EnforceRequirements;
import dev.reactorgpu.ops.internal.optimizer.LateMaterialization;
import dev.reactorgpu.ops.internal.optimizer.Optimizer;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.ScanHints;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** One subscription to a plan. It has a scope of its own, so that it leaves nothing open however it ends. */
public final class QueryExecution implements Scope.Stage {
    /** A plan subscribes to its input on its subscriber's stack, which a long chain of plans would overflow. */
    private static final int STAGES_ON_ONE_STACK = 16;

    private final ContextView subscriber;
    private final Position outer;
    private final Scope scope;
    private volatile List<Measured> measured = List.of();

    /** One operator of the run, at its depth in the plan. */
    public record Measured(String description, int depth, OperatorStats stats) {}

    private QueryExecution(ContextView context) {
        subscriber = context;
        outer = Position.in(context);
        scope = new Scope(outer.scope().activity());
        outer.scope().join(this);
    }

    /**
     * Analyses, optimises and runs the plan.
     *
     * @param engine null to run where the first table of a flux lies
     * @param report is called once everything has stopped, before the terminal signal
     */
    public static Flux<GpuTable> run(
            UnresolvedPlan unresolved, @Nullable Engine engine, Consumer<List<Measured>> report) {
        return run(report, execution -> {
            if (engine == null && !unresolved.sources().stream().allMatch(TableSource::bringsContext)) {
                throw new GpuException(
                        "An operator cannot scan files. Use Frame.from and toFlux, or read the source into a flux.");
            }
            return execution
                    .openToRun(unresolved, engine == null)
                    .flatMapMany(snapshots -> planning(() -> {
                        Plan plan = unresolved.analyze(snapshots);
                        Query query = Query.of(plan);
                        return execution.start(
                                execution.checked(unresolved, physical(query)),
                                plan.output(),
                                engine != null ? engine : engineOf(query));
                    }));
        });
    }

    /** The same for a plan with parameters, which may have been analysed and optimised before. */
    public static Flux<GpuTable> run(
            PreparedPlans plans, ParameterValues values, GpuContext gpu, Consumer<List<Measured>> report) {
        return run(
                report,
                execution -> execution
                        .openToRun(plans.unresolved(), false)
                        .flatMapMany(snapshots -> planning(() -> {
                            PreparedPlans.Physical plan = plans.plan(snapshots, values);
                            return execution.start(
                                    execution.checked(plans.unresolved(), plan.query()),
                                    plan.output(),
                                    Internals.engine(gpu));
                        })));
    }

    /** Runs a physical plan that was made elsewhere, and whose sources are splits. This thread gives each node to {@code connect} first. */
    public static Flux<GpuTable> runPhysical(Plan plan, UnaryOperator<PlanNode> connect, Engine engine) {
        Query query = Query.of(plan).map(part -> part.mapNodes(connect));
        return run(
                unused -> {},
                execution -> Flux.defer(() -> planning(() -> execution.start(
                                query.map(QueryExecution::withOpenSplits).map(LateMaterialization::apply),
                                plan.output(),
                                engine)))
                        .subscribeOn(Threads.signals()));
    }

    private static Plan withOpenSplits(Plan plan) {
        List<TableSnapshot> splits = plan.tables().toList();
        Iterator<TableSnapshot> opened =
                Parallel.map(splits, Threads.cores(), TableSnapshot::openSplit).iterator();
        // Both walks meet the leaves from left to right.
        return plan.mapNodes(node -> node instanceof ScanNode scan ? scan.withTable(opened.next()) : node);
    }

    /** Optimises and runs a plan of an operator's own. It may block, and the caller must take over each table at once. */
    static Flux<TableHandle> runInner(Plan plan, Engine engine) {
        return within(
                        unused -> {},
                        execution -> planning(() -> execution.start(physical(Query.of(plan)), plan.output(), engine)))
                .map(TableHandle::claim);
    }

    private static Flux<GpuTable> run(
            Consumer<List<Measured>> report, Function<QueryExecution, Flux<TableHandle>> body) {
        return handOut(within(report, body).map(TableHandle::claim), Stages.Options.named("A plan"));
    }

    /** Passes a run's tables through a stage outside of its scope, so that they outlive it and belong to the subscriber's. */
    public static Flux<GpuTable> handOut(Flux<TableHandle> tables, Stages.Options options) {
        Operator<TableHandle, TableHandle> passing = table -> List.of(OperatorContext.passing(table));
        return Internals.publish(Stages.apply(tables, options, () -> passing));
    }

    /** Work on a flux's tables. The end of its run closes what it leaves open. */
    public interface Consumption<P> {
        P apply(OperatorContext context, Flux<PartitionedTable> tables, RowType columns);
    }

    /** Takes over the tables, and makes one value of them in their context. */
    public static <T> Mono<T> consume(Flux<GpuTable> tables, String name, Consumption<Mono<T>> work) {
        return inContextOf(tables, name, work).single().contextWrite(ContextBoundary::enter);
    }

    /** The same for work that gives tables with these columns. It emits at least one. */
    public static Flux<GpuTable> transform(
            Flux<GpuTable> tables, String name, RowType output, Consumption<Flux<PartitionedTable>> work) {
        Flux<TableHandle> made = inContextOf(
                tables,
                name,
                (context, rows, columns) ->
                        Boundaries.leave(context, Pipelines.of(work.apply(context, rows, columns)), output));
        return handOut(made.map(TableHandle::claim), Stages.Options.named(name));
    }

    private static <T> Flux<T> inContextOf(
            Flux<GpuTable> tables, String name, Consumption<? extends Publisher<T>> work) {
        return within(
                unused -> {},
                execution -> new FluxSource(tables, null)
                        .open(new TableSource.Options(execution.scope, false, false, true))
                        .flux()
                        .transform(EndlessInput.refusedBy(name, "Give it a finite part of the rows."))
                        .flatMap(source -> {
                            Engine engine = source.engine().orElseThrow();
                            OperatorContext context =
                                    new OperatorContext(open(engine, execution.scope), name, new OperatorStats());
                            RowType columns = new SymbolAllocator().columns(source.schema());
                            Flux<TableHandle> rows = source.read(
                                    engine, new ScanNode(source, columns, List.of()).request(ScanHints.NONE));
                            return work.apply(
                                    context,
                                    SmallTables.merge(
                                            context,
                                            Boundaries.enter(
                                                    context,
                                                    rows,
                                                    columns,
                                                    source.origin(),
                                                    checkpoint -> false,
                                                    false)),
                                    columns);
                        }));
    }

    /** Runs the stages of some tables apart from any plan. The subscriber owns the results, and must take over each at once. */
    public static Flux<TableHandle> produce(
            Engine engine, String name, RowType columns, Function<QueryContext, Flux<PendingTable>> tables) {
        return within(unused -> {}, execution -> {
                    OperatorContext context =
                            new OperatorContext(open(engine, execution.scope), name, new OperatorStats());
                    return Boundaries.leave(context, tables.apply(context.query()), columns);
                })
                .map(TableHandle::claim);
    }

    /** Analyses the plan, and stops the fluxes that it had to look at. */
    public static <T> Mono<T> inspect(UnresolvedPlan unresolved, Function<Plan, T> view) {
        return within(
                        unused -> {},
                        execution -> execution
                                .openSources(unresolved, true, false, source -> () -> {})
                                .map(snapshots -> planning(() -> view.apply(unresolved.analyze(snapshots))))
                                .flux())
                .single()
                .contextWrite(ContextBoundary::enter);
    }

    private Mono<Map<TableSource, TableSnapshot>> openToRun(UnresolvedPlan unresolved, boolean needsEngine) {
        EndlessSteps steps = new EndlessSteps(unresolved);
        return openSources(unresolved, unresolved.sources().size() > 1, needsEngine, source -> () -> {
            if (steps.add(source)) {
                EndlessInput.announce(subscriber);
            }
        });
    }

    private Mono<Map<TableSource, TableSnapshot>> openSources(
            UnresolvedPlan unresolved,
            boolean needsStatistics,
            boolean needsEngine,
            Function<TableSource, EndlessInput> endless) {
        TableSource.Options options = new TableSource.Options(scope, needsStatistics, unresolved.sorts(), needsEngine);
        return snapshots(unresolved, source -> source.open(options).contextWrite(endless.apply(source)::putInto));
    }

    /** Opens all sources at once, in their order, and then checks names and types. */
    public static Mono<Plan> analyze(UnresolvedPlan unresolved, Function<TableSource, Mono<TableSnapshot>> open) {
        return snapshots(unresolved, open).map(snapshots -> planning(() -> unresolved.analyze(snapshots)));
    }

    private static Mono<Map<TableSource, TableSnapshot>> snapshots(
            UnresolvedPlan unresolved, Function<TableSource, Mono<TableSnapshot>> open) {
        return Flux.mergeSequential(unresolved.sources().stream()
                        .map(source -> open.apply(source).map(table -> Map.entry(source, table)))
                        .toList())
                .collectMap(Map.Entry::getKey, Map.Entry::getValue)
                .publishOn(Threads.signals());
    }

    /** The plan that one process runs. */
    static Query physical(Query written) {
        return Optimizer.optimize(written).map(LateMaterialization::apply).map(EnforceRequirements::inOneProcess);
    }

    private static Engine engineOf(Query query) {
        return query.tables()
                .flatMap(table -> table.engine().stream())
                .findFirst()
                .orElseThrow(
                        () -> new GpuException(
                                "An operator runs in the context of its input's tables, but there was none. Emit a table without rows."));
    }

    private static <T> T planning(Supplier<T> work) {
        return Failures.guarded("Planning", work);
    }

    /** A run with the engine's own kernels. */
    public static QueryContext open(Engine engine, Scope scope) {
        return new QueryContext(
                engine,
                engine.backend().isGpu()
                        ? new CudfKernels(engine.backend())
                        : new CpuKernels(engine.backend(), engine.hostAllocator()),
                scope);
    }

    private static <T> Flux<T> within(Consumer<List<Measured>> report, Function<QueryExecution, Flux<T>> body) {
        return Flux.usingWhen(
                Mono.deferContextual(context -> Mono.just(new QueryExecution(context))),
                execution -> {
                    Flux<T> items = Flux.defer(() -> body.apply(execution));
                    int depth = execution.outer.depth();
                    return (depth > STAGES_ON_ONE_STACK ? items.subscribeOn(Threads.signals(), false) : items)
                            .contextWrite(new Position(execution.scope, true, depth)::putInto);
                },
                execution -> Mono.fromFuture(execution.end(), true)
                        .doOnSuccess(unused ->
                                Failures.guard("The profile's listener", () -> report.accept(execution.measured))));
    }

    private CompletableFuture<Void> end() {
        return scope.end().whenComplete((unused, failure) -> outer.scope().leave(this));
    }

    @Override
    public void abandon() {
        var unused = end();
    }

    private Query checked(UnresolvedPlan unresolved, Query physical) {
        if (unresolved.streamsAsPlanned()) {
            new LiveInputs(physical).check(subscriber);
        }
        return physical;
    }

    private Flux<TableHandle> start(Query query, RowType output, Engine engine) {
        OperatorFactory operators = new OperatorFactory(open(engine, scope), query);
        Flux<TableHandle> result = operators.result(output);
        measured = operators.measured();
        return result;
    }
}
