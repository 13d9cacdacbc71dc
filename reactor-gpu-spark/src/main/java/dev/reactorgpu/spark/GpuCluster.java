package dev.reactorgpu.spark;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.internal.write.Committed;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.TableSink;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.vector.KMeans;
import dev.reactorgpu.ops.vector.VectorInternals;
import dev.reactorgpu.spark.internal.driver.ClusterCache;
import dev.reactorgpu.spark.internal.driver.ClusterRun;
import dev.reactorgpu.spark.internal.driver.ClusterSettings;
import dev.reactorgpu.spark.internal.driver.Measured;
import dev.reactorgpu.spark.internal.task.ExecutorContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The executors of a Spark application, as a place to run pipelines and plans. Each executor keeps one {@link GpuContext},
 * with the limits of the {@code spark.reactor-gpu.*} properties.
 *
 * <p>It is immutable and thread-safe. Nothing runs before a subscription, a cancel kills the running tasks, and signals
 * arrive on a thread that may block.
 */
@Experimental
public final class GpuCluster {
    private static final int TABLES_AHEAD = 2;

    private final JavaSparkContext spark;
    private final ClusterSettings settings;
    private final boolean shuffles;
    private final Consumer<List<StageProfile>> profiles;

    private GpuCluster(
            JavaSparkContext spark, ClusterSettings settings, boolean shuffles, Consumer<List<StageProfile>> profiles) {
        this.spark = spark;
        this.settings = settings;
        this.shuffles = shuffles;
        this.profiles = profiles;
    }

    /**
     * The caller keeps owning the Spark context.
     *
     * @throws IllegalArgumentException if a property is unknown or has a wrong value
     */
    public static GpuCluster of(SparkContext spark) {
        ClusterSettings settings = ClusterSettings.of(spark.getConf(), spark.applicationId());
        if (spark.isLocal()) {
            spark.addSparkListener(new SparkListener() {
                @Override
                public void onApplicationEnd(SparkListenerApplicationEnd end) {
                    ExecutorContext.close();
                }
            });
        }
        return new GpuCluster(JavaSparkContext.fromSparkContext(spark), settings, false, stages -> {});
    }

    /** Makes writes shuffle rows by the sink's keys first. A partition then gets one file, not one from each task. */
    public GpuCluster shuffleWrites() {
        return new GpuCluster(spark, settings, true, profiles);
    }

    /** Reports the finished stages of each run when it has ended in any way: on the run's thread, before the terminal signal. */
    public GpuCluster profiled(Consumer<List<StageProfile>> listener) {
        return new GpuCluster(spark, settings, shuffles, requireNonNull(listener));
    }

    /**
     * Runs {@code source.read(gpu).transform(operator).as(sink::write)} with a share of the files in each task, and commits
     * once. A failure or a cancel publishes nothing.
     *
     * @param operator is sent to each executor once, with all that it captures, and is applied once in each task. A task may be
     *     repeated, so it must give the same rows for the same input
     */
    public Mono<WriteResult> write(FileSource source, TableOperator operator, FileSink<?> sink) {
        return write(Frame.scan(source), Optional.of(operator), sink);
    }

    /** The same from Parquet to Parquet. */
    public Mono<WriteResult> write(ParquetSource source, TableOperator operator, ParquetSink sink) {
        return write(Frame.scan(source), Optional.of(operator), sink);
    }

    /** Runs the plan, writes its rows from the executors, and commits once. A failure or a cancel publishes nothing. */
    public Mono<WriteResult> write(Frame frame, FileSink<?> sink) {
        return write(frame, Optional.empty(), sink);
    }

    /** The same to Parquet. */
    public Mono<WriteResult> write(Frame frame, ParquetSink sink) {
        return write(frame, Optional.empty(), sink);
    }

    /** The same into a table, such as an Iceberg table. */
    public Mono<WriteResult> write(Frame frame, TableSink sink) {
        // The run comes first, because it takes its job group from the subscriber's thread.
        return this.<WriteResult>run(run -> OpsInternals.planned(sink)
                        .onCluster(frame)
                        .flatMap(write -> run.write(OpsInternals.plan(write.rows()), null, write.spec(), shuffles)
                                .map(write.result())))
                .single();
    }

    private Mono<WriteResult> write(Frame frame, Optional<TableOperator> operator, FileSink<?> sink) {
        UnresolvedPlan unresolved = OpsInternals.plan(frame);
        WriteSpec spec = IoInternals.spec(sink);
        return this.<Committed>run(run -> run.write(unresolved, operator.orElse(null), spec, shuffles))
                .single()
                .map(commit -> IoInternals.result(spec.keys(), commit));
    }

    /**
     * Runs the plan, and brings its rows to the driver as they are requested. It emits at least one table, and the subscriber
     * owns them.
     *
     * @param gpu the driver's own context, which holds the tables. The CPU backend will do
     */
    public Flux<GpuTable> toFlux(Frame frame, GpuContext gpu) {
        UnresolvedPlan unresolved = OpsInternals.plan(frame);
        Engine engine = Internals.engine(gpu);
        return QueryExecution.handOut(
                Internals.claim(run(run -> run.results(unresolved, engine))),
                new Stages.Options("A cluster's result", TABLES_AHEAD, true));
    }

    /**
     * Keeps the frame's rows in the executors' contexts for later plans on this cluster. Nothing is read before the first of those, or a {@link FrameCache#refresh}.
     *
     * @param name what plans and errors call it
     */
    public FrameCache cache(Frame frame, String name) {
        return OpsInternals.cache(
                new ClusterCache(requireNonNull(name), OpsInternals.plan(frame), spark, settings, this::report));
    }

    /**
     * Fits centroids to the frame's vectors, which stay on the executors until the fit ends. Only the start's sample, the centroids and each task's sums travel.
     *
     * @param gpu the driver's own context. The CPU backend will do
     */
    public Mono<KMeans.Result> fit(KMeans kMeans, Frame frame, GpuContext gpu) {
        return VectorInternals.fit(kMeans, frame, this::cache, rows -> toFlux(rows, gpu));
    }

    /** The stages that estimated sizes give, as text. A run plans each stage from measured sizes, and may differ. */
    public Mono<String> explain(Frame frame) {
        UnresolvedPlan unresolved = OpsInternals.plan(frame);
        return ClusterRun.<String>of(spark, settings, stages -> {}, run -> run.explain(unresolved))
                .single();
    }

    private <T> Flux<T> run(Function<ClusterRun, Publisher<T>> body) {
        return ClusterRun.of(spark, settings, this::report, body);
    }

    private void report(List<Measured> stages) {
        profiles.accept(stages.stream().map(StageProfile::new).toList());
    }
}
