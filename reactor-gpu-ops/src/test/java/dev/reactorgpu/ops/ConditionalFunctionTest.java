package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.BOOL;
import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ArrowTypes.FLOAT32;
import static dev.reactorgpu.ArrowTypes.FLOAT64;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP;
import static dev.reactorgpu.ArrowTypes.decimal;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.greatest;
import static dev.reactorgpu.ops.Expr.least;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class ConditionalFunctionTest {
    private static final Expr X = col("x");
    private static final Expr Y = col("y");

    @OnBothBackends
    void choicesAndNullsAgreeWithDuckDb(BackendKind kind) {
        Schema schema = schema(
                field("x", INT32),
                field("y", INT64),
                field("d", decimal(9, 2)),
                field("f", FLOAT64),
                field("g", FLOAT32),
                field("s", STRING),
                field("t", STRING),
                field("b", BOOL),
                field("day", DATE),
                field("moment", TIMESTAMP));
        Expr s = col("s");
        Expr t = col("t");
        new DuckDbComparison(schema, new RandomTables(3).rows(schema, 400))
                .same(X.nullIf(Y), "nullif(x, y)")
                .same(X.nullIf(1.0), "nullif(x, 1.0)")
                .same(s.nullIf(""), "nullif(s, '')")
                .same(col("f").nullIf(Double.NaN), "nullif(f, 'nan')")
                .same(X.eqNullSafe(Y), "x IS NOT DISTINCT FROM y")
                .same(X.eqNullSafe(null), "x IS NOT DISTINCT FROM NULL")
                .same(s.eqNullSafe(t), "s IS NOT DISTINCT FROM t")
                .same(col("f").eqNullSafe(col("g")), "f IS NOT DISTINCT FROM g")
                .same(greatest(s, t, "é"), "greatest(s, t, 'é')")
                .same(least(col("day"), col("moment")), "least(day, moment)")
                .same(greatest(col("b"), X.gt(0)), "greatest(b, x > 0)")
                .same(
                        when(col("b"), X)
                                .when(Y.eq(1), null)
                                .when(s.lt(t), col("d"))
                                .otherwise(7),
                        "CASE WHEN b THEN x WHEN y = 1 THEN NULL WHEN s < t THEN d ELSE 7 END")
                .same(
                        when(X.eq(0), "zéro").when(X.gt(0), s).otherwise(null),
                        "CASE WHEN x = 0 THEN 'zéro' WHEN x > 0 THEN s END")
                .check(kind);
    }

    @OnBothBackends
    void ofHundredsOfBranchesOnlyTheChosenValueCanFail(BackendKind kind) {
        Expr.Cases cases = when(X.lt(0), lit(1).div(X.plus(1)));
        for (int i = 0; i < 300; i++) {
            cases = cases.when(X.le(i), 1000 + i);
        }
        Expr value = cases.when(lit(1).div(X.minus(400)).eq(1), 1).otherwise(lit(6).div(X));
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.values(f.column(INT64, -2L, 0L, 299L, 401L, 500L, null), value))
                    .containsExactly(-1L, 1000L, 1299L, 1L, 0L, null);
            assertThatThrownBy(() -> f.values(f.column(INT64, 3L, -1L, 400L), value))
                    .hasMessage("Division by zero in (1 / (x + 1)).");
            assertThatThrownBy(() -> f.values(f.column(INT64, 400L, -1L), value))
                    .hasMessage("Division by zero in (1 / (x - 400)).");
        }
    }

    @Test
    void branchesOfDifferentTypesAreNamed() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.column(INT64, 1L);
            assertThatThrownBy(() ->
                            f.values(frame, when(X.eq(1), null).when(X.eq(2), X).otherwise("a")))
                    .hasMessageEndingWith("x is int64 and 'a' is string, which have no common type.");
            assertThatThrownBy(() -> f.values(frame, when(X.eq(1), 1).when(X, 2).otherwise(3)))
                    .hasMessageEndingWith("x is int64, but bool is needed.");
        }
    }
}
