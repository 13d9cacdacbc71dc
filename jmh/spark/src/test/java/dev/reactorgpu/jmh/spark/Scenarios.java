package dev.reactorgpu.jmh.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.DeviceLostException;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.embeddings.Deduplicating;
import dev.reactorgpu.jmh.job.Clustering;
import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.jmh.tpch.Queries;
import dev.reactorgpu.jmh.tpch.ShippedQueries;
import dev.reactorgpu.jmh.tpch.TpchData;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.vector.KMeans;
import dev.reactorgpu.spark.GpuCluster;
import dev.reactorgpu.spark.StageProfile;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.function.Executable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The driver of {@link LocalClusterTest}. It runs on two executor processes, and prints the name of each check that passes. */
final class Scenarios {
    private final Path folder;
    private final Rig rig;
    private final JavaSparkContext spark;
    private final GpuCluster cluster;
    private final List<StageProfile> stages = new CopyOnWriteArrayList<>();
    private final Clustering job;
    private final List<String> expected;

    private Scenarios(Path folder, Rig rig, JavaSparkContext spark) {
        this.folder = folder;
        this.rig = rig;
        this.spark = spark;
        cluster = GpuCluster.of(spark.sc()).profiled(stages::addAll);
        job = new Clustering(8_000, 16, 5, folder.resolve("vectors"));
        job.source()
                .read(rig.gpu)
                .transform(job.operator())
                .as(job.sink(folder.resolve("alone"))::write)
                .block();
        expected = rowsIn(folder.resolve("alone"));
    }

    public static void main(String[] arguments) throws IOException {
        BackendKind kind = BackendKind.valueOf(arguments[0]);
        Path folder = Path.of(arguments[1]);
        SparkOptions options = new SparkOptions();
        options.master = "local-cluster[2,1,1024]";
        options.properties.putAll(Map.of(
                "spark.reactor-gpu.task-size",
                "1m",
                "spark.reactor-gpu.broadcast-limit",
                "0",
                "spark.shuffle.readHostLocalDisk",
                "false",
                "spark.shuffle.io.maxRetries",
                "0"));
        if (kind == BackendKind.CPU) {
            // Each worker claims a GPU with a number of its own, which the CPU backend never touches.
            Path script = Files.writeString(
                    folder.resolve("gpus.sh"), "#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [\"'$$'\"]}'\n");
            assertThat(script.toFile().setExecutable(true)).isTrue();
            options.properties.putAll(Map.of(
                    "spark.worker.resource.gpu.amount",
                    "1",
                    "spark.worker.resource.gpu.discoveryScript",
                    script.toString(),
                    "spark.executor.resource.gpu.amount",
                    "1",
                    "spark.task.resource.gpu.amount",
                    "1"));
        }
        try (Rig rig = Rig.open(kind);
                JavaSparkContext spark = options.start(kind, 2L << 30)) {
            Scenarios all = new Scenarios(folder, rig, spark);
            check("clustering", all::clustering);
            if (kind == BackendKind.CPU) {
                check("assignment", all::assignment);
            }
            check("deduplication", all::deduplication);
            check("queries", all::queries);
            check("duplicate", all::duplicate);
            check("failure", all::failure);
            check("lost block", all::lostBlock);
            check("killed", all::killed);
            check("lost GPU", all::lostGpu);
        }
        System.exit(0);
    }

    private static void check(String name, Executable scenario) {
        try {
            scenario.execute();
            System.out.println("passed " + name);
        } catch (Throwable e) {
            new AssertionError(name, e).printStackTrace(System.out);
        }
    }

    private List<String> rowsIn(Path dataset) {
        assertThat(dataset.resolve(".reactor-gpu")).doesNotExist();
        return rig.rows(ParquetSource.of(dataset).read(rig.gpu)).stream()
                .map(Object::toString)
                .sorted()
                .toList();
    }

    private WriteResult write(GpuCluster where, String name, TableOperator after) {
        TableOperator operator = job.operator();
        return where.write(
                        job.source(),
                        tables -> tables.transform(operator).transform(after),
                        job.sink(folder.resolve(name)).mode(WriteMode.OVERWRITE))
                .block();
    }

    private void assertWhole(String name) {
        assertThat(rowsIn(folder.resolve(name))).hasSize(8_000).isEqualTo(expected);
    }

    private void clustering() {
        assertThat(write(cluster, "plain", tables -> tables).files()).hasSize(2 * 5);
        assertWhole("plain");
        job.check(folder.resolve("plain"));
        assertThat(write(cluster.shuffleWrites(), "shuffled", tables -> tables).files())
                .hasSize(5);
        assertWhole("shuffled");
    }

    private void assignment() {
        List<List<String>> seen = spark.parallelize(List.of(0, 1), 2)
                .map(task -> List.of(
                        TaskContext.get().resourcesJMap().get("gpu").addresses()[0],
                        String.valueOf(com.sun.jna.NativeLibrary.getInstance("c")
                                .getFunction("getenv")
                                .invokeString(new Object[] {"CUDA_VISIBLE_DEVICES"}, false))))
                .collect();
        assertThat(seen)
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allSatisfy(pair -> assertThat(pair.get(1)).isEqualTo(pair.get(0)));
    }

    private void deduplication() throws IOException {
        Deduplicating vectors = Deduplicating.generate(2_000, 64, 3, folder.resolve("near-copies"));
        KMeans.Result fit =
                cluster.fit(vectors.kMeans(), vectors.rows(), rig.gpu).block();
        assertThat(fit.rowCount()).isEqualTo(2_000);
        Frame survivors = vectors.survivors(fit.centroids()).select("id");
        assertThat(rig.rows(cluster.toFlux(survivors, rig.gpu)))
                .hasSizeBetween(1_850, 1_950)
                .containsExactlyInAnyOrderElementsOf(rig.rows(survivors.toFlux(rig.gpu)));
    }

    private void queries() {
        TpchData data = new TpchData(folder, 0.01);
        data.generate(rig.gpu);
        int partitioned = 0;
        for (int number = 1; number <= Queries.COUNT; number++) {
            stages.clear();
            Query query = new Queries(data).get(number);
            List<Row> rows = cluster.toFlux(query.frame(), rig.gpu)
                    .as(GpuFlux.rows())
                    .collectList()
                    .block();
            assertThat(ShippedQueries.answer(number).difference(rows, query.orderedBy()))
                    .as("query %d", number)
                    .isEmpty();
            partitioned += stages.stream()
                            .anyMatch(stage ->
                                    stage.tasks() > 1 && stage.description().contains("Join"))
                    ? 1
                    : 0;
        }
        assertThat(partitioned).as("queries with a join in several tasks").isGreaterThanOrEqualTo(18);
    }

    private void duplicate() {
        String marker = folder.resolve("repeated").toString();
        write(cluster, "duplicate", tables -> {
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> {
                if (isFirst(marker)) {
                    throw new IllegalStateException("This attempt has staged all of its files, and is lost");
                }
            });
            return tables;
        });
        assertThat(Path.of(marker)).exists();
        assertWhole("duplicate");
    }

    private void failure() {
        write(cluster, "kept", tables -> tables);
        assertThatThrownBy(() -> write(
                        cluster,
                        "kept",
                        tables -> TaskContext.getPartitionId() == 0
                                ? tables
                                : tables.concatWith(Mono.error(new IllegalStateException("The model is broken")))))
                .hasMessageContaining("The model is broken");
        assertWhole("kept");
    }

    /** The executors live on, so only the reader can tell Spark what to repeat. */
    private void lostBlock() {
        String marker = folder.resolve("deleted").toString();
        TableOperator deleting = tables -> {
            if (isFirst(marker)) {
                SparkEnv.get()
                        .blockManager()
                        .diskBlockManager()
                        .getAllFiles()
                        .foreach(file -> file.getName().startsWith("rdd_") && file.delete());
            }
            return tables;
        };
        Frame ids = Frame.scan(job.source()).select("id");
        Schema schema = ids.schema().block();
        AtomicInteger failedFetches = new AtomicInteger();
        spark.sc().addSparkListener(new SparkListener() {
            @Override
            public void onTaskEnd(SparkListenerTaskEnd task) {
                failedFetches.addAndGet(task.reason() instanceof FetchFailed ? 1 : 0);
            }
        });
        assertThat(rig.rows(cluster.toFlux(ids.distinct().transform(deleting, schema), rig.gpu)))
                .hasSize(8_000)
                .doesNotHaveDuplicates();
        Rig.await("Spark has heard of it", () -> failedFetches.get() > 0);
    }

    /** The executor that meets the error exits, with its part of a cache, and another takes its place. */
    private void lostGpu() {
        String marker = folder.resolve("lost").toString();
        Frame ids = Frame.scan(job.source()).select("id");
        Schema schema = ids.schema().block();
        List<String> removed = new CopyOnWriteArrayList<>();
        try (FrameCache cache = cluster.cache(ids.distinct(), "ids")) {
            cache.refresh().block();
            spark.sc().addSparkListener(new SparkListener() {
                @Override
                public void onExecutorRemoved(SparkListenerExecutorRemoved executor) {
                    removed.add(executor.reason());
                }
            });
            Frame losing = cache.frame()
                    .transform(
                            tables -> isFirst(marker)
                                    ? Flux.error(
                                            new DeviceLostException("The GPU was lost", new IllegalStateException()))
                                    : tables,
                            schema);
            assertThat(rig.rows(cluster.toFlux(losing, rig.gpu))).hasSize(8_000).doesNotHaveDuplicates();
        }
        Rig.await("an executor has exited", () -> !removed.isEmpty());
        Rig.await("it is replaced", () -> spark.sc().statusTracker().getExecutorInfos().length == 3);
    }

    /** The executor dies when it has staged files, and with them go the shuffle's blocks that it held. */
    private void killed() {
        String marker = folder.resolve("halted").toString();
        String control = folder.resolve("killed/.reactor-gpu").toString();
        TableOperator operator = job.operator();
        Schema schema = job.source()
                .read(rig.gpu)
                .transform(operator)
                .as(GpuFlux.use(tables -> tables.map(GpuTable::schema)))
                .blockFirst();
        TableOperator halting = tables -> tables.concatWith(Mono.fromRunnable(() -> {
            if (isFirst(marker)) {
                Rig.await("a file is staged", () -> hasStagedFile(control));
                Runtime.getRuntime().halt(137);
            }
        }));
        Frame frame = Frame.scan(job.source())
                .transform(operator, schema)
                .repartition(2, "id")
                .rebatch(100)
                .transform(halting, schema);
        cluster.write(frame, job.sink(folder.resolve("killed")).maxFileRows(50)).block();
        assertThat(Path.of(marker)).exists();
        assertWhole("killed");
    }

    private static boolean hasStagedFile(String control) {
        return Stream.of(new java.io.File(control).listFiles(java.io.File::isDirectory))
                .anyMatch(staging -> staging.list().length > 0);
    }

    private static boolean isFirst(String marker) {
        return new java.io.File(marker).mkdir();
    }
}
