package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.write.Committed;
import dev.reactorgpu.io.internal.write.DatasetWrite;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.optimizer.Optimizer;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.spark.internal.block.BlockReader;
import dev.reactorgpu.spark.internal.plan.ExplainStager;
import dev.reactorgpu.spark.internal.plan.Fragment;
import dev.reactorgpu.spark.internal.plan.Sizing;
import dev.reactorgpu.spark.internal.plan.StagePlanner;
import dev.reactorgpu.spark.internal.ship.BroadcastFunction;
import dev.reactorgpu.spark.internal.ship.BroadcastOperator;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.stage.CachedPart;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * One subscription on the driver. It has a thread of its own, which waits for Spark's jobs and inherits the subscriber's job
 * group and scheduler pool.
 */
public final class ClusterRun {
    private static final long LEAST_FLUX_BYTES = 64 * Sizes.MIB;

    private final JavaSparkContext spark;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.daemons("reactor-gpu-driver"));
    private final Jobs jobs;
    private final SparkStager stager;

    private final DriverInputs inputs;

    /** Its shuffles and sources, which a cache keeps beyond its end. Closing the last reference blocks. */
    private final Shared<Resource> held;

    private ClusterRun(JavaSparkContext spark, ClusterSettings settings) {
        this.spark = spark;

        jobs = new Jobs(spark);
        stager = new SparkStager(spark.sc(), jobs, settings);

        inputs = new DriverInputs(Math.max(LEAST_FLUX_BYTES, requireNonNullElse(settings.broadcastBytes(), 0L)));
        held = new Shared<>(() -> {
            try (jobs) {
                inputs.close();
            }
        });
        // The thread takes over the properties of the one that starts it.
        thread.execute(() -> {});
    }

    /** Makes a run for each subscription, and reports its stages when it has ended, before the terminal signal. */
    public static <T> Flux<T> of(
            JavaSparkContext spark,
            ClusterSettings settings,
            Consumer<List<Measured>> report,
            Function<ClusterRun, Publisher<T>> body) {
        return Flux.usingWhen(Mono.fromSupplier(() -> new ClusterRun(spark, settings)), body, run -> run.end(report))
                .contextWrite(ContextBoundary::enter);
    }

    Jobs jobs() {
        return jobs;
    }

    SparkStager stager() {
        return stager;
    }

    private Mono<Void> end(Consumer<List<Measured>> report) {
        CompletableFuture<Void> ended = CompletableFuture.runAsync(jobs::cancel, Threads.signals()::schedule)
                .thenRunAsync(
                        () -> {
                            try (held) {
                                stager.awaitSides();
                                report.accept(stager.measured());
                            } finally {
                                thread.shutdown();
                            }
                        },
                        thread);
        return Mono.fromFuture(ended, true);
    }

    /** A cancel does not interrupt the work. It makes the work's next job fail, and nobody hears of that. */
    private <T> Mono<T> onThread(Supplier<T> work) {
        return Mono.fromFuture(
                        () -> CompletableFuture.supplyAsync(work, thread)
                                .exceptionallyCompose(failure -> jobs.isCancelled()
                                        ? new CompletableFuture<>()
                                        : CompletableFuture.failedFuture(failure)),
                        true)
                .onErrorMap(error -> Failures.deliverable("A run on the driver", error));
    }

    /** Emits at least one table. */
    public Flux<GpuTable> results(UnresolvedPlan unresolved, Engine engine) {
        return inputs.analyze(unresolved)
                .flatMapMany(plan -> onThread(() -> {
                            return new ResultPages(planner(shipped(plan), false).lastStage(), stager, jobs);
                        })
                        .flatMapMany(pages -> BlockReader.asWritten(
                                        () -> pages, plan.output().schema(), engine)
                                .subscribeOn(Schedulers.fromExecutor(thread)))
                        .switchIfEmpty(onThread(() -> empty(plan.output().schema(), engine))));
    }

    private static GpuTable empty(Schema schema, Engine engine) {
        Resource hold = engine.hold();
        try (hold) {
            return Internals.publish(
                    engine.adopt(HostTable.empty(schema, engine.hostAllocator()), schema, "an empty result"));
        }
    }

    /** Writes the plan's rows, after the operator, if there is one, has had each task's share of them. */
    public Mono<Committed> write(
            UnresolvedPlan unresolved, @Nullable TableOperator operator, WriteSpec spec, boolean shuffles) {
        ReadSet reads = spec.newReadSet();
        return inputs.analyze(unresolved)
                .contextWrite(reads::putInto)
                .flatMap(plan -> onThread(() -> {
                    if (inputs.hadPositions()) {
                        throw new GpuException(
                                "A cluster's write to " + spec.root()
                                        + " cannot store the positions of a flux. Write it in one process, or leave the positions out and give the sink a writeId.");
                    }
                    Query query = shipped(plan);
                    TableOperator last = operator == null ? null : shipped(operator);
                    DatasetWrite write = spec.begin(reads, jobs::isCancelled);
                    Resource closing = write::closeShared;
                    try (closing) {
                        return write.isRepeated()
                                ? Committed.REPEATED
                                : write.commit(WriteStages.run(
                                        planner(query, last != null),
                                        stager,
                                        last,
                                        write,
                                        shuffles && !spec.keys().isEmpty()));
                    }
                }));
    }

    /** Leaves the plan's rows on the executors, and gives {@code replace} the version that owns them. */
    Mono<Boolean> cache(UnresolvedPlan unresolved, String name, Predicate<ClusterCacheVersion> replace) {
        return inputs.analyze(unresolved)
                .flatMap(plan -> onThread(() -> {
                    StagePlanner planner = planner(shipped(plan), false);
                    Fragment last = planner.lastStage();
                    Fragment fragment = last.tasks().stream().allMatch(TaskPlan::isRepeatable)
                            ? last
                            : planner.exchanges().materialize(last, planner.estimate());
                    // The parts are blocks of an RDD that has no others.
                    RDD<?> owner = spark.emptyRDD().rdd();
                    List<CachedPart> parts = IntStream.range(0, fragment.tasks().size())
                            .mapToObj(i -> new CachedPart(
                                    name, owner.id(), i, fragment.tasks().get(i), TableStatistics.UNKNOWN))
                            .toList();
                    Shared<Resource> kept = held.share();
                    Resource dropping = () -> Threads.signals().schedule(() -> {
                        try (kept) {
                            jobs.drop(owner);
                        }
                    });
                    try (Owned owned = new Owned()) {
                        owned.add(dropping);
                        return replace.test(owned.handOver(
                                new ClusterCacheVersion(this, parts, stager.cache(fragment, parts), dropping)));
                    }
                }));
    }

    private StagePlanner planner(Query query, boolean endsInFunction) {
        query.tables().forEach(table -> {
            if (table instanceof ClusterCacheVersion cache) {
                if (cache.run().spark.sc() != spark.sc()) {
                    throw new GpuException(cache.origin() + " belongs to another Spark application.");
                }
                stager.use(cache);
            }
        });
        return new StagePlanner(query, endsInFunction, stager, stager.sizing());
    }

    /** Describes the stages that estimated sizes would give. It runs no job. */
    public Mono<String> explain(UnresolvedPlan unresolved) {
        return QueryExecution.inspect(unresolved, ClusterRun::optimized)
                .flatMap(query -> onThread(() -> {
                    Sizing sizing = stager.sizing();
                    ExplainStager explained = new ExplainStager(sizing);

                    StagePlanner planner = new StagePlanner(
                            query.map(plan -> plan.mapNodes(DriverInputs::withoutRows)), false, explained, sizing);
                    explained.run(planner.lastStage(), Routing.ByTask.WHOLE, planner.estimate());
                    return explained.toString();
                }));
    }

    private static Query optimized(Plan plan) {
        Query query = Query.of(plan);
        query.walk().forEach(step -> {
            if (step.node() instanceof EventTimeNode node) {
                throw new GpuException("The step " + node.step()
                        + " cannot run on a cluster. For stored rows, use bucket, window functions or distinctOn.");
            }
        });
        return Optimizer.optimize(query);
    }

    /** Optimises the plan and broadcasts its functions, so that one that cannot be serialised fails before any job. */
    private Query shipped(Plan plan) {
        return optimized(plan).map(step -> step.mapNodes(this::shipped));
    }

    private PlanNode shipped(PlanNode node) {
        if (node instanceof MapGroupsNode groups) {
            return groups.withFunction(
                    new BroadcastFunction(jobs.broadcast(TaskSerialization.pack(groups.function()))));
        }
        return node instanceof TransformNode transform
                ? new TransformNode(shipped(transform.operator()), transform.columns())
                : node;
    }

    private TableOperator shipped(TableOperator operator) {
        return new BroadcastOperator(jobs.broadcast(TaskSerialization.pack(operator)));
    }
}
