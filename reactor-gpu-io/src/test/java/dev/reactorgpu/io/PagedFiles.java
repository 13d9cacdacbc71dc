package dev.reactorgpu.io;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.api.Binary;

/** Files of parquet-java with many small pages, and with or without the structures that help to skip them. */
final class PagedFiles {
    private static final String COLUMNS = """
            required int64 id;
            optional int32 small;
            optional int32 unsigned (INTEGER(32, false));
            optional double real;
            optional float single;
            optional binary word (STRING);
            required binary text (STRING);
            optional boolean flag;
            optional fixed_len_byte_array(9) price (DECIMAL(20, 2));
            optional int64 cents (DECIMAL(12, 2));
            optional int64 time (TIMESTAMP(MILLIS, true));
            optional group tags (LIST) { repeated group list { optional binary element (STRING); } }
            optional group point { required int32 x; optional group ys (LIST) { repeated group list { required int64 element; } } }
            """;

    private PagedFiles() {}

    /** Most columns drift with the row and have stretches of nulls, so that the pages' limits differ. */
    static Path write(Path file, int rows, long seed, UnaryOperator<ExampleParquetWriter.Builder> options)
            throws IOException {
        Random random = new Random(seed);
        return ParquetJava.write(file, COLUMNS, options, rows, (row, n) -> fill(row, n, random));
    }

    private static void fill(Group row, int n, Random random) {
        row.append("id", (long) n).append("text", "https://example.com/" + n / 7 + "/" + random.nextInt(1000));
        int near = n / 40 * 2 - 10 + 2 * random.nextInt(3);
        if (n / 90 % 4 != 1 && random.nextInt(5) > 0) {
            double real = n % 500 == 499 ? Double.NaN : near == 0 ? -0.0 : near / 4.0;
            row.append("small", near).append("unsigned", near).append("word", "w" + near);
            row.append("real", real).append("single", (float) real).append("flag", near % 8 == 0);
            row.append("price", decimal(25L * near)).append("cents", 25L * near).append("time", 1000L * near);
        }
        if (random.nextInt(6) > 0) {
            Group tags = row.addGroup("tags");
            for (int i = random.nextInt(n % 100 == 0 ? 60 : 4); i > 0; i--) {
                Group entry = tags.addGroup("list");
                if (random.nextInt(4) > 0) {
                    entry.append("element", "tag" + random.nextInt(20));
                }
            }
        }
        if (random.nextInt(4) > 0) {
            Group ys = row.addGroup("point").append("x", n).addGroup("ys");
            for (int i = random.nextInt(3); i > 0; i--) {
                ys.addGroup("list").append("element", random.nextLong());
            }
        }
    }

    private static Binary decimal(long unscaled) {
        byte[] digits = BigInteger.valueOf(unscaled).toByteArray();
        byte[] bytes = new byte[9];
        Arrays.fill(bytes, (byte) (unscaled >> 63));
        System.arraycopy(digits, 0, bytes, bytes.length - digits.length, digits.length);
        return Binary.fromConstantByteArray(bytes);
    }

    /** As pyarrow writes by default. */
    static Path withoutPageIndex(Path file) throws IOException {
        return editChunks(file, chunk -> {
            chunk.setOffset_index_offset(0).setOffset_index_length(0);
            chunk.setColumn_index_offset(0).setColumn_index_length(0);
        });
    }

    static Path editChunks(Path file, Consumer<ColumnChunk> edit) throws IOException {
        Datasets.editFooter(file, footer -> footer.row_groups.forEach(group -> group.columns.forEach(edit)));
        return file;
    }
}
