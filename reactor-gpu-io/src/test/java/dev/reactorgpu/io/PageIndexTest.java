package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.filter2.predicate.FilterApi.binaryColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.doubleColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.eq;
import static org.apache.parquet.filter2.predicate.FilterApi.longColumn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.io.TempDir;

/** On the GPU, columns that are not nested have enough rows here to go through cuDF's encoder. */
class PageIndexTest {
    private static final int ROWS = 160_000;

    private static final Schema MIXED = schema(
            field("n", INT64),
            field("falling", FLOAT64),
            field("text", STRING),
            field("sparse", INT64),
            field("nan", FLOAT32),
            listOf("list", INT64));

    @TempDir
    Path folder;

    private static List<Object> mixed(int n) {
        return row(
                (long) n,
                (ROWS / 2 - n) / 4.0,
                (1_000_000 + n) + "é".repeat(35),
                n < 140_000 ? null : (long) n % 7,
                n == 100_000 ? Float.NaN : (float) n,
                n % 11 == 0 ? null : Collections.nCopies(n % 4, (long) n));
    }

    private static List<List<Object>> rows(int from, int to, IntFunction<List<Object>> row) {
        return IntStream.range(from, to).mapToObj(row).toList();
    }

    private String write(BackendKind kind, Schema schema, List<List<Object>> rows) {
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(8L << 30))) {
            return ParquetSink.to(folder)
                    .write(rig.tables(schema, rows, 50_000))
                    .block()
                    .files()
                    .get(0)
                    .path();
        }
    }

    @OnBothBackends
    void otherReadersSkipPagesAndFindTheRightRows(BackendKind kind) throws Exception {
        List<List<Object>> rows = rows(0, ROWS, PageIndexTest::mixed);
        String file = write(kind, MIXED, rows);
        PageIndexes indexes = new PageIndexes(file).check();
        assertThat(indexes.columnIndex(0).boundary_order).isEqualTo(BoundaryOrder.ASCENDING);
        assertThat(indexes.columnIndex(2).max_values)
                .allSatisfy(max -> assertThat(UTF_8.decode(max).toString()).matches("[0-9]{7}é{27}ê"));
        assertThat(indexes.columnIndex(3).null_pages).startsWith(true).endsWith(false);
        assertThat(indexes.columnIndex(4)).as("the index of a chunk with a NaN").isNull();
        assertThat(indexes.columnIndex(5)).as("the index of a list's elements").isNull();

        List<Object> wanted = rows.get(150_001);
        for (FilterPredicate filter : List.of(
                eq(longColumn("n"), (Long) wanted.get(0)),
                eq(doubleColumn("falling"), (Double) wanted.get(1)),
                eq(binaryColumn("text"), Binary.fromString((String) wanted.get(2))),
                eq(longColumn("sparse"), (Long) wanted.get(3)))) {
            List<List<Object>> read = ParquetJava.readPages(file, MIXED, filter);
            assertThat(read.size()).as(filter.toString()).isLessThan(ROWS * 2 / 3);
            assertThat(read.contains(wanted)).as(filter.toString()).isTrue();
            assertThat(read).allMatch(row -> row.equals(rows.get(((Long) row.get(0)).intValue())));
        }
        try (DuckDb duckDb = new DuckDb()) {
            assertThat(duckDb.read(file, MIXED).equals(rows))
                    .as("DuckDB reads the rows")
                    .isTrue();
        }
    }

    @OnBothBackends
    void limitsFollowTheOrderOfTheLogicalType(BackendKind kind) throws IOException {
        Schema schema = schema(
                field("unsigned", new ArrowType.Int(64, false)),
                field("signed", INT64),
                field("negative", FLOAT32),
                field("zigzag", FLOAT64),
                field("bytes", ArrowType.Binary.INSTANCE),
                field("flag", ArrowType.Bool.INSTANCE));
        List<List<Object>> rows = rows(
                0,
                ROWS,
                n -> row(
                        Long.MAX_VALUE - ROWS / 2 + n,
                        (long) ROWS / 2 - n,
                        -(float) n,
                        (double) (n % 2 == 0 ? n : -n),
                        "%06x".formatted(n * 100) + "ff".repeat(70),
                        n > 100_000));
        PageIndexes indexes = new PageIndexes(write(kind, schema, rows)).check();
        assertThat(IntStream.of(0, 1, 2, 4, 5).mapToObj(leaf -> indexes.columnIndex(leaf).boundary_order))
                .containsExactly(
                        BoundaryOrder.ASCENDING,
                        BoundaryOrder.DESCENDING,
                        BoundaryOrder.DESCENDING,
                        BoundaryOrder.ASCENDING,
                        BoundaryOrder.ASCENDING);
        assertThat(indexes.columnIndex(3).null_pages).hasSizeGreaterThan(1);
    }

    @OnBothBackends
    void pyarrowFindsTheIndexes(BackendKind kind) throws Exception {
        Path python = Path.of(System.getenv().getOrDefault("CUDA_HOME", ""), "bin", "python3");
        assumeTrue(
                Files.isExecutable(python)
                        && run(python, "import pyarrow.parquet").isEmpty(),
                "CUDA_HOME has no Python with pyarrow");
        String file = write(kind, MIXED, rows(0, ROWS, PageIndexTest::mixed));
        assertThat(run(python, """
                        import sys, pyarrow.parquet as pq
                        file = pq.ParquetFile(sys.argv[1])
                        chunks = [file.metadata.row_group(0).column(i) for i in range(6)]
                        print([int(c.has_column_index) for c in chunks], all(c.has_offset_index for c in chunks))
                        print(pq.read_table(sys.argv[1], filters=[('n', '=', 150001)])['list'].to_pylist())
                        """, file).lines()).containsExactly("[1, 1, 1, 1, 0, 0] True", "[[150001]]");
    }

    private static String run(Path python, String script, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(python.toString(), "-c", script).redirectErrorStream(true);
        builder.command().addAll(List.of(arguments));
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
    }
}
