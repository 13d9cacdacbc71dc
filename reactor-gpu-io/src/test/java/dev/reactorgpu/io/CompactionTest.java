package dev.reactorgpu.io;

import static dev.reactorgpu.io.GrowingDataset.SCHEMA;
import static dev.reactorgpu.io.GrowingDataset.rows;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

class CompactionTest {
    @TempDir
    Path folder;

    private List<String> dataFiles() throws IOException {
        return Datasets.entries(folder).stream()
                .filter(entry -> entry.endsWith(".parquet") && !entry.startsWith("_"))
                .toList();
    }

    @OnBothBackends
    void eachPartitionBecomesOneFileWithTheSameRowsAndKeyTypes(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            GrowingDataset dataset = GrowingDataset.at(rig, folder);
            dataset.appendInPairs(0, 10);
            List<List<Object>> before = dataset.read();
            CompactionResult result = ParquetSink.to(folder).compact(rig.gpu).block();
            assertThat(result).asString().startsWith("CompactionResult[10 files into 2, 10 rows");
            assertThat(dataFiles()).hasSize(2);
            assertThat(dataset.source().schema().block()).isEqualTo(SCHEMA);
            assertThat(dataset.read()).isEqualTo(before);
            assertThat(dataset.sink().compact(rig.gpu).block().replacedFileCount())
                    .isZero();
            dataset.append(10, 12);
            assertThat(dataset.read()).containsExactlyInAnyOrderElementsOf(rows(0, 12));
        }
    }

    @OnBothBackends
    void randomNestedTablesKeepTheirValuesAndSchema(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            for (int seed = 0; seed < 12; seed++) {
                RandomTables random = new RandomTables(seed, RandomTables.SCALARS);
                Schema schema = random.schema();
                List<List<Object>> rows = random.rows(schema, 30);
                ParquetSink sink = ParquetSink.to(folder.resolve("s" + seed));
                sink.maxFileRows(10).write(rig.tables(schema, rows, 7)).block();
                assertThat(sink.compact(rig.gpu).block().newFileCount())
                        .as("seed %d", seed)
                        .isOne();
                ParquetSource source = ParquetSource.of(folder.resolve("s" + seed));
                assertThat(source.schema().block()).as("seed %d", seed).isEqualTo(schema);
                assertThat(rig.rows(source.read(rig.gpu))).as("seed %d", seed).isEqualTo(rows);
            }
        }
    }

    @Test
    void aToolThatReadsEveryFileBelowTheFolderFindsEachRowOnce() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            GrowingDataset dataset = GrowingDataset.at(rig, folder);
            dataset.appendInPairs(0, 6);
            dataset.sink().compact(rig.gpu).block();
            assertThat(new LocalStorage().list(folder.toString(), path -> true))
                    .filteredOn(file -> file.size() > 0)
                    .hasSize(8)
                    .allMatch(file -> file.name().endsWith(".parquet"));
            try (DuckDb duckDb = new DuckDb()) {
                assertThat(duckDb.read(folder + "/**/*.parquet", schema(field("n", INT64))))
                        .extracting(row -> row.get(0))
                        .containsExactlyInAnyOrderElementsOf(GrowingDataset.range(0, 6));
            }

            // The copies would show the old columns.
            ParquetSink.to(folder)
                    .mode(WriteMode.OVERWRITE)
                    .write(Numbers.tables(rig, 1, 1))
                    .block();
            assertThat(folder.resolve("_reactor-gpu-log/replaced")).doesNotExist();
        }
    }

    @Test
    void foldersKeepTheirSpellingAndFilesTheirColumns() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (long n = 0; n < 2; n++) {
                Datasets.put(
                        rig, folder.resolve("month=01/a" + n + ".parquet"), schema(field("n", INT64)), List.of(row(n)));
                Datasets.put(
                        rig,
                        folder.resolve("month=01/b" + n + ".parquet"),
                        schema(field("s", STRING)),
                        List.of(row("s" + n)));
            }
            ParquetSource union = ParquetSource.of(folder).unionSchemas();
            List<List<Object>> before = rig.rows(union.read(rig.gpu));
            ParquetSink.to(folder).compact(rig.gpu).block();
            assertThat(dataFiles()).hasSize(2).allMatch(file -> file.startsWith("month=01/"));
            assertThat(rig.rows(union.read(rig.gpu))).isEqualTo(before);
        }
    }

    @Test
    void fullFilesAndOneThatWouldHardlyGrowAreLeftAlone() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink sink = ParquetSink.to(folder).mode(WriteMode.APPEND).compression(Compression.NONE);
            String large = sink.write(Numbers.tables(rig, 1, 200_000))
                    .block()
                    .files()
                    .get(0)
                    .path();
            sink.maxFileRows(3).write(Numbers.tables(rig, 1, 6)).block();
            assertThat(sink.maxFileRows(5).compact(rig.gpu).block().replacedFileCount())
                    .isZero();
            assertThat(sink.maxFileSize(100).compact(rig.gpu).block().replacedFileCount())
                    .isZero();
            assertThat(sink.compact(rig.gpu).block().rowCount()).isEqualTo(6);
            assertThat(Path.of(large)).exists();
            assertThat(dataFiles()).hasSize(2);
        }
    }

    @Test
    void aMissingDatasetStaysMissingAndOneWithoutRowsKeepsItsSchema() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(ParquetSink.to(folder.resolve("none"))
                            .compact(rig.gpu)
                            .block()
                            .newFileCount())
                    .isZero();
            assertThat(folder).isEmptyDirectory();
            Datasets.put(rig, folder.resolve("a.parquet"), SCHEMA, List.of());
            Datasets.put(rig, folder.resolve("b.parquet"), SCHEMA, List.of());
            ParquetSink.to(folder).compact(rig.gpu).block();
            assertThat(ParquetSource.of(folder).schema().block()).isEqualTo(SCHEMA);
        }
    }

    @Test
    void aDamagedFileIsNamedAndNothingChanges() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Datasets.numbers(rig, folder, 2, 2);
            Path damaged = Files.writeString(folder.resolve("z.parquet"), "PAR1 and no more");
            List<String> before = Datasets.entries(folder);
            assertThatThrownBy(ParquetSink.to(folder).compact(rig.gpu)::block).hasMessageContaining(damaged.toString());
            assertThat(Datasets.entries(folder)).isEqualTo(before);
        }
    }

    /** Gives new datasets to an action whose storage runs the rival before its first request, then before its second, and so on. */
    private void raceAtEachRequest(
            BackendKind kind,
            int stride,
            BiConsumer<GrowingDataset, Function<String, Storage>> action,
            Consumer<GrowingDataset> rival) {
        try (Rig rig = Rig.open(kind)) {
            for (int request = 0; ; request += stride) {
                Path root = folder.resolve(String.valueOf(request));
                GrowingDataset dataset = GrowingDataset.at(rig, root);
                dataset.appendInPairs(0, 4);
                AtomicInteger left = new AtomicInteger(request);
                Storage raced = Interceptor.wrap(Storage.class, new LocalStorage(), method -> {
                    if (!isCommitting(root) && left.getAndDecrement() == 0) {
                        rival.accept(dataset);
                    }
                });
                action.accept(dataset, location -> raced);
                if (left.get() >= 0) {
                    assertThat(request).isGreaterThan(10);
                    return;
                }
            }
        }
    }

    private static boolean isCommitting(Path root) {
        return new LocalStorage().names(root + "/.reactor-gpu").stream().anyMatch(name -> name.endsWith(".lock"));
    }

    @OnBothBackends
    void aReaderSurvivesACompactionAtEachOfItsRequests(BackendKind kind) {
        raceAtEachRequest(
                kind,
                1,
                (dataset, raced) -> assertThat(dataset.rig()
                                .rows(dataset.source().storages(raced).read(dataset.rig().gpu)))
                        .containsExactlyInAnyOrderElementsOf(rows(0, 4)),
                dataset -> dataset.sink().compact(dataset.rig().gpu).block());
    }

    @Tag("long")
    @ParameterizedTest(name = "the rival overwrites: {0}")
    @ValueSource(booleans = {false, true})
    void aCompactionYieldsToAnotherWriterAtEachOfItsRequests(boolean overwrites) {
        AtomicInteger first = new AtomicInteger();
        raceAtEachRequest(
                BackendKind.CPU,
                2,
                (dataset, raced) -> {
                    first.set(0);
                    dataset.sink()
                            .maxOpenFiles(1)
                            .storages(raced)
                            .compact(dataset.rig().gpu)
                            .block();
                    assertThat(dataset.read()).containsExactlyInAnyOrderElementsOf(rows(first.get(), 4));
                },
                dataset -> {
                    if (overwrites) {
                        first.set(1);
                        dataset.sink()
                                .mode(WriteMode.OVERWRITE)
                                .write(dataset.rig().tables(SCHEMA, rows(1, 4), 9))
                                .block();
                    } else {
                        dataset.sink().compact(dataset.rig().gpu).block();
                    }
                });
    }

    @Tag("long")
    @Test
    void aCancelAtEachRequestKeepsTheRowsAndLeavesNothingStaged() {
        AtomicReference<Sinks.Empty<Void>> cancel = new AtomicReference<>();
        raceAtEachRequest(
                BackendKind.CPU,
                3,
                (dataset, raced) -> {
                    cancel.set(Sinks.empty());
                    dataset.sink()
                            .storages(raced)
                            .compact(dataset.rig().gpu)
                            .takeUntilOther(cancel.get().asMono())
                            .block();
                    dataset.rig().assertNothingIsHeld();
                    assertThat(dataset.read()).containsExactlyInAnyOrderElementsOf(rows(0, 4));
                    assertThat(Path.of(dataset.source() + "/.reactor-gpu")).doesNotExist();
                },
                dataset -> cancel.get().tryEmitEmpty().orThrow());
    }

    @Tag("long")
    @ParameterizedTest(name = "the process dies: {0}")
    @ValueSource(booleans = {true, false})
    void aCompactionStoppedAtAnyStepLosesAndRepeatsNothing(boolean forever) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CompactionSteps.stopAtEachStep(rig, folder.toString(), S3Options.defaults(), forever);
        }
    }

    @Tag("long")
    @OnBothBackends
    void appendsTwoCompactionsAReaderAndAFollowerRunTogether(BackendKind kind) {
        int count = 120;
        try (Rig rig = Rig.open(kind)) {
            GrowingDataset dataset = GrowingDataset.at(rig, folder);
            dataset.append(0, 2);
            try (Following following = dataset.follow(StreamPosition.start())) {
                CompletableFuture<Void> appends = CompletableFuture.runAsync(() -> dataset.appendInPairs(2, count));
                CompletableFuture<Integer> replaced = Flux.range(0, 2)
                        .flatMap(each -> dataset.sink()
                                .compact(rig.gpu)
                                .delayElement(Duration.ofMillis(20))
                                .repeat(() -> !appends.isDone()))
                        .reduce(0, (sum, result) -> sum + result.replacedFileCount())
                        .toFuture();
                do {
                    List<List<Object>> seen = dataset.read();
                    assertThat(seen).containsExactlyInAnyOrderElementsOf(rows(0, seen.size() / 2 * 2L));
                } while (!appends.isDone());
                appends.join();
                assertThat(replaced.join()).isPositive();
                assertThat(following.next(count)).containsExactlyInAnyOrderElementsOf(GrowingDataset.range(0, count));
            }
            assertThat(dataset.read()).containsExactlyInAnyOrderElementsOf(rows(0, count));
        }
    }
}
