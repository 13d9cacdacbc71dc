package dev.reactorgpu.jmh.tpcds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.jmh.suite.SqlQueries;
import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.ops.Frame;
import io.trino.tpcds.Table;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The 99 queries on the tables of one scale. Four have two parts, which count as queries of their own. The build takes their text from Spark's tests. */
final class TpcdsSuite implements Suite {
    private static final Set<Integer> IN_TWO_PARTS = Set.of(14, 23, 24, 39);
    private static final List<String> LABELS = IntStream.rangeClosed(1, 99)
            .boxed()
            .flatMap(number -> IN_TWO_PARTS.contains(number)
                    ? Stream.of(number + "a", number + "b")
                    : Stream.of(number.toString()))
            .toList();
    private static final List<Table> TABLES = Table.getBaseTables().stream()
            .filter(table -> table != Table.DBGEN_VERSION)
            .toList();
    private static final long ROWS_IN_FILE = 4_000_000;
    private static final int TABLES_AT_ONCE = 4;

    private final Path root;
    private final double scale;
    private final Map<Integer, List<String>> texts = new HashMap<>();
    private final SqlQueries queries = new SqlQueries(tableNames(), this::text);

    TpcdsSuite(Path folder, double scale) {
        this.scale = scale;
        root = folder.resolve(
                "scale-" + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString());
    }

    @Override
    public String title() {
        return "Queries derived from TPC-DS";
    }

    @Override
    public Path root() {
        return root;
    }

    @Override
    public List<String> tableNames() {
        return TABLES.stream().map(Table::getName).toList();
    }

    private List<Table> missing() {
        return TABLES.stream()
                .filter(table -> !Folders.isComplete(root.resolve(table.getName())))
                .toList();
    }

    @Override
    public boolean isComplete() {
        return missing().isEmpty();
    }

    @Override
    public void generate(Supplier<GpuContext> contexts) {
        try (GpuContext gpu = contexts.get()) {
            Parallel.forEach(
                    missing(),
                    TABLES_AT_ONCE,
                    table -> ParquetSink.to(root.resolve(table.getName()))
                            .mode(WriteMode.OVERWRITE)
                            .compression(Compression.SNAPPY)
                            .maxFileRows(ROWS_IN_FILE)
                            .write(new TpcdsGenerator(table, scale, gpu).tables())
                            .block());
        }
    }

    @Override
    public int queryCount() {
        return LABELS.size();
    }

    @Override
    public String label(int number) {
        return LABELS.get(number - 1);
    }

    @Override
    public Query query(int number, Function<String, Frame> tables) {
        return queries.get(number, tables);
    }

    /** In query 64 DuckDB would join two large tables by this inequality alone, which takes minutes from scale 30 on. */
    @Override
    public List<String> sql(int number) {
        return List.of(
                text(number)
                        .get(0)
                        .replace(
                                "cd1.cd_marital_status <> cd2.cd_marital_status",
                                "nullif(cd1.cd_marital_status, cd2.cd_marital_status) IS NOT NULL AND cd2.cd_marital_status IS NOT NULL"));
    }

    /** Spark quotes names with backticks, has an alias that DuckDB reserves, and has one column under the name from an older specification. */
    private List<String> text(int number) {
        return texts.computeIfAbsent(number, unused -> {
            try (InputStream in =
                    requireNonNull(TpcdsSuite.class.getResourceAsStream("/tpcds/q" + label(number) + ".sql"))) {
                return List.of(new String(in.readAllBytes(), UTF_8)
                        .replace('`', '"')
                        .replace(") at,", ") \"at\",")
                        .replaceAll("c_last_review_date\\b", "c_last_review_date_sk"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
