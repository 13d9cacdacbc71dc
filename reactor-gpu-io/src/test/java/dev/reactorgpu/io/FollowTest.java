package dev.reactorgpu.io;

import static dev.reactorgpu.io.GrowingDataset.SCHEMA;
import static dev.reactorgpu.io.GrowingDataset.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowTest {
    private static final StreamPosition START = StreamPosition.start();

    @TempDir
    Path folder;

    private void withFourRows(BackendKind kind, Consumer<GrowingDataset> test) {
        try (Rig rig = Rig.open(kind)) {
            GrowingDataset dataset = GrowingDataset.at(rig, folder);
            dataset.appendInPairs(0, 4);
            test.accept(dataset);
        }
    }

    private static void requireFailure(Following following, String... words) {
        try (following) {
            assertThatThrownBy(() -> following.next(Integer.MAX_VALUE)).hasMessageContainingAll(words);
        }
    }

    @OnBothBackends
    void itGivesWhatIsThereThenEachCommitAndResumesFromAPosition(BackendKind kind) {
        withFourRows(kind, dataset -> {
            StreamPosition stored;
            try (Following following = dataset.follow(START)) {
                assertThat(following.next()).isEmpty();
                assertThat(following.position()).isEqualTo(START);
                assertThat(following.next()).containsExactly(0L, 2L, 1L, 3L);
                dataset.append(4, 7);
                assertThat(following.next()).containsExactly(4L, 6L, 5L);
                stored = StreamPosition.decode(following.position().encode());
            }
            dataset.appendInPairs(7, 11);
            try (Following following = dataset.follow(stored)) {
                assertThat(following.next()).isEmpty();
                assertThat(following.position()).isEqualTo(stored);
                assertThat(following.next()).containsExactly(8L, 7L);
                assertThat(following.next()).containsExactly(10L, 9L);
            }
        });
    }

    @OnBothBackends
    void aLaggingFollowerGetsCompactedRowsOnce(BackendKind kind) {
        withFourRows(kind, dataset -> {
            StreamPosition stored = dataset.end();
            dataset.appendInPairs(4, 8);
            assertThat(dataset.sink().compact(dataset.rig().gpu).block().replacedFileCount())
                    .isEqualTo(8);
            dataset.append(8, 9);
            try (Following following = dataset.follow(stored)) {
                assertThat(following.next(5)).isEqualTo(range(4, 9));
            }
        });
    }

    @Test
    void aReplayStopsWhereTheFirstRunFoundTheDataset() {
        withFourRows(BackendKind.CPU, dataset -> {
            Offsets seen = Internals.progress(dataset.end()).offsets();
            dataset.append(4, 6);
            dataset.sink().compact(dataset.rig().gpu).block();
            StepProgress window = new StepProgress("window", 0, List.of(new StepProgress.Span(seen, 0)));
            try (Following following = dataset.follow(Internals.position(Progress.START.then(window)))) {
                assertThat(following.next(1)).containsExactly(0L, 2L, 1L, 3L);
                assertThat(following.position().offsets()).isEqualTo(seen.last());
                assertThat(following.next()).containsExactly(4L, 5L);
            }
        });
    }

    @Test
    void withADeclaredSchemaItWaitsForTheDatasetAndAppliesItsFilter() {
        Path later = folder.resolve("later");
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            GrowingDataset dataset = GrowingDataset.at(rig, later);
            requireFailure(dataset.follow(START), later.toString(), "Declare a schema");
            ParquetSource odd = dataset.source().schema(SCHEMA).select("n").filter(ParquetFilter.eq("k", "1"));
            try (Following following = new Following(rig, odd, START)) {
                assertThat(following.next()).isEmpty();
                assertThat(later).doesNotExist();
                dataset.append(0, 4);
                assertThat(following.next(2)).containsExactly(1L, 3L);
                dataset.append(4, 5);
                assertThat(following.next()).isEmpty();
            }
        }
    }

    @Test
    void anOverwriteEndsIt() {
        withFourRows(BackendKind.CPU, dataset -> {
            StreamPosition stored = dataset.end();
            dataset.sink()
                    .mode(WriteMode.OVERWRITE_PARTITIONS)
                    .write(dataset.rig().tables(SCHEMA, GrowingDataset.rows(4, 5), 1))
                    .block();
            requireFailure(dataset.follow(stored), "commit 2 overwrote " + folder + "/k=0/", "StreamPosition.start()");
        });
    }

    @Test
    void filesThatAreNoLongerKeptEndIt() {
        withFourRows(BackendKind.CPU, dataset -> {
            StreamPosition stored = dataset.end();
            dataset.append(4, 6);
            dataset.sink().compact(dataset.rig().gpu, Duration.ZERO).block();
            requireFailure(dataset.follow(stored), folder + "/k=", "is gone", "compacted longer ago");
        });
    }

    @Test
    void aForgottenCommitADeletedLogAndAForeignPositionEndIt() {
        withFourRows(BackendKind.CPU, dataset -> {
            StreamPosition stored = dataset.end();
            dataset.appendInPairs(4, 8);
            deleteFilesBelow("_reactor-gpu-log/commits/2");
            requireFailure(dataset.follow(stored), "no longer has commit 2");
            requireFailure(dataset.follow(StreamPosition.after(Map.of("topic-0", 1L))), "{topic-0=1} is not one of");

            Following running = dataset.follow(START);
            running.next(8);
            deleteFilesBelow("_reactor-gpu-log/pointers");
            requireFailure(running, "log has been deleted");
        });
    }

    private void deleteFilesBelow(String inner) {
        LocalStorage storage = new LocalStorage();
        storage.list(folder + "/" + inner, path -> true).forEach(file -> storage.delete(file.path()));
    }

    @Test
    void aLocationWhoseCommitsItWouldMissIsRefused() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Path root = folder.resolve("dataset");
            GrowingDataset.at(rig, root).append(0, 2);
            Path file = Files.createFile(folder.resolve("_file"));
            Map.of(
                            ParquetSource.of(root.resolve("k=0")), "it is a partition of " + root,
                            ParquetSource.of(folder), root + " is not one of its partitions",
                            ParquetSource.of(root + "/*/*.parquet"), "it is a glob",
                            ParquetSource.of(file), "it is a file",
                            ParquetSource.of(root, folder), "one folder")
                    .forEach((source, reason) ->
                            requireFailure(new Following(rig, source.schema(SCHEMA), START), reason));
            assertThat(Datasets.entries(folder)).noneMatch(entry -> entry.contains("reactor-gpu"));
        }
    }

    @Test
    void itIsKnownToBeEndless() {
        withFourRows(
                BackendKind.CPU,
                dataset -> assertThatThrownBy(dataset.source()
                                .follow(dataset.rig().gpu, START)
                                .transform(EndlessInput.refusedBy("sort", ""))::blockFirst)
                        .hasMessageContaining("sort waits for the end"));
    }

    @OnBothBackends
    void aCancelAfterAnyTableLeavesNothing(BackendKind kind) {
        withFourRows(kind, dataset -> {
            for (int count = 1; count <= 3; count++) {
                assertThat(dataset.source()
                                .follow(dataset.rig().gpu, START)
                                .doOnNext(GpuTable::close)
                                .take(count, false)
                                .count()
                                .block())
                        .isEqualTo(count);
                dataset.rig().assertNothingIsHeld();
            }
        });
    }

    @Test
    void closingTheContextEndsAnIdleFollower() {
        withFourRows(BackendKind.CPU, dataset -> {
            Rig other = Rig.open(BackendKind.CPU);
            Following following = new Following(other, dataset.source(), START);
            following.next(4);
            other.gpu.close();
            requireFailure(following, "GpuContext is closed");
            Rig.await("its memory is freed", Internals.engine(other.gpu)::isFreed);
        });
    }
}
