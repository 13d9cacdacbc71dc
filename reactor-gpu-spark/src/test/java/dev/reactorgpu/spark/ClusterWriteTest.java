package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.S3Options;
import dev.reactorgpu.io.S3Server;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.WrittenFile;
import dev.reactorgpu.ops.EventTime;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.TimeWindow;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ClusterWriteTest {
    private static final java.util.concurrent.Semaphore STARTED = new java.util.concurrent.Semaphore(0);

    @TempDir
    Path folder;

    /** Each task's first attempt stages all of its files and then fails. */
    private static Flux<GpuTable> twice(Flux<GpuTable> tables) {
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> {
            if (task.attemptNumber() == 0) {
                throw new IllegalStateException("The first attempt is lost");
            }
        });
        return tables;
    }

    private static Flux<GpuTable> failingInSecondTask(Flux<GpuTable> tables) {
        return TaskContext.getPartitionId() == 1
                ? tables.concatWith(Mono.error(new IllegalStateException("The model is broken")))
                : tables;
    }

    private void checkEveryMode(LocalSpark local, ParquetSink sink, ParquetSource written) {
        ParquetSource input = Keyed.write(local.rig, folder.resolve("in"), 6_000, 3);
        List<List<Object>> all = Keyed.rows(6_000, 3);
        ParquetSink byKey = sink.partitionBy("k");

        WriteResult result =
                local.cluster.write(input, ClusterWriteTest::twice, byKey).block();
        assertThat(result.rowCount()).isEqualTo(6_000);
        assertThat(result.files())
                .as("a file for each key and task")
                .hasSize(3 * local.takeStages().get(0).tasks())
                .hasSizeGreaterThan(3);
        assertThat(Keyed.read(local.rig, written)).isEqualTo(all);

        assertThatThrownBy(() ->
                        local.cluster.write(input, tables -> tables, byKey).block())
                .isInstanceOf(DatasetException.class)
                .hasMessageContaining("already has data");
        assertThat(local.takeStages()).isEmpty();

        assertThatThrownBy(() -> local.cluster
                        .write(input, ClusterWriteTest::failingInSecondTask, byKey.mode(WriteMode.OVERWRITE))
                        .block())
                .hasMessageContaining("The model is broken");
        assertThat(Keyed.read(local.rig, written)).isEqualTo(all);

        local.cluster
                .write(input, ClusterWriteTest::twice, byKey.mode(WriteMode.APPEND))
                .block();
        assertThat(Keyed.read(local.rig, written))
                .isEqualTo(all.stream().flatMap(row -> Stream.of(row, row)).toList());

        assertThatThrownBy(() -> local.cluster
                        .write(Frame.scan(input).rename("n", "m"), byKey.mode(WriteMode.APPEND))
                        .block())
                .isInstanceOf(DatasetException.class)
                .hasMessageContaining("\"m\"");

        local.cluster
                .write(Frame.scan(input).filter(col("k").eq(lit(1))), byKey.mode(WriteMode.OVERWRITE_PARTITIONS))
                .block();
        assertThat(Keyed.read(local.rig, written))
                .isEqualTo(all.stream()
                        .flatMap(row -> Collections.nCopies(row.get(1).equals(1L) ? 1 : 2, row).stream())
                        .toList());

        result = local.cluster
                .shuffleWrites()
                .write(input, tables -> tables, byKey.mode(WriteMode.OVERWRITE))
                .block();
        assertThat(result.files()).extracting(file -> file.keyValues().get("k")).containsExactly("0", "1", "2");
        assertThat(Keyed.read(local.rig, written)).isEqualTo(all);
    }

    @OnBothBackends
    void everyModeCommitsOneAttemptOfEachTask(BackendKind kind) {
        Path out = folder.resolve("out");
        try (LocalSpark local = new LocalSpark(kind, "task-size=32k")) {
            checkEveryMode(local, ParquetSink.to(out), ParquetSource.of(out));
        }
        assertThat(out.resolve(".reactor-gpu")).doesNotExist();
    }

    @Test
    void aRepeatedWriteWithAnIdRunsNoJobAndAStreamIsRefused() {
        record Event(long n) {}
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            Frame input = Frame.scan(Keyed.write(local.rig, folder.resolve("in"), 100, 3));
            ParquetSink sink = ParquetSink.to(folder.resolve("out")).mode(WriteMode.APPEND);
            assertThat(local.cluster.write(input, sink.writeId("night")).block().isRepeat())
                    .isFalse();
            assertThat(local.takeStages()).isNotEmpty();
            assertThat(local.cluster.write(input, sink.writeId("night")).block().isRepeat())
                    .isTrue();
            assertThat(local.takeStages()).isEmpty();

            Flux<GpuTable> positioned = Flux.just(new Event(1))
                    .transform(MicroBatches.of(local.rig.gpu, Event.class)
                            .offsets(event -> 0, Event::n, StreamPosition.start()));
            assertThatThrownBy(local.cluster.write(Frame.from(positioned), sink)::block)
                    .hasMessageContaining("cannot store the positions");
            assertThatThrownBy(local.cluster.write(Frame.from(positioned.transform(GpuFlux.endless())), sink)::block)
                    .hasMessageContainingAll("cluster", "endless");
            assertThat(Keyed.read(local.rig, ParquetSource.of(folder.resolve("out"))))
                    .isEqualTo(Keyed.rows(100, 3));
        }
    }

    @Test
    void stepsWithAWatermarkAreRefusedByName() {
        record Event(long n, Instant at) {}
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            Frame events = Frame.from(
                    Flux.just(new Event(1, Instant.EPOCH)).transform(MicroBatches.of(local.rig.gpu, Event.class)));
            Duration minute = Duration.ofMinutes(1);

            assertThatThrownBy(() -> local.rows(events.distinctWithin(minute, EventTime.of("at"), "n")))
                    .hasMessageContainingAll("distinctWithin", "cluster");
            assertThatThrownBy(() -> local.rows(events.window(TimeWindow.tumbling(minute), EventTime.of("at"))
                            .aggregate()))
                    .hasMessageContainingAll("window(...).aggregate", "cluster");
            assertThat(local.takeStages()).isEmpty();
        }
    }

    @Test
    void theSameHoldsOnS3() {
        try (S3Server server = new S3Server()) {
            S3Options s3 = server.options();
            try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=32k")) {
                checkEveryMode(
                        local,
                        ParquetSink.to(server.root).s3(s3),
                        ParquetSource.of(server.root).s3(s3));
                assertThat(local.rows(Frame.scan(ParquetSource.of(server.root).s3(s3))))
                        .hasSize(6_000);
            }
        }
    }

    @Test
    void tasksShareTheTypesOfPartitionKeysAndSkipFolders() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1k")) {
            // Alone, the first folder's key would be a number.
            for (String key : List.of("1", "01", "x")) {
                Keyed.write(local.rig, folder.resolve("in/zip=" + key), 100, 3);
            }
            ParquetSource input = ParquetSource.of(folder.resolve("in")).filter(ParquetFilter.ne("zip", "x"));
            local.cluster
                    .write(input, tables -> tables, ParquetSink.to(folder.resolve("out")))
                    .block();
            assertThat(local.rig.rows(ParquetSource.of(folder.resolve("out")).read(local.rig.gpu)))
                    .hasSize(200)
                    .isEqualTo(local.rig.rows(input.read(local.rig.gpu)));
        }
    }

    @Test
    void aWriteWithoutRowsLeavesOneFileWithTheSchema() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame none = Frame.scan(Keyed.write(local.rig, folder.resolve("in"), 10_000, 3))
                    .filter(col("n").lt(lit(0)));
            for (GpuCluster cluster : List.of(local.cluster, local.cluster.shuffleWrites())) {
                WriteResult result = cluster.write(
                                none,
                                ParquetSink.to(folder.resolve("out"))
                                        .partitionBy("k")
                                        .mode(WriteMode.OVERWRITE))
                        .block();
                assertThat(result.files()).extracting(WrittenFile::rowCount).containsExactly(0L);
                assertThat(ParquetSource.of(folder.resolve("out")).schema().block())
                        .isEqualTo(Keyed.SCHEMA);
            }
        }
    }

    @OnBothBackends
    void aCancelKillsTheTasksWhichFreeTheirMemoryAndPublishNothing(BackendKind kind) throws InterruptedException {
        Path out = folder.resolve("out");
        try (LocalSpark local = new LocalSpark(kind, "task-size=64k")) {
            ParquetSource input = Keyed.write(local.rig, folder.resolve("in"), 10_000, 3);
            for (GpuCluster cluster : List.of(local.cluster, local.cluster.shuffleWrites())) {
                STARTED.drainPermits();
                Disposable write = cluster.write(
                                input,
                                tables -> tables.doOnComplete(STARTED::release).concatWith(Flux.never()),
                                ParquetSink.to(out).partitionBy("k"))
                        .subscribe();
                STARTED.acquire();
                write.dispose();
                local.assertTheExecutorHoldsNothing();
                Rig.await("the staged files are gone", () -> !Files.exists(out.resolve(".reactor-gpu")));
            }
        }
        assertThat(out).isEmptyDirectory();
    }

    @Test
    void aFunctionThatCannotBeSerialisedIsNamedBeforeAnyWork() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            ParquetSource input = Keyed.write(local.rig, folder.resolve("in"), 10, 3);
            Thread captured = Thread.currentThread();
            TableOperator operator = GpuFlux.map(() -> {
                captured.interrupt();
                return Numbers.IDENTITY;
            });
            ParquetSink sink = ParquetSink.to(folder.resolve("out"));
            for (Mono<WriteResult> write : List.of(
                    local.cluster.write(input, operator, sink),
                    local.cluster.write(Frame.scan(input).transform(operator, Keyed.SCHEMA), sink))) {
                assertThatThrownBy(write::block)
                        .isInstanceOf(GpuException.class)
                        .hasMessageContainingAll(
                                "ClusterWriteTest.aFunctionThatCannotBeSerialisedIsNamedBeforeAnyWork",
                                "java.lang.Thread");
            }
            assertThat(local.spark.statusTracker().getJobIdsForGroup(null)).isEmpty();
            assertThat(folder.resolve("out")).doesNotExist();
        }
    }

    @Test
    void aRewriteKeepsWhatIsAppendedWhileItsTasksRun() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            String root = folder.toString();
            ParquetSink.to(root).write(Numbers.tables(local.rig, 1, 3)).block();
            TableOperator appending = tables -> tables.concatMap(table -> ParquetSink.to(root)
                    .mode(WriteMode.APPEND)
                    .write(Flux.just(table.share()))
                    .thenReturn(table));
            local.cluster
                    .write(
                            ParquetSource.of(root),
                            appending,
                            ParquetSink.to(root).mode(WriteMode.OVERWRITE))
                    .block();
            assertThat(Numbers.read(local.rig, ParquetSource.of(root).read(local.rig.gpu)))
                    .containsExactlyInAnyOrder(0, 0, 1, 1, 2, 2);
        }
    }
}
