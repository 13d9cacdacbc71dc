package dev.reactorgpu.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.spark.internal.driver.ClusterSettings;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.task.ContextSettings;
import dev.reactorgpu.spark.internal.task.ExecutorContext;
import dev.reactorgpu.testing.Rig;
import java.io.File;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import scala.jdk.javaapi.CollectionConverters;

/** An application whose one executor is this process. Closing it fails the test if that executor's context holds anything. */
public final class LocalSpark implements AutoCloseable {
    private static final AtomicReference<GpuContext> FOUND = new AtomicReference<>();

    /** The driver's context, which is on the CPU. */
    public final Rig rig;

    public final JavaSparkContext spark;
    public final GpuCluster cluster;
    private final List<StageProfile> stages = new CopyOnWriteArrayList<>();

    /** Takes properties such as {@code task-size=1k}, or Spark's own. Stages get as many tasks as three executors would. */
    public LocalSpark(BackendKind kind, String... properties) {
        if (kind == BackendKind.GPU) {
            Rig.assumeGpu();
        }
        SparkConf conf = new SparkConf()
                .setAppName("test")
                .setMaster("local[3,2]")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.driver.bindAddress", "127.0.0.1")
                .set("spark.ui.enabled", "false")
                .set("spark.executor.instances", "3")
                .set("spark.reactor-gpu.backend", kind.name())
                .set("spark.reactor-gpu.device-memory", "2g");
        Stream.of(properties)
                .map(text -> text.split("="))
                .forEach(pair ->
                        conf.set((pair[0].startsWith("spark.") ? "" : "spark.reactor-gpu.") + pair[0], pair[1]));
        rig = Rig.open(BackendKind.CPU);
        spark = new JavaSparkContext(conf);
        cluster = GpuCluster.of(spark.sc()).profiled(stages::addAll);
    }

    public List<List<Object>> rows(Frame frame) {
        return rig.rows(cluster.toFlux(frame, rig.gpu));
    }

    /** The stages since the last call. */
    public List<StageProfile> takeStages() {
        List<StageProfile> taken = List.copyOf(stages);
        stages.clear();
        return taken;
    }

    /** Runs a job to find the executor's context. */
    public GpuContext executor() {
        byte[] settings = TaskSerialization.pack(
                ClusterSettings.of(spark.getConf(), spark.sc().applicationId()).context());
        spark.parallelize(List.of(0), 1)
                .foreach(unused -> FOUND.set(ExecutorContext.of(
                        TaskSerialization.unpack(settings, ContextSettings.class), TaskContext.get())));
        return FOUND.get();
    }

    public void assertTheExecutorHoldsNothing() {
        GpuContext gpu = executor();
        Rig.await(
                "the executor holds nothing",
                () -> Internals.engine(gpu).isIdle()
                        && gpu.stats().deviceBytes() == 0
                        && gpu.stats().hostBytes() == 0);
        assertThat(gpu.stats().leakedHandles()).isZero();
        Rig.await("the shuffles' blocks are removed", () -> blockFiles().isEmpty());
    }

    /** The blocks that are files of their own. */
    public List<File> blockFiles() {
        return CollectionConverters.asJava(
                        SparkEnv.get().blockManager().diskBlockManager().getAllFiles())
                .stream()
                .filter(file -> file.getName().startsWith("rdd_"))
                .toList();
    }

    @Override
    public void close() {
        try (rig;
                spark) {
            assertTheExecutorHoldsNothing();
        }
    }
}
