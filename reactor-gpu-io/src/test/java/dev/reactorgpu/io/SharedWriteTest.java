package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.scan.Split;
import dev.reactorgpu.io.internal.write.DatasetWrite;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The parts that a cluster's writes and reads are made of. */
class SharedWriteTest {
    @TempDir
    Path folder;

    private static DatasetWrite begin(ParquetSink sink) {
        return sink.spec().begin(sink.spec().newReadSet(), () -> false);
    }

    private static Mono<StagedFiles> attempt(WriteHandle handle, int task, Flux<GpuTable> tables) {
        return Mono.defer(() -> WriteJob.stage(handle, task, false, Internals.claim(tables), new Scope()));
    }

    private static void raceTwoAttempts(ParquetSink sink, ParquetSource written) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            DatasetWrite write = begin(sink);
            Mono<StagedFiles> task = attempt(write.handle(), 0, Numbers.tables(rig, 5, 100));
            write.commit(List.of(Mono.zip(task, task).block().getT2()));
            write.closeShared();
            assertThat(Numbers.read(rig, written.read(rig.gpu))).isEqualTo(Numbers.upTo(500));
        }
    }

    @Test
    void ofTwoAttemptsAtOnceOnlyTheChosenOneIsPublished() {
        raceTwoAttempts(ParquetSink.to(folder), ParquetSource.of(folder));
        assertThat(folder.resolve(".reactor-gpu")).doesNotExist();
    }

    @Test
    void theSameHoldsOnS3() {
        try (S3Server server = new S3Server()) {
            raceTwoAttempts(
                    ParquetSink.to(server.root).s3(server.options()),
                    ParquetSource.of(server.root).s3(server.options()));
        }
    }

    @Test
    void anAttemptThatOutlivesItsWriteRemovesItsFilesAndALaterOneIsRefused() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            DatasetWrite write = begin(ParquetSink.to(folder));
            StagedFiles late = attempt(
                            write.handle(), 0, Numbers.tables(rig, 5, 100).doFirst(write::closeShared))
                    .block();
            assertThat(late.files()).hasSize(1);
            assertThat(folder).isEmptyDirectory();
            assertThatThrownBy(() -> attempt(write.handle(), 1, Flux.empty()).block())
                    .hasMessageContainingAll(folder.toString(), "has ended");
        }
    }

    @Test
    void theSplitsOfADatasetHaveEqualSizesAndEachRowOnceInOrder() throws SQLException {
        try (Rig rig = Rig.open(BackendKind.CPU);
                DuckDb duck = new DuckDb()) {
            String rows = "COPY (SELECT range AS n FROM range(%d, %d)) TO '%s' (ROW_GROUP_SIZE 2048)";
            duck.run(rows.formatted(0, 40_000, folder.resolve("a.parquet")));
            duck.run(rows.formatted(40_000, 40_001, folder.resolve("b.parquet")));
            duck.run(rows.formatted(40_001, 50_000, folder.resolve("c.parquet")));
            ParquetSource source = ParquetSource.of(folder);
            Split whole = IoInternals.list(source);
            for (int count : new int[] {1, 2, 5, 60}) {
                List<Split> splits = whole.cut(count);
                assertThat(splits)
                        .hasSize(count)
                        .allMatch(split -> Math.abs(split.bytes() - whole.bytes() / count) <= 1);
                List<long[]> read = splits.stream()
                        .map(split -> Numbers.read(
                                rig, IoInternals.reading(source, split).read(rig.gpu)))
                        .toList();
                assertThat(read.stream().flatMapToLong(LongStream::of).toArray())
                        .isEqualTo(Numbers.upTo(50_000));
                assertThat(read).allMatch(numbers -> numbers.length < 50_000 / count + 2 * 2048);
            }
        }
    }

    @Test
    void aCommitDoesNotNeedTheFileThatItsWriteTookItsSchemaFrom() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink sink = ParquetSink.to(folder);
            sink.write(Numbers.tables(rig, 1, 10)).block();
            DatasetWrite write = begin(sink.mode(WriteMode.APPEND));
            Resource closing = write::closeShared;
            try (closing) {
                StagedFiles staged =
                        attempt(write.handle(), 0, Numbers.tables(rig, 1, 5)).block();
                sink.mode(WriteMode.OVERWRITE).write(Numbers.tables(rig, 1, 2)).block();
                write.commit(List.of(staged));
            }
            assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu)))
                    .containsExactlyInAnyOrder(0, 1, 0, 1, 2, 3, 4);
        }
    }
}
