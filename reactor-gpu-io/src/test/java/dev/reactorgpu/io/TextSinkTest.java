package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.DATE;
import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.MICROS;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** How the sinks of CSV and JSON lines spell values, and who reads them back. */
class TextSinkTest {
    private static final Schema SCALARS = schema(
            field("a;\"b\"", STRING),
            field("flag", ArrowTypes.BOOL),
            field("small", new ArrowType.Int(8, false)),
            field("large", new ArrowType.Int(64, false)),
            field("n", INT64),
            field("single", FLOAT32),
            field("x", FLOAT64),
            field("money", Types.decimal(15, 2)),
            field("day", DATE),
            field("clock", new ArrowType.Time(TimeUnit.MICROSECOND, 64)),
            field("local", MICROS),
            field("instant", new ArrowType.Timestamp(TimeUnit.MICROSECOND, "Europe/Berlin")),
            field("exact", Types.decimal(38, 10)));

    private static final String SQL_TYPES =
            "{'a;\"b\"': 'VARCHAR', flag: 'BOOLEAN', small: 'UTINYINT', large: 'UBIGINT',"
                    + " n: 'BIGINT', single: 'FLOAT', x: 'DOUBLE', money: 'DECIMAL(15,2)', day: 'DATE',"
                    + " clock: 'TIME', local: 'TIMESTAMP', instant: 'TIMESTAMPTZ'";

    @TempDir
    Path folder;

    private static List<List<Object>> scalars() {
        List<List<Object>> rows = new ArrayList<>(new RandomTables(1).rows(SCALARS, 400));
        List<String> texts = List.of("a\r\nb", "a\nb", " padded ", "=1+1", "a,b\tc", "\\N", "null", "😀\u0001", "\"");
        List<Double> floats = List.of(Double.MIN_VALUE, Double.MAX_VALUE, 1e22, Double.POSITIVE_INFINITY, 1e-7);
        for (int i = 0; i < texts.size(); i++) {
            List<Object> row = new ArrayList<>(rows.get(i));
            row.set(0, texts.get(i));
            row.set(4, Long.MIN_VALUE + i);
            row.set(6, floats.get(i % floats.size()));
            rows.set(i, row);
        }
        rows.set(20, Collections.nCopies(SCALARS.getFields().size(), null));
        return rows;
    }

    private static String text(FileSink<?> sink, Flux<GpuTable> tables) throws IOException {
        WriteResult result = sink.mode(WriteMode.OVERWRITE).write(tables).block();
        return Files.readString(Path.of(result.files().get(0).path()));
    }

    /** The limit on a file makes small blocks, so a compressed file has several streams. */
    @OnBothBackends
    void ourSourcesAndDuckDbReadEveryScalarBack(BackendKind backend) throws SQLException {
        List<List<Object>> rows = scalars();
        try (Rig rig = Rig.open(backend);
                DuckDb duckDb = new DuckDb()) {
            for (String codec : List.of("NONE", "GZIP", "ZSTD")) {
                for (boolean csv : List.of(true, false)) {
                    Path root = folder.resolve(codec + "-" + csv);
                    FileSink<?> sink = csv ? CsvSink.to(root).escapeFormulas(false) : JsonSink.to(root);
                    (codec.equals("GZIP") ? sink.withGzip() : sink.compression(Compression.valueOf(codec)))
                            .maxFileSize(60_000)
                            .write(rig.tables(SCALARS, rows, 150))
                            .block();

                    FileSource source = csv ? CsvSource.of(root) : JsonSource.of(root);
                    assertThat(rig.rows(source.schema(SCALARS).read(rig.gpu))).isEqualTo(rows);

                    String read = csv
                            ? "read_csv('%s/part-*', header = true, allow_quoted_nulls = false, columns = %s)"
                            : "read_json('%s/part-*', format = 'newline_delimited', columns = %s)";
                    // DuckDB reads a JSON number through a float64, which cannot hold the last column.
                    int columns = SCALARS.getFields().size() - (csv ? 0 : 1);
                    duckDb.run(
                            "COPY (FROM " + read.formatted(root, SQL_TYPES + (csv ? ", exact: 'DECIMAL(38,10)'}" : "}"))
                                    + ") TO '" + root + ".parquet'");
                    assertThat(duckDb.read(
                                    root + ".parquet",
                                    new Schema(SCALARS.getFields().subList(0, columns))))
                            .isEqualTo(rows.stream()
                                    .map(row -> row.subList(0, columns))
                                    .toList());
                }
            }
        }
    }

    @OnBothBackends
    void nestedValuesAreJsonAndBinaryIsHexOrBase64(BackendKind backend) throws IOException {
        Schema schema = schema(
                Types.struct("s", true, List.of(listOf("l", FLOAT64), field("t", STRING))),
                Types.map("m", true, field("key", INT32), field("value", STRING)),
                field("b", ArrowTypes.BINARY),
                field("d", new ArrowType.Duration(TimeUnit.MILLISECOND)),
                field("nothing", ArrowType.Null.INSTANCE));
        List<List<Object>> rows = List.of(
                row(row(row(1.5, Double.NaN, null), "\"é\"\n"), row(row(7L, "")), "fb00", -1500L, null),
                row(null, row(), "", null, null));
        try (Rig rig = Rig.open(backend)) {
            assertThat(text(JsonSink.to(folder), rig.tables(schema, rows, 1))).isEqualTo("""
                    {"s":{"l":[1.5,"NaN",null],"t":"\\"é\\"\\n"},"m":{"7":""},"b":"+wA=","d":"PT-1.5S","nothing":null}
                    {"s":null,"m":{},"b":"","d":null,"nothing":null}
                    """);
            assertThat(text(CsvSink.to(folder), rig.tables(schema, rows, 1)).split("\r\n"))
                    .containsExactly(
                            "s,m,b,d,nothing",
                            "\"{\"\"l\"\":[1.5,\"\"NaN\"\",null],\"\"t\"\":\"\"\\\"\"é\\\"\"\\n\"\"}\",\"{\"\"7\"\":\"\"\"\"}\",fb00,PT-1.5S,",
                            ",{},\"\",,");
        }
    }

    @Test
    void textThatLooksLikeAFormulaStaysTextAndNumbersAreLeftAlone() throws IOException {
        Schema schema = schema(field("@h", STRING), field("n", INT64));
        List<List<Object>> rows = Stream.of("=A1", "  +1", "-x|y", "\tx", " \tx", "a=b", " ")
                .map(text -> row(text, -1L))
                .toList();
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CsvSink sink = CsvSink.to(folder).delimiter('|');
            assertThat(text(sink, rig.tables(schema, rows, 9)).split("\r\n"))
                    .containsExactly(
                            "'@h|n",
                            "'=A1|-1",
                            "'  +1|-1",
                            "\"'-x|y\"|-1",
                            "\"'\tx\"|-1",
                            "\" \tx\"|-1",
                            "a=b|-1",
                            " |-1");
            assertThat(sink.mode(WriteMode.APPEND)
                            .write(rig.tables(schema, rows, 9))
                            .block()
                            .rowCount())
                    .isEqualTo(7);
            assertThat(text(sink.escapeFormulas(false), rig.tables(schema, rows, 9)))
                    .startsWith("@h|n\r\n=A1|-1\r\n");
        }
    }

    @OnBothBackends
    void aSingleColumnKeepsItsNulls(BackendKind backend) {
        List<List<Object>> rows = List.of(row((Object) null), row("a"), row(""), row((Object) null));
        try (Rig rig = Rig.open(backend)) {
            CsvSink.to(folder)
                    .write(rig.tables(schema(field("s", STRING)), rows, 9))
                    .block();
            assertThat(rig.rows(CsvSource.of(folder).read(rig.gpu))).isEqualTo(rows);
        }
    }

    @Test
    void timesAreSpelledAsJavaSpellsThem() throws IOException {
        Schema schema = schema(
                field("day", DATE),
                field("clock", new ArrowType.Time(TimeUnit.NANOSECOND, 64)),
                field("local", MICROS),
                field("instant", new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC")));
        Random random = new Random(3);
        List<List<Object>> rows = Stream.generate(() -> {
                    long unit = (long) Math.pow(10, random.nextInt(12));
                    long count = (random.nextLong() >> random.nextInt(12)) / unit * unit;
                    return row(count % 4_000_000, Math.floorMod(count, 86_400_000_000_000L), count, count);
                })
                .limit(500)
                .toList();
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<GpuTable> tables = rig.tables(schema, rows, 500);
            assertThat(text(CsvSink.to(folder), tables).lines().skip(1))
                    .isEqualTo(tables.as(GpuFlux.rows())
                            .map(row -> row.get(0) + ","
                                    + DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) row.get(1)) + ","
                                    + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) row.get(2)) + ","
                                    + row.get(3))
                            .collectList()
                            .block());

            Schema spark = schema(UtcTimestamps.marked(field("t", MICROS), true));
            assertThat(text(CsvSink.to(folder), rig.tables(spark, List.of(row(0L)), 1)))
                    .isEqualTo("t\r\n1970-01-01T00:00:00Z\r\n");
        }
    }

    @Test
    void aValueThatTextCannotHoldIsAnErrorThatNamesItsColumn() {
        try (Rig rig = Rig.open(BackendKind.CPU);
                VectorSchemaRoot root = VectorSchemaRoot.create(schema(field("s", STRING)), rig.allocator)) {
            ((VarCharVector) root.getVector(0)).setSafe(0, new byte[] {'a', (byte) 0xE9});
            root.setRowCount(1);
            assertThatThrownBy(() -> text(JsonSink.to(folder), Flux.just(rig.gpu.fromArrow(root))))
                    .hasMessage("A value of column \"s\" cannot be written as text. Its text is not valid UTF-8.");

            Schema seconds = schema(field("t", new ArrowType.Timestamp(TimeUnit.SECOND, null)));
            assertThatThrownBy(() -> text(CsvSink.to(folder), rig.tables(seconds, List.of(row(Long.MAX_VALUE)), 1)))
                    .hasMessageContaining("column \"t\" cannot be written");
        }
    }
}
