package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.plan.Fragment;
import dev.reactorgpu.spark.internal.plan.Sizing;
import dev.reactorgpu.spark.internal.plan.StageOutput;
import dev.reactorgpu.spark.internal.plan.Stager;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.stage.CachedPart;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import dev.reactorgpu.spark.internal.stage.TaskReport;
import dev.reactorgpu.spark.internal.task.TaskRun;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.util.CollectionAccumulator;
import reactor.core.Exceptions;

/** Runs stages as Spark jobs, and keeps what they measured. Thread-safe. */
final class SparkStager implements Stager {
    private static final ThreadFactory THREADS = Threads.daemons("reactor-gpu-driver-side");

    private final SparkContext spark;
    private final Jobs jobs;
    private final ClusterSettings settings;
    private final Sizing sizing;
    private final Map<Integer, StageReports> reportsOfStages = new ConcurrentHashMap<>();
    private final RepeatedStages repeated = new RepeatedStages();

    private final Map<Integer, ClusterCacheVersion> caches = new ConcurrentHashMap<>();
    private final Set<BackendKind> backends = ConcurrentHashMap.newKeySet();
    private final Queue<Measured> measured = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<?>> begun = new ConcurrentLinkedQueue<>();
    private final AtomicInteger described = new AtomicInteger();

    SparkStager(SparkContext spark, Jobs jobs, ClusterSettings settings) {
        this.spark = spark;
        this.jobs = jobs;
        this.settings = settings;
        sizing = settings.sizing(spark);
    }

    /** For the executors that were there when the run began. */
    Sizing sizing() {
        return sizing;
    }

    /** Says that the run's plan scans this cache. */
    void use(ClusterCacheVersion cache) {
        caches.put(cache.id(), cache);
        jobs.borrow(cache.run().jobs());
        repeated.watch(cache.run().stager().repeated, cache.origin());
    }

    @Override
    public StageOutput run(Fragment fragment, Routing routing, double estimate) {
        long start = System.nanoTime();
        int tasks = fragment.tasks().size();
        CollectionAccumulator<byte[]> packed = spark.collectionAccumulator();
        String description = describe(fragment, routing.describe());
        boolean mayDiffer = fragment.tasks().stream().anyMatch(TaskPlan::mayDiffer);
        int stage = jobs.shuffle(
                specs(fragment),
                TaskBodies.routing(settings.context(), sizing.output(routing, tasks), packed),
                routing.buckets(tasks),
                mayDiffer);
        StageReports reports = new StageReports(packed);
        reportsOfStages.put(stage, reports);
        if (mayDiffer) {
            repeated.watch(reports);
        }
        ended(fragment, reports.latest().stream().map(TaskReport::executor).toList());
        StageOutput output = reports.output(stage, fragment.columns(), routing);
        measure(fragment, description, output.rows(), output.totalBytes(), start);
        return output;
    }

    /** Each gets a new thread, which takes over the caller's job group and scheduler pool. */
    @Override
    public <T> Supplier<T> begin(Supplier<T> work) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return Failures.guarded("Planning", work);
                    } catch (RuntimeException e) {
                        throw jobs.fail(e);
                    }
                },
                task -> THREADS.newThread(task).start());
        begun.add(result);
        return () -> {
            try {
                return result.join();
            } catch (CompletionException e) {
                throw Exceptions.propagate(requireNonNull(e.getCause()));
            }
        };
    }

    /** Waits for the work that was begun, however that ends. */
    void awaitSides() {
        for (CompletableFuture<?> work = begun.poll(); work != null; work = begun.poll()) {
            work.handle((result, failure) -> true).join();
        }
    }

    RepeatedStages repeated() {
        return repeated;
    }

    StageReports reports(StageOutput output) {
        return requireNonNull(reportsOfStages.get(output.stage()));
    }

    /** Takes where the tasks ran, if they say. */
    private void ended(Fragment fragment, List<TaskReport.Executor> executors) {
        for (int i = 0; i < executors.size(); i++) {
            String location = executors.get(i).location();
            fragment.tasks()
                    .get(i)
                    .leaves(CachedPart.class)
                    .forEach(part -> cacheOf(part).place(part.index(), location));
        }
        repeated.read(fragment);
        repeated.requireUnmixed();
        executors.forEach(executor -> backends.add(executor.backend()));
        reportsOfStages
                .values()
                .forEach(stage -> stage.latest()
                        .forEach(report -> backends.add(report.executor().backend())));
        // The backends hash differently, so a mixed cluster would send equal keys to different tasks.
        if (backends.size() > 1) {
            throw new GpuException("Only some executors found a GPU. Set " + ClusterSettings.PREFIX
                    + "backend to gpu to learn why, or to cpu.");
        }
    }

    private ClusterCacheVersion cacheOf(CachedPart part) {
        return requireNonNull(caches.get(part.version()));
    }

    /** Runs a last stage, whose tasks stage files. */
    List<StagedFiles> write(Fragment fragment, WriteHandle handle, boolean keepsSchema) {
        return runLast(
                fragment,
                "written to " + handle.spec().root(),
                specs(fragment),
                TaskBodies.staging(settings.context(), handle, keepsSchema),
                StagedFiles.class,
                staged -> staged.files().stream()
                        .mapToLong(StagedFiles.File::rows)
                        .sum());
    }

    /** Runs a last stage, whose tasks each keep their rows as one of the parts. */
    List<TaskRun.Loaded> cache(Fragment fragment, List<CachedPart> parts) {
        List<StageRdd.TaskSpec> specs = parts.stream()
                .map(part -> spec(TaskPlan.of(new ScanNode(part, fragment.columns(), List.of())), part.plan()))
                .toList();
        return runLast(
                fragment,
                "cached as \"" + parts.get(0).cache() + "\"",
                specs,
                TaskBodies.caching(settings.context()),
                TaskRun.Loaded.class,
                loaded -> (long) loaded.statistics().rows());
    }

    private <T> List<T> runLast(
            Fragment fragment,
            String output,
            List<StageRdd.TaskSpec> specs,
            StageRdd.Body body,
            Class<T> type,
            ToLongFunction<T> rows) {
        long start = System.nanoTime();
        String description = describe(fragment, output);
        List<T> results = jobs.collect(specs, body).stream()
                .map(bytes -> TaskSerialization.unpack(bytes, type))
                .toList();
        ended(fragment, List.of());
        measure(fragment, description, results.stream().mapToLong(rows).sum(), 0, start);
        return results;
    }

    private void measure(Fragment fragment, String description, long rows, long bytes, long start) {
        measured.add(new Measured(
                description,
                fragment.tasks().size(),
                rows,
                bytes,
                fragment.broadcastBytes(),
                Duration.ofNanos(System.nanoTime() - start)));
    }

    private String describe(Fragment fragment, String output) {
        String description = fragment.tasks()
                .get(0)
                .plan()
                .walk()
                .map(step -> step.node() instanceof ScanNode scan
                        ? scan.table().name()
                        : step.node().getClass().getSimpleName().replace("Node", ""))
                .filter(name -> !name.equals("Project"))
                .distinct()
                .collect(Collectors.joining(", ", "", "; " + output));
        jobs.describe("Stage " + described.incrementAndGet() + ": " + description);
        return description;
    }

    private List<StageRdd.TaskSpec> specs(Fragment fragment) {
        return fragment.tasks().stream().map(task -> spec(task, task)).toList();
    }

    /** It would best run where the first part lies that {@code computed} scans. A join's broadcast side comes later. */
    private StageRdd.TaskSpec spec(TaskPlan task, TaskPlan computed) {
        return new StageRdd.TaskSpec(
                TaskSerialization.pack(task),
                task.locations(),
                computed.leaves(CachedPart.class)
                        .limit(1)
                        .map(part -> cacheOf(part).location(part.index()))
                        .toList());
    }

    @Override
    public List<Block> collect(StageOutput output) {
        InputLocation all = output.location(0, output.bytes().length, true);
        return all instanceof InputLocation.Inline reported ? reported.blocks() : jobs.fetch(List.of(all));
    }

    @Override
    public long broadcast(List<Block> blocks) {
        return jobs.copy(blocks);
    }

    /** The stages that have ended, in that order. */
    List<Measured> measured() {
        return List.copyOf(measured);
    }
}
