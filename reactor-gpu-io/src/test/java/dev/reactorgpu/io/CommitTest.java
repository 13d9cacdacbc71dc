package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.internal.commit.Snapshot;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class CommitTest {
    @TempDir
    Path folder;

    @ParameterizedTest(name = "the process dies: {0}")
    @ValueSource(booleans = {true, false})
    void aCommitStoppedAtAnyStepIsNeverMisreadAndIsSettledByTheNextWrite(boolean forever) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CommitSteps.stopAtEachStep(rig, folder.toString(), S3Options.defaults(), forever);
        }
    }

    @Test
    void aReaderNeverSeesAMixWhileCommitsRun() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink sink = ParquetSink.to(folder).partitionBy("k").mode(WriteMode.OVERWRITE);
            sink.write(rig.tables(CommitSteps.SCHEMA, CommitSteps.OLD, 2)).block();
            CompletableFuture<WriteResult> writer = Flux.range(0, 40)
                    .concatMap(i -> sink.write(
                            rig.tables(CommitSteps.SCHEMA, i % 2 == 0 ? CommitSteps.NEW : CommitSteps.OLD, 2)))
                    .last()
                    .toFuture();
            do {
                List<StoredFile> files = Snapshot.list(
                        new LocalStorage(), folder.toString(), folder.toString(), path -> true, path -> true);
                assertThat(files)
                        .hasSize(2)
                        .extracting(StoredFile::name)
                        .containsOnly(files.get(0).name());
            } while (!writer.isDone());
            assertThat(writer.join().rowCount()).isEqualTo(2);
        }
    }

    /** Stages some rows and then waits to be killed. */
    public static void main(String[] arguments) {
        Rig rig = Rig.open(
                BackendKind.CPU, builder -> builder.deviceMemory(1 << 20).hostMemory(1 << 20));
        Numbers.tables(rig, 40, 10_000)
                .concatWith(Flux.never())
                .as(ParquetSink.to(arguments[0]).mode(WriteMode.OVERWRITE)::write)
                .block(java.time.Duration.ofMinutes(2));
    }

    @Test
    void aLiveWritersStagingIsLeftAloneAndAKilledOnesIsRemoved() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink append = ParquetSink.to(folder).mode(WriteMode.APPEND);
            Supplier<Long> staged = () -> new LocalStorage()
                    .list(folder + "/.reactor-gpu", path -> true).stream()
                            .filter(file -> !file.name().contains("."))
                            .count();
            Process writer = Jvm.command(CommitTest.class, folder.toString()).start();
            try {
                Rig.await("the other process has staged a file", () -> staged.get() > 0);
                append.write(Numbers.tables(rig, 1, 5)).block();
                assertThat(staged.get()).isOne();
            } finally {
                writer.destroyForcibly().waitFor();
            }
            assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu)))
                    .isEqualTo(Numbers.upTo(5));
            append.write(Numbers.tables(rig, 1, 5)).block();
            assertThat(folder.resolve(".reactor-gpu")).doesNotExist();
        }
    }

    /** The bytes are those of version 1, so this test must keep passing unchanged. */
    @Test
    void aVersionOneJournalFromAnotherMachineIsFinishedOnceItsLeaseHasExpired() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Path control = folder.resolve(".reactor-gpu");
            Datasets.put(rig, folder.resolve("old file"), Numbers.SCHEMA, List.of(Fields.row(1L)));
            Datasets.put(rig, control.resolve("w1/token"), Numbers.SCHEMA, List.of(Fields.row(2L)));
            Path journal = Files.writeString(
                    control.resolve("w1.journal"),
                    "reactor-gpu-journal 1\nmarked\nadd new+file token\ndelete old+file\nend a11a6e\n");
            Path lease = Files.writeString(control.resolve("w1.lease"), "another-machine 1 instance");
            assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu)))
                    .containsExactly(1);

            for (Path file : List.of(journal, lease)) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(600)));
            }
            assertThatThrownBy(ParquetSink.to(folder).write(Numbers.tables(rig, 1, 1))::block)
                    .hasMessageContaining("already has data");
            assertThat(Datasets.entries(folder)).containsExactly("_SUCCESS", "new file");
            assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu)))
                    .containsExactly(2);
        }
    }

    @Test
    void metadataOfALaterVersionIsRefused() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Path file = Datasets.put(rig, folder.resolve("f"), Numbers.SCHEMA, List.of());
            assertThat(Footer.value(Datasets.footer(file.toString()), "reactor-gpu.version"))
                    .isEqualTo("1");
            Datasets.editFooter(file, footer -> footer.key_value_metadata.get(0).setValue("2"));
            assertThatThrownBy(ParquetSource.of(folder).schema()::block)
                    .hasMessageContainingAll(file.toString(), "version 2");
        }
    }
}
