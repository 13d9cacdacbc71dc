package dev.reactorgpu.io;

import static dev.reactorgpu.io.JsonFiles.file;
import static dev.reactorgpu.io.JsonFiles.inPieces;
import static dev.reactorgpu.io.JsonFiles.lines;
import static dev.reactorgpu.io.JsonFiles.types;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonSourceTest {
    @TempDir
    Path folder;

    private static List<List<Object>> read(Rig rig, JsonSource source) {
        return rig.rows(source.read(rig.gpu));
    }

    private static void assertRefused(Rig rig, JsonSource source, String... parts) {
        assertThatThrownBy(() -> read(rig, source))
                .isInstanceOf(DatasetException.class)
                .hasMessageContaining(source.toString())
                .hasMessageContainingAll(parts);
    }

    private static String members(int count) {
        return IntStream.range(0, count).mapToObj(i -> "'k" + i + "':" + i).collect(Collectors.joining(",", "{", "}"));
    }

    @OnBothBackends
    void filesAsPeopleSaveThemGiveTheSameRows(BackendKind kind) throws IOException {
        String clean = "{\"id\":1,\"né😀\":\"a/é😀\"}\n{\"id\":2}\n";
        String untidy = "\uFEFF\r\n { \"id\" : 1 ,\t\"n\\u00e9\\ud83d\\ude00\": \"a\\/\\u00E9\\uD83D\\uDE00\" } \r\n"
                + "\r\n \t\n{\"né😀\":null,\"id\":2}";
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write(untidy.getBytes(UTF_8));
        }
        try (Rig rig = Rig.open(kind)) {
            for (JsonSource source : List.of(
                    file(folder, ".jsonl", clean.getBytes(UTF_8)),
                    file(folder, ".json", untidy.getBytes(UTF_8)),
                    file(folder, ".ndjson.gz", gzip.toByteArray()),
                    file(folder, ".json.zst", Zstd.compress(clean.getBytes(UTF_8))),
                    file(folder, ".json", clean.getBytes(UTF_16)).charset(UTF_16))) {
                assertThat(types(source)).isEqualTo("id:int64 né😀:string");
                assertThat(read(rig, source)).containsExactly(row(1L, "a/é😀"), row(2L, null));
                assertThat(read(rig, inPieces(source, 3))).containsExactly(row(1L, "a/é😀"), row(2L, null));
            }
            assertThat(rig.gpu.stats().decodedColumns().keySet()).isSubsetOf("kernels");
        }
    }

    @OnBothBackends
    void inferenceLosesNothing(BackendKind kind) {
        JsonSource source = lines(
                folder,
                "{'id':9007199254740993,'beside':9007199254740993,'huge':18446744073709551616,'f':1,'zip':'01001','mixed':1.50}",
                "{'id':-1,'beside':0.5,'f':0.30000000000000004,'zip':'12','mixed':'a'}",
                "{'f':'NaN','mixed':{'k': ['\\n']}}",
                "{'f':-Infinity,'mixed':true}");
        assertThat(types(source))
                .isEqualTo("id:int64 beside:decimal(38,1) huge:decimal(38,0) f:float64 zip:string mixed:string");
        try (Rig rig = Rig.open(kind)) {
            assertThat(read(rig, source))
                    .containsExactly(
                            row(
                                    9007199254740993L,
                                    new BigDecimal("9007199254740993.0"),
                                    new BigDecimal("18446744073709551616"),
                                    1.0,
                                    "01001",
                                    "1.50"),
                            row(-1L, new BigDecimal("0.5"), null, 0.30000000000000004, "12", "a"),
                            row(null, null, null, Double.NaN, null, "{\"k\": [\"\\n\"]}"),
                            row(null, null, null, Double.NEGATIVE_INFINITY, null, "true"));
        }
    }

    @Test
    void eachSortOfValueHasItsType() {
        Map.ofEntries(
                        Map.entry("true|null", "bool"),
                        Map.entry("null", "string"),
                        Map.entry("'true'", "string"),
                        Map.entry("1e400", "string"),
                        Map.entry("0.12345678901234567891", "decimal(38,20)"),
                        Map.entry("'2024-02-29'", "date"),
                        Map.entry("'2023-02-29'", "string"),
                        Map.entry("'03/04/2024'", "string"),
                        Map.entry("'10:30:00'", "time(us)"),
                        Map.entry("'2024-02-29'|'2024-02-29 10:30:00'", "timestamp(us)"),
                        Map.entry("'2024-02-29T10:30:00.123456789Z'", "timestamp(ns,UTC)"),
                        Map.entry("'2024-02-29T10:30:00.123456789'|'9999-12-31'", "string"),
                        Map.entry("'2024-02-29T10:30:00+01:00'|'2024-02-29T10:30:00'", "string"),
                        Map.entry("[]", "list<string>"),
                        Map.entry("{}", "string"),
                        Map.entry("[1]|{'a':1}", "string"),
                        Map.entry("[{'a':1},null]|[{'b':[[0.5]]}]", "list<struct<a:int64,b:list<list<float64>>>>"),
                        Map.entry(members(201), "map<string,int64>"))
                .forEach((values, type) -> assertThat(
                                types(lines(folder, "{'v':" + values.replace("|", "}\n{'v':") + "}")))
                        .as(values)
                        .isEqualTo("v:" + type));
    }

    @OnBothBackends
    void whatTheSampleDidNotSeeIsNeverDropped(BackendKind kind) throws IOException {
        // Only some files of a large dataset are sampled, and its second is not among them.
        for (int i = 0; i < 70; i++) {
            Files.writeString(folder.resolve("%02d.jsonl".formatted(i)), "{\"n\":1,\"f\":0.5,\"s\":{\"a\":1}}\n");
        }
        Files.createFile(folder.resolve("70.jsonl.gz")); // With a compressed file, the dataset does not count as small.
        JsonSource source = JsonSource.of(folder);
        Path late = folder.resolve("01.jsonl");
        try (Rig rig = Rig.open(kind)) {
            for (String[] fault : new String[][] {
                {"{'n':1.5}", "\"n\": 1.5 is not a number that int64 holds"},
                {"{'n':'1'}", "\"n\": the string \"1\" is not"},
                {"{'f':9007199254740993}", "\"f\": 9007199254740993 is not"},
                {"{'f':9007199254740993.0}", "\"f\": 9007199254740993.0 is not"},
                {"{'s':[1]}", "\"s\": [1] is not an object"},
                {"{'s':{'b':1}}", "\"s.b\": this key is not in"},
                {"{'late':7}", "\"late\": this key is not in"}
            }) {
                Files.writeString(late, "{}\n\n" + fault[0].replace('\'', '"'));
                assertRefused(rig, source, "01.jsonl, line 3, column " + fault[1], "inferFromAllRows()");
                assertRefused(rig, source, fault[1].contains("s.b") ? "schema()" : "columnType()");
            }
            assertRefused(rig, source.select("n"), "column \"late\"");
            for (JsonSource settled : List.of(source.inferFromAllRows(), source.columnType("late", INT32))) {
                assertThat(read(rig, settled)).hasSize(71).element(2).isEqualTo(row(null, null, null, 7L));
            }
        }
    }

    @OnBothBackends
    void aDeclaredSchemaChoosesAndConverts(BackendKind kind) {
        Schema schema = schema(
                Field.notNullable("id", INT32),
                field("text", STRING),
                Types.map("m", true, field("k", INT32), field("v", STRING)));
        try (Rig rig = Rig.open(kind)) {
            JsonSource source = lines(folder, "{'id':'007','other':[{}],'text':[1, 2],'m':{'3':'x'}}", "{'id':2.0}");
            assertThat(read(rig, source.schema(schema)))
                    .containsExactly(row(7L, "[1, 2]", row(row(3L, "x"))), row(2L, null, null));
            Map.of(
                            "{'id':2147483648}", "\"id\": 2147483648 is not a number that int32 holds.",
                            "{'id':null}", "\"id\": it is null",
                            "{}", "\"id\": the key is missing",
                            "{'id':1,'m':{'x':''}}", "\"m.x\": the string \"x\" is not a number",
                            "{'id':1,'m':{'1':'','1':''}}", "\"m.1\": the key appears twice")
                    .forEach((line, message) -> assertRefused(
                            rig, lines(folder, "{'id':1}", line).schema(schema), "line 2, column " + message));
            assertThatThrownBy(() -> read(rig, source.columnType("id", ArrowType.Binary.INSTANCE)))
                    .hasMessageContaining("Column \"id\" has type binary");
        }
    }

    @OnBothBackends
    void badLinesAreNamedWithTheirCause(BackendKind kind) {
        Schema schema = schema(field("a", STRING));
        try (Rig rig = Rig.open(kind)) {
            Map.ofEntries(
                            Map.entry("{'a':1,'\\u0061':null}", "column \"a\": the key appears twice"),
                            Map.entry("{'a':'\\ud83dx'}", "column \"a\": the escape \\ud83d is half"),
                            Map.entry("{'a':'\\x'}", "column \"a\": it is not valid JSON"),
                            Map.entry("{'b':[0,{'c':01}]}", "column \"b[1].c\": it is not valid JSON"),
                            Map.entry("{'a':'\t'}", "not valid JSON"),
                            Map.entry("{'a':1,}", "not valid JSON"),
                            Map.entry("{'a':'cut", "cut off"),
                            Map.entry("{\n  'a': 1\n}", "pretty-printed"),
                            Map.entry("{'a':1},", "more follows the object"),
                            Map.entry("[{'a':1}]", "JSON array"),
                            Map.entry("null", "must be a JSON object"),
                            Map.entry("{'a':" + "[".repeat(32) + "]".repeat(32) + "}", "limit of 32 levels"),
                            Map.entry("{'b':" + "[".repeat(100_000), "limit of 32 levels"))
                    .forEach((line, message) -> {
                        JsonSource source = lines(folder, "{'a':'x'}", "", line, "{'a':'y'}");
                        assertRefused(rig, source, "line 3", message);
                        assertRefused(rig, inPieces(source.schema(schema), 12), "line 3", message);
                    });
            JsonSource latin = file(folder, ".jsonl", "{}\n{\"a\":\"é\"}".getBytes(ISO_8859_1));
            assertRefused(rig, latin.schema(schema), "line 2, column \"a\": byte 7", "charset()");
            assertThat(read(rig, latin.charset(ISO_8859_1))).containsExactly(row((Object) null), row("é"));
        }
    }

    @OnBothBackends
    void theLimitsAreExact(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Object deepest = 1L;
            for (int level = 0; level < 32; level++) {
                deepest = row(deepest);
            }
            assertThat(read(rig, lines(folder, "{'a':" + "[".repeat(31) + "1" + "]".repeat(31) + "}")))
                    .isEqualTo(List.of(deepest));
            String longest = "{'a':1,'b':'" + "x".repeat((16 << 20) - 14) + "'}";
            Schema schema = schema(field("a", INT64));
            assertThat(read(rig, lines(folder, "{}", longest, "{}").schema(schema)))
                    .hasSize(3);
            assertRefused(rig, lines(folder, "{}", longest + " ", "{}").schema(schema), "line 2", "16 MiB");
            assertRefused(rig, lines(folder, "[" + longest + "," + longest + "]"), "line 1", "JSON array");
            assertThatThrownBy(() -> types(lines(folder, members(10_001)))).hasMessageContaining("limit of 10000");
        }
    }

    @OnBothBackends
    void aMapThatTheDeviceRefusesIsReadOnTheHost(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            List<List<Object>> entries = IntStream.range(0, 1025)
                    .mapToObj(i -> row("k" + i, (long) i))
                    .toList();
            assertThat(read(rig, lines(folder, "{'m':" + members(1025) + "}"))).containsExactly(row(entries));
            assertThat(rig.gpu.stats().decodedColumns())
                    .isEqualTo(kind == BackendKind.GPU ? Map.of("host: irregular JSON", 1L) : Map.of());
        }
    }

    @OnBothBackends
    void aFolderHasTheKeysOfAllItsFilesAndPartitions(BackendKind kind) throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("day=1")).resolve("a.json"), "{\"x\":1}");
        Files.writeString(Files.createDirectory(folder.resolve("day=2")).resolve("b.jsonl"), "{\"y\":true,\"x\":0.5}");
        Files.writeString(folder.resolve("day=2/empty.jsonl"), "");
        Files.writeString(folder.resolve("README.md"), "Clicks");
        try (Rig rig = Rig.open(kind)) {
            assertThat(read(rig, JsonSource.of(folder))).containsExactly(row(1.0, null, 1L), row(0.5, true, 2L));
            assertThat(read(rig, JsonSource.of(folder).select("day"))).containsExactly(row(1L), row(2L));
        }
    }
}
