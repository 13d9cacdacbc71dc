package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Columns without nulls, which the GPU backend decodes with kernels of its own. */
class DensePagesTest {
    private static final String MESSAGE = """
            required int64 sorted; optional int32 tiny (INTEGER(8,true)); optional int32 runs; required int64 same;
            optional double random; optional int32 narrow (DECIMAL(7,2)); optional binary word (STRING); optional binary blank (STRING);
            optional group vector (LIST) { repeated group list { optional float element; } }
            required group ragged (LIST) { repeated group list { required int64 element; } }
            optional fixed_len_byte_array(7) money (DECIMAL(15,2)); required fixed_len_byte_array(13) wide (DECIMAL(30,2));
            required binary prose (STRING);
            optional int64 late_null; optional group late_empty (LIST) { repeated group list { required int32 element; } }""";

    /** In pages of version 2, the columns after these get delta encodings that only the host can read. */
    private static final int COLUMNS_IN_VERSION_2 = 10;

    private static final List<String> WORDS = List.of("a", "", "final deposits", "x".repeat(40), "é");

    @TempDir
    Path folder;

    /** Without statistics, only the levels show that the last two columns are not dense after all. */
    private Path write(int variant, int rows) throws IOException {
        Random random = new Random(variant);
        return ParquetJava.write(
                folder.resolve(variant + ".parquet"),
                MESSAGE,
                options -> options.withDictionaryEncoding((variant & 1) != 0)
                        .withCompressionCodec(
                                (variant & 2) == 0 ? CompressionCodecName.SNAPPY : CompressionCodecName.UNCOMPRESSED)
                        .withWriterVersion(ParquetProperties.WriterVersion.fromString((variant & 4) == 0 ? "v1" : "v2"))
                        .withStatisticsEnabled(false)
                        .withPageWriteChecksumEnabled(false)
                        .withDictionaryPageSize(60_000)
                        .withPageRowCountLimit(variant % 3 == 0 ? rows : rows / 7)
                        .withRowGroupRowCountLimit(2 * rows / 3),
                rows,
                (row, n) -> fill(row, n, n == rows - 1, random));
    }

    private static void fill(Group row, int n, boolean last, Random random) {
        row.append("sorted", n / 4L)
                .append("tiny", random.nextInt(256) - 128)
                .append("runs", n / 13 % 3 == 0 ? random.nextInt(3) : n / 40 % 3)
                .append("same", -1L)
                .append("random", random.nextGaussian())
                .append("narrow", random.nextInt(2000) - 1000)
                .append("money", decimal(random.nextInt(), 7))
                .append("wide", decimal(random.nextLong(), 13))
                .append("word", WORDS.get(random.nextInt(WORDS.size())))
                .append("prose", WORDS.get(n % WORDS.size()).repeat(n % 997 == 500 ? 700 : n % 4) + n)
                .append("blank", "");
        Group vector = row.addGroup("vector");
        IntStream.range(0, 20).forEach(i -> vector.addGroup("list").append("element", random.nextFloat()));
        Group ragged = row.addGroup("ragged");
        random.longs(1 + n / 50 % 2 * random.nextInt(12), 0, 9)
                .forEach(value -> ragged.addGroup("list").append("element", value));
        Group lateEmpty = row.addGroup("late_empty");
        if (!last) {
            row.append("late_null", (long) n);
            lateEmpty.addGroup("list").append("element", n);
        }
    }

    private static Binary decimal(long unscaled, int width) {
        byte[] extended = ByteBuffer.allocate(16)
                .putLong(unscaled >> 63)
                .putLong(unscaled)
                .array();
        return Binary.fromConstantByteArray(extended, 16 - width, width);
    }

    @OnBothBackends
    void theyMatchParquetJava(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (int variant : new int[] {0, 1, 2, 3, 5, 7}) {
                Path file = write(variant, 4000);
                List<Field> fields = ParquetSource.of(file).schema().block().getFields();
                Schema wanted = new Schema(variant < 4 ? fields : fields.subList(0, COLUMNS_IN_VERSION_2));
                ParquetSource source = ParquetSource.of(file)
                        .select(wanted.getFields().stream().map(Field::getName).toList());
                assertThat(rig.rows(source.read(rig.gpu)))
                        .as("variant " + variant)
                        .isEqualTo(ParquetJava.read(file.toString(), wanted));
            }
            assertThat(rig.gpu.stats().hostDecodedRowGroups()).isZero();
        }
    }

    @Test
    void aDamagedPageGivesTheSameRowsOrAnErrorOnBothBackends() throws IOException {
        Random random = new Random(1);
        Set<Boolean> wereErrors = new HashSet<>();
        try (Rig gpu = Rig.open(BackendKind.GPU);
                Rig cpu = Rig.open(BackendKind.CPU)) {
            for (int variant = 0; variant < 4; variant++) {
                Path file = write(variant, 70);
                byte[] whole = Files.readAllBytes(file);
                for (int round = 0; round < 60; round++) {
                    List<ColumnChunk> chunks =
                            Datasets.footer(file.toString()).row_groups.get(0).columns;
                    ColumnMetaData chunk = chunks.get(random.nextInt(chunks.size() - 2)).meta_data;
                    ByteBuffer page = ByteBuffer.wrap(whole).position((int) chunk.data_page_offset);
                    int size = Pages.readHeader(page).compressed_page_size;
                    byte[] damaged = whole.clone();
                    damaged[page.position() + random.nextInt(size)] = (byte) random.nextInt();
                    Files.write(file, damaged);

                    Optional<List<List<Object>>> expected = rowsOrError(cpu, file, chunk);
                    assertThat(rowsOrError(gpu, file, chunk))
                            .as("variant %d, round %d", variant, round)
                            .isEqualTo(expected);
                    wereErrors.add(expected.isEmpty());
                }
            }
        }
        assertThat(wereErrors).containsExactlyInAnyOrder(true, false);
    }

    private static Optional<List<List<Object>>> rowsOrError(Rig rig, Path file, ColumnMetaData chunk) {
        try {
            return Optional.of(rig.rows(
                    ParquetSource.of(file).select(chunk.path_in_schema.get(0)).read(rig.gpu)));
        } catch (DatasetException e) {
            assertThat(e).hasMessageContaining(file.toString());
            return Optional.empty();
        }
    }
}
