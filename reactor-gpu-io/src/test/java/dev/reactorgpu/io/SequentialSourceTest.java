package dev.reactorgpu.io;

import static dev.reactorgpu.io.CsvFiles.put;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.text.TextSample;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** What the sources of text have in common. */
class SequentialSourceTest {
    @TempDir
    Path folder;

    private static List<Integer> rowCounts(Rig rig, FileSource source) {
        return source.read(rig.gpu)
                .as(GpuFlux.use(tables -> tables.map(GpuTable::rowCount)))
                .collectList()
                .block();
    }

    private static int sum(List<Integer> counts) {
        return counts.stream().mapToInt(Integer::intValue).sum();
    }

    @OnBothBackends
    void theTypeOfAPartitionKeyCanBeDeclaredAsThatOfAColumn(BackendKind kind) {
        put(folder.resolve("csv/k=1/a.csv"), "n\n5\n");
        put(folder.resolve("json/k=1/a.jsonl"), "{\"n\":5}\n");
        put(folder.resolve("stored/k=1/a.jsonl"), "{\"n\":5,\"k\":2}\n");
        try (Rig rig = Rig.open(kind)) {
            for (FileSource source : List.of(
                    JsonSource.of(folder.resolve("json")).columnType("k", STRING),
                    CsvSource.of(folder.resolve("csv")).columnType("k", STRING))) {
                assertThat(rig.rows(source.read(rig.gpu))).containsExactly(row(5L, "1"));
            }
            JsonSource stored = JsonSource.of(folder.resolve("stored")).columnType("k", STRING);
            assertThat(rig.rows(stored.read(rig.gpu))).containsExactly(row(5L, "2"));
        }
    }

    @OnBothBackends
    void aNarrowFileInAWideUnionGivesTablesOfTheUsualSize(BackendKind kind) {
        put(folder.resolve("a.csv"), "n\n" + "1\n".repeat(10_000));
        put(
                folder.resolve("b.csv"),
                IntStream.range(0, 100).mapToObj(i -> "c" + i).collect(Collectors.joining(",")) + "\n" + "1,".repeat(99)
                        + "1\n");
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(2 << 20))) {
            List<Integer> counts = rowCounts(rig, CsvSource.of(folder).unionSchemas());
            assertThat(sum(counts)).isEqualTo(10_001);
            assertThat(counts).allMatch(rows -> rows * 101L * Long.BYTES < 512 << 10);
        }
    }

    @OnBothBackends
    void rowsThatOutgrowTheBudgetWithTheirKeysComeInParts(BackendKind kind) {
        String key = "x".repeat(200);
        put(
                folder.resolve("a=" + key + "/b=" + key + "/c=" + key + "/a.csv"),
                IntStream.range(0, 5000).mapToObj(n -> n + "\n").collect(Collectors.joining("", "n\n", "")));
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(1 << 20))) {
            assertThat(rig.rows(CsvSource.of(folder).read(rig.gpu)))
                    .isEqualTo(IntStream.range(0, 5000)
                            .mapToObj(n -> row((long) n, key, key, key))
                            .toList());
            assertThat(rig.gpu.stats().retries()).isPositive();
        }
    }

    @OnBothBackends
    void aKeyThatOnlyOtherFilesStoreComesFromTheFolder(BackendKind kind) {
        Path stores = put(folder.resolve("csv/k=1/j=7/a.csv"), "k,n\n3,5\n");
        Path lacks = put(folder.resolve("csv/k=2/j=8/a.csv"), "n\n6\n");
        try (Rig rig = Rig.open(kind)) {
            ArrowSink.to(folder.resolve("arrow/k=1/j=7"))
                    .write(CsvSource.of(stores).select("k", "n").read(rig.gpu))
                    .block();
            ArrowSink.to(folder.resolve("arrow/k=2/j=8"))
                    .write(CsvSource.of(lacks).select("n").read(rig.gpu))
                    .block();
            for (FileSource source :
                    List.of(CsvSource.of(folder.resolve("csv")), ArrowSource.of(folder.resolve("arrow")))) {
                assertThat(rig.rows(source.unionSchemas().read(rig.gpu)))
                        .containsExactly(row(3L, 5L, 7L), row(2L, 6L, 8L));
            }
        }
    }

    @Test
    void aColumnsTypeBesideASchemaIsRefused() {
        Schema schema = schema(field("n", INT64));
        for (FileSource source : List.of(
                JsonFiles.lines(folder, "{'n':1}").columnType("n", STRING),
                CsvSource.of(put(folder.resolve("a.csv"), "n\n1\n")).columnType("n", STRING))) {
            assertThatThrownBy(() -> source.schema(schema).schema().block())
                    .hasMessageContaining("cannot also have columnType()");
        }
    }

    @Test
    void linesWithoutKeysAreRowsWithoutColumns() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(rowCounts(rig, JsonFiles.lines(folder))).containsExactly(0);
            assertThat(sum(rowCounts(rig, JsonFiles.lines(folder, "{}", "{}")))).isEqualTo(2);
        }
    }

    @Test
    void aCancelEndsTheInference() {
        for (int i = 0; i < 300; i++) {
            put(folder.resolve(i + ".csv"), "n\n1\n");
        }
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(readsDespiteACancel(source -> source.read(rig.gpu))).isBetween(1, 299);
            assertThat(readsDespiteACancel(FileSource::schema)).isBetween(1, 299);
        }
    }

    /** Cancels at the first read, and counts the reads until they have ceased. */
    private int readsDespiteACancel(Function<FileSource, Publisher<?>> use) {
        CsvSource plain = CsvSource.of(folder).inferFromAllRows();
        Storage local = plain.spec.storages().apply(folder.toString());
        CompletableFuture<Disposable> subscription = new CompletableFuture<>();
        AtomicInteger reads = new AtomicInteger();
        Storage counting = (Storage) Proxy.newProxyInstance(
                Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, (unused, method, arguments) -> {
                    if (method.getName().equals("read")) {
                        subscription.get(10, TimeUnit.SECONDS).dispose();
                        reads.incrementAndGet();
                    }
                    return method.invoke(local, arguments);
                });
        subscription.complete(Flux.from(use.apply(plain.with(plain.spec.withStorages(unused -> counting))))
                .subscribe());
        Rig.await("a read", () -> reads.get() > 0);
        Rig.await(
                "the end of the inference",
                () -> Thread.getAllStackTraces().values().stream()
                        .flatMap(Arrays::stream)
                        .noneMatch(frame -> frame.getClassName().equals(TextSample.class.getName())));
        return reads.get();
    }
}
