package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Folders and large files of CSV, which stand for all that a {@link SequentialSource} reads. */
class CsvDatasetTest {
    @TempDir
    Path folder;

    private Path put(String name, String text) {
        return CsvFiles.put(folder.resolve(name), text);
    }

    private static List<List<Object>> read(Rig rig, CsvSource source) {
        return rig.rows(source.read(rig.gpu));
    }

    @OnBothBackends
    void filesDifferInDialectAndOrderAndGetTheKeysOfTheirFolders(BackendKind kind) {
        put("k=1/a.csv", "n,s\n1,x\n");
        put("k=1/b.csv.gz", "S;N\ny;2\n");
        put("k=2/c.tsv.zst", "n\ts\n3.5\tz\n");
        put("k=2/empty.csv", "");
        put("k=2/header.txt", "n,s");
        put("README.txt", "These are numbers.");
        put("_SUCCESS", "");
        try (Rig rig = Rig.open(kind)) {
            CsvSource source = CsvSource.of(folder);
            assertThat(read(rig, source)).containsExactly(row(1.0, "x", 1L), row(2.0, "y", 1L), row(3.5, "z", 2L));
            assertThat(rig.gpu.stats().bytesRead()).isEqualTo(source.byteSize().block());
            assertThat(rig.gpu.stats().rowsRead()).isEqualTo(3);
            assertThat(read(rig, source.partitionType("k", STRING).select("k", "s")))
                    .containsExactly(row("1", "x"), row("1", "y"), row("2", "z"));
            assertThat(read(rig, source.select("k"))).containsExactly(row(1L), row(1L), row(2L));
            assertThat(read(
                            rig,
                            CsvSource.of(folder + "/*/?.csv*").schema(schema(field("k", INT32), field("n", INT64)))))
                    .containsExactly(row(1L, 1L), row(1L, 2L));
            assertThatThrownBy(() -> read(rig, source.select("m"))).hasMessageContaining("\"m\"");
        }
    }

    @OnBothBackends
    void filesWithOtherColumnsNeedAUnion(BackendKind kind) {
        put("a.csv", "n,s\n1,x\n");
        put("b.csv", "n,t\n2,y\n");
        put("c.csv", "n,s,t\n3,z,z\n");
        try (Rig rig = Rig.open(kind)) {
            assertThatThrownBy(() -> read(rig, CsvSource.of(folder + "/[ab].csv")))
                    .hasMessageContainingAll("\"s\"", "a.csv but not in", "b.csv", "unionSchemas()");
            assertThatThrownBy(() -> read(rig, CsvSource.of(folder + "/[ac].csv")))
                    .hasMessageContainingAll("\"t\"", "c.csv but not in", "a.csv");
            assertThat(read(rig, CsvSource.of(folder).unionSchemas()))
                    .containsExactly(row(1L, "x", null), row(2L, null, "y"), row(3L, "z", "z"));
            put("d.jsonl", "{\"n\":4}\n");
            assertThatThrownBy(() -> read(rig, CsvSource.of(folder).unionSchemas()))
                    .hasMessageContaining("d.jsonl lies among CSV files");
        }
    }

    @OnBothBackends
    void aFileThatASinkNamedKeepsItsRowsOfNulls(BackendKind kind) {
        String name = "part-20240304T100000000-0123456789abcdef-0";
        try (Rig rig = Rig.open(kind)) {
            assertThat(read(rig, CsvSource.of(put(name + ".csv", "s,2024\r\n,\r\nx,1\r\n"))))
                    .containsExactly(row(null, null), row("x", 1L));
            assertThat(read(rig, CsvSource.of(put(name + ".tsv", "s\r\na,b\r\nc,d\r\n"))))
                    .containsExactly(row("a,b"), row("c,d"));
        }
    }

    @OnBothBackends
    void aSourceWithoutRowsGivesOneEmptyTable(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThatThrownBy(() -> read(rig, CsvSource.of(put("a.csv", "\n"))))
                    .hasMessageContaining("it is empty");
            assertThat(CsvSource.of(put("a.csv", "n,s\n\n,\n"))
                            .read(rig.gpu)
                            .as(GpuFlux.use(tables -> tables.map(GpuTable::rowCount)))
                            .collectList()
                            .block())
                    .containsExactly(0);
        }
    }

    @OnBothBackends
    void filesLargerThanTheBudgetsStreamInOrder(BackendKind kind) {
        put("a.csv", CsvFiles.numbers(0, 60_000));
        put("b.csv.gz", CsvFiles.numbers(60_000, 60_000));
        put("c.csv.zst", CsvFiles.numbers(120_000, 60_000));
        CsvSource source = CsvSource.of(folder).select("n");
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(1 << 20))) {
            assertThat(Numbers.read(rig, source.read(rig.gpu))).isEqualTo(Numbers.upTo(180_000));
            long[] unordered = Numbers.read(rig, source.unordered().read(rig.gpu));
            Arrays.sort(unordered);
            assertThat(unordered).isEqualTo(Numbers.upTo(180_000));
            assertThat(rig.gpu.stats().peakHostBytes()).isLessThan(3 << 20);
        }
    }

    @OnBothBackends
    void aValuePastTheSampleIsNeverChanged(BackendKind kind) {
        for (int i = 0; i < 40; i++) {
            put("f" + (10 + i) + ".csv", "n,x\n" + (i == 4 ? "007,9007199254740993" : "1,0.5") + "\n");
        }
        CsvSource source = CsvSource.of(folder);
        try (Rig rig = Rig.open(kind)) {
            List<List<Object>> all = read(rig, source);
            assertThat(all).contains(row("007", new BigDecimal("9007199254740993.0")));
            // The size of compressed text is not known, so the dataset no longer counts as small.
            put("g.csv.gz", "n,x\n");
            assertThatThrownBy(() -> read(rig, source))
                    .hasMessageContainingAll("f14.csv, line 2, column \"n\"", "\"007\"", "inferFromAllRows()");
            assertThatThrownBy(() -> read(rig, source.select("x"))).hasMessageContaining("\"9007199254740993\"");
            assertThat(read(rig, source.inferFromAllRows())).isEqualTo(all);
        }
    }

    @OnBothBackends
    void theFirstFaultIsReportedAfterTheRowsBeforeIt(BackendKind kind) {
        String text = CsvFiles.numbers(0, 500).replaceAll("\n([3-4]\\d\\d),", "\nx$1,");
        CsvSource source =
                CsvFiles.inPiecesOf(64, CsvSource.of(put("a.csv.gz", text)).columnType("n", INT64));
        try (Rig rig = Rig.open(kind)) {
            assertThatThrownBy(() -> read(rig, source)).hasMessageContaining("line 602, column \"n\": \"x300\"");
            assertThat(rig.rows(source.read(rig.gpu).take(3, false))).startsWith(row(0L, "row\n0"));
        }
    }

    @OnBothBackends
    void aCancelLeavesNothing(BackendKind kind) {
        put("a.csv.zst", CsvFiles.numbers(0, 2000));
        put("b.csv", CsvFiles.numbers(0, 2000));
        CsvSource source = CsvFiles.inPiecesOf(256, CsvSource.of(folder));
        try (Rig rig = Rig.open(kind)) {
            for (int tables : new int[] {1, 2, 7, 40, 150}) {
                assertThat(rig.rows(source.read(rig.gpu).take(tables, false))).hasSizeGreaterThan(tables);
                rig.assertNothingIsHeld();
                assertThat(Internals.engine(rig.gpu).readBudget().used()).isZero();
            }
        }
    }

    @OnBothBackends
    void aRecordPastTheLimitIsRefused(BackendKind kind) {
        String text = "n,s\n1,x\n2,y\n3,\"" + "x".repeat((16 << 20) + 1);
        try (Rig rig = Rig.open(kind)) {
            for (String end : List.of("\"\n4,z\n", "x".repeat(17 << 20))) {
                assertThatThrownBy(() -> read(rig, CsvSource.of(put("a.csv", text + end))))
                        .hasMessageContainingAll("a.csv, line 4", "16 MiB");
            }
        }
    }

    @Test
    void aCutOffArchiveIsAnError() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (String name : List.of("a.csv.gz", "a.csv.zst")) {
                Path file = put(name, "a\nb\n");
                byte[] stored = Files.readAllBytes(file);
                for (int size = 1; size < stored.length; size++) {
                    // In the middle, the first of the two members ends.
                    if (2 * size != stored.length) {
                        Files.write(file, Arrays.copyOf(stored, size));
                        assertThatThrownBy(() -> read(rig, CsvSource.of(file)), "%d bytes", size)
                                .hasMessageContainingAll(name, "damaged");
                    }
                }
            }
        }
    }

    @Test
    void objectsAreReadInRanges() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU);
                StrictS3 server = new StrictS3()) {
            server.objects.put("data/a.csv", CsvFiles.numbers(0, 3000).getBytes(UTF_8));
            server.objects.put("data/b.csv.gz", Files.readAllBytes(put("b.csv.gz", CsvFiles.numbers(3000, 10))));
            CsvSource source =
                    CsvSource.of("s3://bucket/data").s3(server.options()).select("n");
            assertThat(Numbers.read(rig, CsvFiles.inPiecesOf(10_000, source).read(rig.gpu)))
                    .isEqualTo(Numbers.upTo(3010));
        }
    }
}
