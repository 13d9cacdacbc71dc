package dev.reactorgpu.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Compares random queries with DuckDB. {@code -Dqueries} sets their number, and {@code -Dseed} the first one's seed. */
public final class RandomComparison {
    private static final int FIRST_SEED = Integer.getInteger("seed", 0);
    private static final int QUERIES_ON_SAME_TABLES = 100;
    private static final int LONGEST = 3_000;

    private final Path folder;
    private final Function<Frame, Flux<GpuTable>> runner;
    private int compared;
    private int withRows;

    public RandomComparison(Path folder, Function<Frame, Flux<GpuTable>> runner) {
        this.folder = folder;
        this.runner = runner;
    }

    public void check(int usualCount) {
        int count = Integer.getInteger("queries", usualCount);
        assertAll(IntStream.range(FIRST_SEED, FIRST_SEED + count)
                .boxed()
                .collect(Collectors.groupingBy(seed -> seed / QUERIES_ON_SAME_TABLES))
                .entrySet()
                .stream()
                .map(seeds -> () -> check(seeds.getKey(), seeds.getValue())));
        assertThat(compared).as("queries that DuckDB answered").isGreaterThanOrEqualTo(count * 2 / 3);
        assertThat(withRows).as("answers with rows").isGreaterThanOrEqualTo(count / 2);
    }

    private void check(int dataSeed, List<Integer> seeds) throws SQLException, IOException {
        try (Oracle oracle = new Oracle(Files.createDirectory(folder.resolve("tables-" + dataSeed)))) {
            RandomQueries data = new RandomQueries(~dataSeed);
            for (String table : RandomQueries.TABLES) {
                oracle.table(table, data.table());
            }
            // An oracle should compute what was written.
            oracle.execute("PRAGMA disable_optimizer");
            assertAll(seeds.stream().map(seed -> () -> check(oracle, seed)));
        }
    }

    private void check(Oracle oracle, int seed) {
        String query = new RandomQueries(seed).query();
        if (query.length() > LONGEST) {
            return;
        }
        List<String> expected;
        try {
            expected = oracle.expected(query);
        } catch (SQLException e) {
            // DuckDB refuses some correlated outer joins.
            return;
        }
        String what = "seed " + seed + ": " + query;
        assertThat(assertDoesNotThrow(() -> Oracle.rows(runner.apply(oracle.sql.query(query))), what))
                .as(what)
                .containsExactlyInAnyOrderElementsOf(expected);
        compared++;
        withRows += expected.isEmpty() ? 0 : 1;
    }
}
