package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Computes expressions in one {@code select}, and their SQL in DuckDB on the same rows, and compares the values. Rows are in the form
 * of {@link dev.reactorgpu.testing.Values}. Exact numbers are compared by value, whatever their types.
 */
final class DuckDbComparison {
    private record Pair(Expr expr, String sql, int ulps) {}

    private final Schema schema;
    private final List<List<Object>> rows;
    private final List<String> statements = new ArrayList<>();
    private final List<Pair> pairs = new ArrayList<>();

    DuckDbComparison(Schema schema, List<List<Object>> rows) {
        this.schema = schema;
        this.rows = rows;
    }

    /** A statement that DuckDB runs first, such as a setting or a macro. */
    DuckDbComparison given(String statement) {
        statements.add(statement);
        return this;
    }

    DuckDbComparison same(Expr expr, String sql) {
        return near(expr, sql, 0);
    }

    /** For a float that may be so many units in the last place off. */
    DuckDbComparison near(Expr expr, String sql, int ulps) {
        pairs.add(new Pair(expr, sql, ulps));
        return this;
    }

    /** Fails with the first row that differs for each expression. */
    void check(BackendKind kind) {
        List<List<Object>> actual;
        List<Field> results;
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(schema, rows)
                    .select(IntStream.range(0, pairs.size())
                            .mapToObj(i -> pairs.get(i).expr.as("c" + i))
                            .toArray(Expr[]::new));
            results = frame.schema().block().getFields();
            actual = f.rows(frame);
        }
        List<List<Object>> expected = expected(results);
        assertThat(actual).hasSize(rows.size());
        List<String> differences = new ArrayList<>();
        for (int column = 0; column < pairs.size(); column++) {
            Pair pair = pairs.get(column);
            for (int row = 0; row < rows.size(); row++) {
                Object ours = actual.get(row).get(column);
                Object theirs = expected.get(row).get(column);
                if (!agree(ours, theirs, pair.ulps)) {
                    differences.add(pair.expr + " gives " + ours + " and " + pair.sql + " gives " + theirs + " for "
                            + rows.get(row));
                    break;
                }
            }
        }
        assertThat(differences)
                .withFailMessage(() -> String.join("\n", differences))
                .isEmpty();
    }

    private List<List<Object>> expected(List<Field> results) {
        try (DuckDb duckDb = new DuckDb()) {
            statements.forEach(duckDb::execute);
            duckDb.create("input", schema, rows);
            return duckDb.rows("SELECT "
                    + SqlRows.join(pairs.size(), i -> stored("(" + pairs.get(i).sql + ")", results.get(i)))
                    + " FROM input ORDER BY rowid");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static boolean agree(Object ours, Object theirs, int ulps) {
        if (ours instanceof List<?> left && theirs instanceof List<?> right) {
            return left.size() == right.size()
                    && IntStream.range(0, left.size()).allMatch(i -> agree(left.get(i), right.get(i), ulps));
        } else if (ours instanceof Double left && theirs instanceof Double right) {
            return left.equals(right)
                    || (ulps > 0 && Double.isFinite(right) && Math.abs(left - right) <= ulps * Math.ulp(right));
        } else if (isExact(ours) && isExact(theirs)) {
            return new BigDecimal(ours.toString()).compareTo(new BigDecimal(theirs.toString())) == 0;
        }
        return Objects.equals(ours, theirs);
    }

    private static boolean isExact(Object value) {
        return value instanceof Number && !(value instanceof Double) && !(value instanceof Float);
    }

    /** Has DuckDB give a value in the form in which our column of this type does. */
    static String stored(String sql, Field field) {
        ArrowType type = field.getType();
        return switch (type.getTypeID()) {
            case Binary -> "lower(hex(" + sql + "))";
            case Map -> "map_entries(" + sql + ")";
            case Timestamp -> count(sql, ((ArrowType.Timestamp) type).getUnit());
            case Duration -> count(sql, ((ArrowType.Duration) type).getUnit());
            default -> sql;
        };
    }

    private static String count(String sql, TimeUnit unit) {
        return unit == TimeUnit.NANOSECOND
                ? "epoch_ns(" + sql + ")"
                : "epoch_us(" + sql + ") // " + SqlRows.MICROS_IN_SECOND / Types.unitsPerSecond(unit);
    }
}
