package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.SqlValue.Kind;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares random plans with DuckDB. {@code -Dplans} sets their number, and
 * {@code -Dseed} the first one's seed. Even seeds run with ample memory, and odd ones with a budget that makes them spill.
 */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class DuckDbPlanTest {
    private static final long TINY = 128 * 1024;
    private static final int FIRST_SEED = Integer.getInteger("seed", 0);
    private static final int ENOUGH_FOR_EVERY_STRATEGY = 100;

    private final Set<String> strategies = new TreeSet<>();

    /** On the GPU, nearly every step of a plan compiles a kernel. */
    private static int plans(BackendKind kind) {
        return Integer.getInteger("plans", kind == BackendKind.GPU ? 60 : 300);
    }

    @OnBothBackends
    void randomPlansMatchDuckDb(BackendKind kind, @TempDir Path folder) throws SQLException {
        try (Fixture f = Fixture.open(kind)) {
            check(f, plans(kind), 0, folder, DuckDbPlanTest::anyPlan);
        }
    }

    @OnBothBackends
    void randomPlansMatchDuckDbWhileSpilling(BackendKind kind, @TempDir Path folder) throws SQLException {
        try (Fixture f = Fixture.tiny(kind, TINY, backend -> backend)) {
            check(f, plans(kind), 1, folder, DuckDbPlanTest::anyPlan);
            if (plans(kind) >= ENOUGH_FOR_EVERY_STRATEGY) {
                assertThat(strategies.toString()).contains("partitioned", "external");
                assertThat(f.rig.gpu.stats().spilledBytes()).isPositive();
            }
        }
    }

    @OnBothBackends
    void reshapingStepsMatchDuckDb(BackendKind kind, @TempDir Path folder) throws SQLException {
        try (Fixture f = Fixture.open(kind)) {
            check(f, plans(kind) / 2, 0, folder, DuckDbPlanTest::reshaping);
        }
    }

    @OnBothBackends
    void reshapingStepsMatchDuckDbWhileSpilling(BackendKind kind, @TempDir Path folder) throws SQLException {
        try (Fixture f = Fixture.tiny(kind, TINY, backend -> backend)) {
            check(f, plans(kind) / 2, 1, folder, DuckDbPlanTest::reshaping);
        }
    }

    private static SqlTable anyPlan(SqlPlans plans, int seed) {
        return plans.plan(1 + Math.floorMod(seed / 2, 5));
    }

    private static SqlTable reshaping(SqlPlans plans, int seed) {
        return plans.reshaping(Math.floorMod(seed / 2, SqlSteps.ALL.size()));
    }

    private interface Shape {
        SqlTable of(SqlPlans plans, int seed);
    }

    private void check(Fixture f, int count, int parity, Path folder, Shape shape) throws SQLException {
        try (DuckDb duckDb = new DuckDb()) {
            List<SqlTable> sources = SqlTable.sources(f.rig, duckDb, folder);
            assertAll(IntStream.range(FIRST_SEED, FIRST_SEED + count)
                    .filter(seed -> (seed & 1) == parity)
                    .mapToObj(seed -> () -> check(f, duckDb, sources, seed, shape)));
        }
    }

    private void check(Fixture f, DuckDb duckDb, List<SqlTable> sources, int seed, Shape shape) {
        SqlPlans plans = new SqlPlans(seed, duckDb, sources);
        SqlTable plan = assertDoesNotThrow(() -> shape.of(plans, seed), "seed " + seed);
        SqlPlans.Ordering order = plans.partialOrder(plan);
        boolean sorted = seed % 3 == 0 && !order.values().isEmpty();
        String query = "FROM " + plan.name() + (sorted ? order.sql() : "");
        String what = "seed " + seed + ":\n" + plans.script() + ";\n" + query + "\n";

        Frame frame = sorted ? plan.frame().sort(order.keys()) : plan.frame();
        List<List<Object>> actual = assertDoesNotThrow(() -> f.rows(frame), what);
        List<List<Object>> expected = duckDb.rows(query);
        f.profile().operators().forEach(entry -> strategies.add(entry.strategy()));

        assertThat(differences(actual, expected, plan).stream().limit(6))
                .as("the rows of %s", what)
                .isEmpty();
        if (sorted) {
            assertThat(actual.stream().map(row -> cells(row, plan, order.values())))
                    .as("the order of %s", what)
                    .isEqualTo(expected.stream()
                            .map(row -> cells(row, plan, order.values()))
                            .toList());
        }
    }

    /** Pairs each row with one that has the same exact values and nearly the same inexact ones, and returns the rest. */
    private static List<String> differences(List<List<Object>> actual, List<List<Object>> expected, SqlTable plan) {
        List<SqlValue> exact = plan.columns().stream()
                .filter(column -> column.kind() != Kind.INEXACT)
                .toList();
        Map<List<Object>, List<List<Object>>> unmatched = new HashMap<>();
        expected.forEach(row -> unmatched
                .computeIfAbsent(cells(row, plan, exact), key -> new ArrayList<>())
                .add(row));
        List<String> differences = new ArrayList<>();
        for (List<Object> row : actual) {
            List<List<Object>> candidates = unmatched.getOrDefault(cells(row, plan, exact), List.of());
            candidates.stream()
                    .filter(candidate -> isClose(row, candidate))
                    .findFirst()
                    .ifPresentOrElse(candidates::remove, () -> differences.add("only ours: " + row));
        }
        int surplus = Math.min(3, differences.size());
        unmatched.values().forEach(rows -> rows.forEach(row -> differences.add(surplus, "only DuckDB's: " + row)));
        return differences;
    }

    /** The two zeros are equal, so either can be a minimum, a key or the first in a sort. */
    private static List<Object> cells(List<Object> row, SqlTable plan, List<SqlValue> columns) {
        return columns.stream()
                .map(column -> row.get(plan.columns().indexOf(column)))
                .map(cell -> cell instanceof Double number ? (Object) (number + 0.0) : cell)
                .toList();
    }

    private static boolean isClose(List<Object> row, List<Object> other) {
        return row.size() == other.size()
                && IntStream.range(0, row.size()).allMatch(i -> isCloseCell(row.get(i), other.get(i)));
    }

    private static boolean isCloseCell(Object cell, Object other) {
        if (cell instanceof Double a && other instanceof Double b && Double.isFinite(b)) {
            return Math.abs(a - b) <= 1e-9 * (1 + Math.abs(b));
        }
        return Objects.equals(cell, other);
    }
}
