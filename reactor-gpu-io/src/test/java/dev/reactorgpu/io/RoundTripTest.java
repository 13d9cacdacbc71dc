package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoundTripTest {
    /** DuckDB reads the widest decimals as doubles, and cuts zoned nanoseconds. */
    private static final List<ArrowType> FOR_DUCKDB = RandomTables.SCALARS.stream()
            .filter(type -> !(type instanceof ArrowType.Decimal decimal && decimal.getPrecision() > 38))
            .filter(type -> !type.toString().contains("NANOSECOND"))
            .toList();

    @TempDir
    Path folder;

    @OnBothBackends
    void randomNestedTablesComeBackWholeThroughThreeReaders(BackendKind kind) throws Exception {
        try (Rig rig = Rig.open(kind);
                DuckDb duckDb = new DuckDb()) {
            for (int seed = 0; seed < 80; seed++) {
                boolean forDuckDb = seed % 2 == 0;
                RandomTables random = new RandomTables(seed, forDuckDb ? FOR_DUCKDB : RandomTables.SCALARS);
                Schema schema = random.schema();
                List<List<Object>> rows = random.rows(schema, new int[] {0, 1, 40, 300, 1500}[seed % 5]);
                ParquetSink first = ParquetSink.to(folder.resolve("a" + seed))
                        .compression(List.of(Compression.values()).get(seed / 2 % 4));
                first.maxFileRows(1000)
                        .write(rig.tables(schema, rows, 7 + seed))
                        .block();

                ParquetSource source = ParquetSource.of(folder.resolve("a" + seed));
                String what = "seed " + seed + " " + schema;
                assertThat(source.schema().block()).as(what).isEqualTo(schema);
                assertThat(rig.rows(source.read(rig.gpu))).as(what).isEqualTo(rows);

                String copy = ParquetSink.to(folder.resolve("b" + seed))
                        .write(source.read(rig.gpu))
                        .block()
                        .files()
                        .get(0)
                        .path();
                assertThat(ParquetJava.read(copy, schema)).as(what).isEqualTo(rows);
                new PageIndexes(copy).check();
                if (forDuckDb) {
                    assertThat(duckDb.read(copy, schema)).as(what).isEqualTo(rows);
                }
            }
        }
    }

    /** On the GPU, this many rows go through cuDF's encoder. */
    @OnBothBackends
    void largeFlatTablesKeepValuesStatisticsAndTheCodec(BackendKind kind) throws Exception {
        Schema schema = new Schema(IntStream.range(0, RandomTables.SCALARS.size())
                .mapToObj(i ->
                        new Field("c" + i, new FieldType(i % 3 != 1, RandomTables.SCALARS.get(i), null), List.of()))
                .toList());
        List<List<Object>> rows = new RandomTables(5).rows(schema, 12_000);
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(8L << 30))) {
            for (Compression codec : List.of(Compression.NONE, Compression.SNAPPY, Compression.ZSTD)) {
                Path out = folder.resolve(codec.name());
                String file = ParquetSink.to(out)
                        .compression(codec)
                        .write(rig.tables(schema, rows, 5000))
                        .block()
                        .files()
                        .get(0)
                        .path();
                assertThat(ParquetJava.read(file, schema)).isEqualTo(rows);
                assertThat(rig.rows(ParquetSource.of(out).read(rig.gpu))).isEqualTo(rows);
                new PageIndexes(file).check();
                List<ColumnChunkMetaData> chunks =
                        ParquetJava.footer(file).getBlocks().get(0).getColumns();
                assertThat(chunks)
                        .extracting(chunk -> chunk.getCodec().name())
                        .containsOnly(codec == Compression.NONE ? "UNCOMPRESSED" : codec.name());
                for (int i = 0; i < chunks.size(); i++) {
                    int column = i;
                    checkStatistics(
                            chunks.get(i),
                            schema.getFields().get(i),
                            rows.stream().map(row -> row.get(column)).toList());
                }
            }
        }
    }

    @OnBothBackends
    void floatsWithoutNanGetLimitsWithSignedZeroes(BackendKind kind) throws IOException {
        Schema schema = schema(field("below", FLOAT32), field("above", FLOAT64));
        List<List<Object>> rows = IntStream.range(0, 100_000)
                .mapToObj(i -> row(i % 3 == 0 ? null : -(i % 50 / 2f), i % 9 / 4.0))
                .toList();
        try (Rig rig = Rig.open(kind)) {
            String file = ParquetSink.to(folder)
                    .write(rig.tables(schema, rows, 100_000))
                    .block()
                    .files()
                    .get(0)
                    .path();
            assertThat(Datasets.footer(file).row_groups.get(0).columns)
                    .flatExtracting(chunk -> List.of(
                            chunk.meta_data.statistics.getMin_value(), chunk.meta_data.statistics.getMax_value()))
                    .<Number>extracting(limit -> limit.length == 4
                            ? (Number) littleEndian(limit).getFloat()
                            : (Number) littleEndian(limit).getDouble())
                    .containsExactly(-24.5f, 0f, -0.0, 2.0);
            assertThat(ParquetJava.read(file, schema)).isEqualTo(rows);
        }
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void checkStatistics(ColumnChunkMetaData chunk, Field field, List<Object> values) {
        org.apache.parquet.column.statistics.Statistics<?> statistics = chunk.getStatistics();
        assertThat(statistics.getNumNulls())
                .as(field.toString())
                .isEqualTo(values.stream().filter(Objects::isNull).count());
        List<Object> present = values.stream().filter(Objects::nonNull).toList();
        if (field.getType() instanceof ArrowType.FloatingPoint || present.isEmpty()) {
            assertThat(statistics.hasNonNullValue())
                    .as("limits despite NaN in " + field)
                    .isFalse();
        } else if (present.get(0) instanceof Long || present.get(0) instanceof BigDecimal) {
            boolean unsigned = field.getType() instanceof ArrowType.Int integer && !integer.getIsSigned();
            BigInteger mask =
                    BigInteger.ONE.shiftLeft(8 * Layout.of(field).width()).subtract(BigInteger.ONE);
            Function<Object, BigInteger> number = value -> {
                BigInteger exact = value instanceof BigDecimal decimal
                        ? decimal.unscaledValue()
                        : value instanceof org.apache.parquet.io.api.Binary bytes
                                ? new BigInteger(bytes.getBytes())
                                : BigInteger.valueOf(((Number) value).longValue());
                return unsigned ? exact.and(mask) : exact;
            };
            List<BigInteger> sorted = present.stream().map(number).sorted().toList();
            assertThat(Stream.of(statistics.genericGetMin(), statistics.genericGetMax())
                            .map(number))
                    .as(field.toString())
                    .containsExactly(sorted.get(0), sorted.get(sorted.size() - 1));
        } else if (present.get(0) instanceof String) {
            Function<Object, String> hex = value -> field.getType().equals(STRING)
                    ? HexFormat.of().formatHex(((String) value).getBytes(UTF_8))
                    : (String) value;
            List<String> sorted = present.stream().map(hex).sorted().toList();
            assertThat(Stream.of(statistics.getMinBytes(), statistics.getMaxBytes())
                            .map(HexFormat.of()::formatHex))
                    .as(field.toString())
                    .containsExactly(sorted.get(0), sorted.get(sorted.size() - 1));
        }
    }

    @OnBothBackends
    void denseRaggedNullAndNestedVectorsSurviveAndRandomFloatsStayPlain(BackendKind kind) throws Exception {
        Random random = new Random(3);
        IntFunction<List<Object>> floats = length ->
                Stream.<Object>generate(random::nextFloat).limit(length).toList();
        Schema schema = schema(
                listOf("dense", FLOAT32),
                listOf("ragged", FLOAT32),
                Types.list("nested", true, listOf("element", FLOAT32)),
                field("text", STRING));
        List<List<Object>> rows = IntStream.range(0, 900)
                .mapToObj(i -> row(
                        floats.apply(384),
                        i % 9 == 0 ? null : i == 500 ? row(1f, null) : floats.apply(random.nextInt(600)),
                        row(floats.apply(100), null, floats.apply(i % 2 * 300)),
                        "the same words again and again, " + i))
                .toList();
        try (Rig rig = Rig.open(kind)) {
            String file = ParquetSink.to(folder)
                    .write(rig.tables(schema, rows, 200))
                    .block()
                    .files()
                    .get(0)
                    .path();
            assertThat(ParquetJava.read(file, schema)).isEqualTo(rows);
            assertThat(rig.rows(ParquetSource.of(folder).read(rig.gpu))).isEqualTo(rows);
            assertThat(Datasets.footer(file).row_groups.get(0).columns)
                    .extracting(chunk -> chunk.meta_data.codec.name())
                    .containsOnly("UNCOMPRESSED");
            assertThat(rig.gpu.stats().hostDecodedRowGroups()).isZero();
        }
    }

    @Test
    void textBesideVectorsIsCompressedOnlyIfThatCanShrinkTheFile() throws IOException {
        Random random = new Random(4);
        Schema schema = schema(field("text", STRING), listOf("vector", FLOAT32));
        Map<Integer, String> codecByWidth = Map.of(32, "SNAPPY", 512, "UNCOMPRESSED");
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (int width : codecByWidth.keySet()) {
                List<List<Object>> rows = IntStream.range(0, 300)
                        .mapToObj(i -> row(
                                "again and ".repeat(10) + i,
                                Stream.<Object>generate(random::nextFloat)
                                        .limit(width)
                                        .toList()))
                        .toList();
                WriteResult written = ParquetSink.to(folder.resolve("width" + width))
                        .write(rig.tables(schema, rows, 100))
                        .block();
                assertThat(Datasets.footer(written.files().get(0).path())
                                .row_groups
                                .get(0)
                                .columns)
                        .extracting(chunk -> chunk.meta_data.codec.name())
                        .containsExactly(codecByWidth.get(width), "UNCOMPRESSED");
            }
        }
    }
}
