package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.MICROS;
import static dev.reactorgpu.testing.Fields.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.format.Codecs;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as other writers make them. */
class ForeignFilesTest {
    @TempDir
    Path folder;

    private static List<List<Object>> read(Rig rig, Path file) {
        return rig.rows(ParquetSource.of(file).read(rig.gpu));
    }

    @OnBothBackends
    void everyEncodingOfBothPageVersionsIsRead(BackendKind kind) throws IOException {
        String message = """
                optional boolean b; optional int32 i; required int64 l; optional float f; optional double d;
                optional binary s (STRING); optional fixed_len_byte_array(3) x; optional binary m (DECIMAL(12,2));
                optional fixed_len_byte_array(9) w (DECIMAL(12,2));
                optional group v (LIST) { repeated group list { optional int32 element; } }""";
        try (Rig rig = Rig.open(kind)) {
            for (int variant = 0; variant < 8; variant++) {
                int bits = variant;
                Random random = new Random(variant);
                Path file = ParquetJava.write(
                        folder.resolve(variant + ".parquet"),
                        message,
                        options -> options.withWriterVersion(
                                        ParquetProperties.WriterVersion.fromString((bits & 1) == 0 ? "v1" : "v2"))
                                .withDictionaryEncoding((bits & 2) != 0)
                                .withByteStreamSplitEncoding((bits & 4) != 0)
                                .withCompressionCodec(
                                        bits % 3 == 0 ? CompressionCodecName.GZIP : CompressionCodecName.SNAPPY)
                                .withPageRowCountLimit(700),
                        2000,
                        (row, n) -> fill(row, n, random));
                assertThat(read(rig, file))
                        .as("variant " + variant)
                        .isEqualTo(ParquetJava.read(
                                file.toString(), ParquetSource.of(file).schema().block()));
            }
            // Decimals of varying length are the host's job.
            assertThat(rig.gpu.stats().hostDecodedRowGroups()).isEqualTo(kind == BackendKind.GPU ? 8 : 0);
            for (int variant = 0; variant < 8; variant++) {
                Path file = folder.resolve(variant + ".parquet");
                assertThat(rig.rows(ParquetSource.of(file)
                                .select("v", "w", "x", "s", "d", "f", "l", "i", "b")
                                .read(rig.gpu)))
                        .isEqualTo(read(rig, file).stream()
                                .map(row -> IntStream.of(9, 8, 6, 5, 4, 3, 2, 1, 0)
                                        .mapToObj(row::get)
                                        .toList())
                                .toList());
            }
        }
    }

    private static void fill(Group row, int n, Random random) {
        row.append("l", n % 5 == 0 ? random.nextLong() : n);
        if (n % 7 > 0) {
            byte[] wide = new byte[9];
            wide[8] = (byte) n;
            row.append("b", random.nextBoolean())
                    .append("i", n % 11 == 0 ? random.nextInt() : -n)
                    .append("f", random.nextFloat())
                    .append("d", n % 20 / 4.0)
                    .append("s", "prefix-" + n / 30)
                    .append("x", Binary.fromString(String.format("%03d", n % 50)))
                    .append(
                            "m",
                            Binary.fromConstantByteArray(
                                    BigInteger.valueOf(-31L * n).toByteArray()))
                    .append("w", Binary.fromConstantByteArray(wide));
            Group list = row.addGroup("v");
            IntStream.range(0, n % 4).forEach(i -> list.addGroup("list").append("element", i));
        }
    }

    @OnBothBackends
    void everyCodecOfDuckDbIsRead(BackendKind kind) throws Exception {
        try (Rig rig = Rig.open(kind);
                DuckDb duckDb = new DuckDb()) {
            for (String codec : List.of("uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw")) {
                Path file = folder.resolve(codec);
                duckDb.run(
                        "COPY (SELECT i, 'row ' || i AS s, [i / 2, NULL] AS v FROM range(3000) t(i)) TO '%s' (FORMAT parquet, COMPRESSION %s, PARQUET_VERSION V2)"
                                .formatted(file, codec));
                assertThat(read(rig, file))
                        .as(codec)
                        .isEqualTo(LongStream.range(0, 3000)
                                .mapToObj(i -> row(i, "row " + i, row(i / 2.0, null)))
                                .toList());
            }
        }
    }

    @Test
    void legacyLz4IsReadWithAndWithoutHadoopsFrames() {
        // One sequence of five literals.
        byte[] block = {0x50, 'h', 'e', 'l', 'l', 'o'};
        ByteBuffer framed =
                ByteBuffer.allocate(14).putInt(5).putInt(6).put(block).flip();
        for (ByteBuffer page : List.of(framed, ByteBuffer.wrap(block))) {
            assertThat(UTF_8.decode(Codecs.decompress(CompressionCodec.LZ4, page, 5))
                            .toString())
                    .isEqualTo("hello");
        }
    }

    @OnBothBackends
    void oldListAndMapLayoutsAndInt96AreRead(BackendKind kind) throws IOException {
        String message = """
                repeated int32 bare;
                optional group two (LIST) { repeated int32 array; }
                optional group tuple (LIST) { repeated group tuple_tuple { required int32 a; } }
                optional group deep (LIST) { repeated group array (LIST) { repeated int32 array; } }
                optional group old (MAP_KEY_VALUE) { repeated group map { required binary key (STRING); optional int32 value; } }
                optional int96 time;""";
        Path file = ParquetJava.write(folder.resolve("old"), message, options -> options, 2, (row, n) -> {
            if (n == 0) {
                row.append("bare", 1).append("bare", 2).addGroup("two").append("array", 3);
                row.addGroup("tuple").addGroup("tuple_tuple").append("a", 4);
                row.addGroup("deep").addGroup("array").append("array", 5).append("array", 6);
                row.addGroup("old").addGroup("map").append("key", "k").append("value", 7);
                row.append(
                        "time",
                        new NanoTime(
                                (int) (2_440_588 + LocalDate.of(9999, 12, 31).toEpochDay()), 1_234_567));
            }
        });
        try (Rig rig = Rig.open(kind)) {
            long micros = LocalDate.of(9999, 12, 31).toEpochDay() * 86_400_000_000L + 1234;
            assertThat(read(rig, file))
                    .containsExactly(
                            row(
                                    row(1L, 2L),
                                    row(3L),
                                    List.of(row(4L)),
                                    List.of(row(5L, 6L)),
                                    List.of(row("k", 7L)),
                                    micros),
                            row(List.of(), null, null, null, null, null));
            assertThat(ParquetSource.of(file).schema().block().findField("time").getType())
                    .isEqualTo(MICROS);
            assertThat(rig.gpu.stats().hostDecodedRowGroups()).isZero();
        }
    }

    @Test
    void annotationsThatArrowLacksReachTheCopyAndIntervalsAreRefused() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU);
                DuckDb duckDb = new DuckDb()) {
            Path file = folder.resolve("in.parquet");
            duckDb.run("COPY (SELECT uuid() AS id, INTERVAL 1 DAY AS gap) TO '" + file + "'");
            assertThatThrownBy(() -> read(rig, file)).hasMessageContainingAll("\"gap\"", "in.parquet", "INTERVAL");
            WriteResult copy = ParquetSink.to(folder.resolve("out"))
                    .write(ParquetSource.of(file).select("id").read(rig.gpu))
                    .block();
            FileMetaData footer = Datasets.footer(copy.files().get(0).path());
            assertThat(footer.schema.get(1).logicalType.isSetUUID()).isTrue();
            assertThat(new String(Base64.getDecoder().decode(Footer.value(footer, "ARROW:schema")), UTF_8))
                    .contains("arrow.uuid");
        }
    }

    @OnBothBackends
    void brokenEncryptedAndOversizedFilesAreRefusedByName(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            Path file = ParquetJava.write(
                    folder.resolve("bad.parquet"),
                    "required int64 n;",
                    options -> options,
                    1000,
                    (row, n) -> row.append("n", (long) n));
            byte[] good = Files.readAllBytes(file);
            Consumer<String> refused = reason -> assertThatThrownBy(() -> read(rig, file))
                    .isInstanceOf(DatasetException.class)
                    .hasMessageContainingAll("bad.parquet", reason);

            Files.write(file, new byte[0]);
            refused.accept("empty");
            Files.write(file, Arrays.copyOf(good, good.length - 20));
            refused.accept("truncated");
            Files.write(
                    file,
                    ByteBuffer.wrap(good.clone())
                            .put(good.length - 1, (byte) 'E')
                            .array());
            refused.accept("encrypted");
            Files.write(file, ByteBuffer.wrap(good.clone()).put(500, (byte) 99).array());
            refused.accept("checksum");

            Files.write(file, good);
            Datasets.editFooter(
                    file, footer -> footer.row_groups.get(0).columns.get(0).setEncrypted_column_metadata(new byte[1]));
            refused.accept("column \"n\"");

            Files.write(file, good);
            SchemaElement group =
                    new SchemaElement("deep").setNum_children(1).setRepetition_type(FieldRepetitionType.REQUIRED);
            Datasets.editFooter(file, footer -> footer.schema.addAll(1, Collections.nCopies(100_000, group)));
            refused.accept("more than 32 levels");

            try (FileChannel sparse = FileChannel.open(file, StandardOpenOption.WRITE)) {
                sparse.write(
                        ByteBuffer.allocate(8)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .putInt(100 << 20)
                                .put("PAR1".getBytes(UTF_8))
                                .flip(),
                        101 << 20);
            }
            refused.accept("limit is 64.0 MiB");
        }
    }
}
