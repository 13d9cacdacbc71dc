package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.FLOAT64;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.INT8;
import static dev.reactorgpu.ArrowTypes.decimal;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.greatest;
import static dev.reactorgpu.ops.Expr.least;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

class NumberFunctionTest {
    private static final Expr X = col("x");
    private static final Expr Y = col("y");
    private static final ArrowType UINT8 = new ArrowType.Int(8, false);
    private static final ArrowType UINT64 = new ArrowType.Int(64, false);
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    /** Every pair of some extremes, and random pairs of all sizes. */
    private static List<List<Object>> floatPairs() {
        List<Object> extremes = row(
                null,
                Double.NaN,
                INFINITY,
                -INFINITY,
                0.0,
                -0.0,
                1.0,
                -1.0,
                0.5,
                2.0,
                10.0,
                1 + 1e-12,
                710.0,
                -745.0,
                Math.PI,
                Double.MAX_VALUE,
                -Double.MAX_VALUE,
                Double.MIN_VALUE,
                Double.MIN_NORMAL);
        List<List<Object>> rows = new ArrayList<>();
        extremes.forEach(x -> extremes.forEach(y -> rows.add(row(x, y))));
        Random random = new Random(1);
        for (int i = 0; i < 400; i++) {
            rows.add(row(Math.scalb(random.nextGaussian(), random.nextInt(-8, 8 + i / 4)), 5 * random.nextGaussian()));
        }
        return rows;
    }

    @OnBothBackends
    void functionsOfFloatsAgreeWithDuckDb(BackendKind kind) {
        new DuckDbComparison(schema(field("x", FLOAT64), field("y", FLOAT64)), floatPairs())
                .near(X.exp(), "exp(x)", 2)
                .near(X.ln(), "ln(x)", 2)
                .near(X.log2(), "log2(x)", 3)
                .near(X.log10(), "log10(x)", 3)
                .near(X.log(Y), "log10(x) / log10(y)", 8)
                .near(X.abs().plus(1).log(3), "log(3, abs(x) + 1)", 8)
                .near(X.sin(), "sin(x)", 3)
                .near(X.cos(), "cos(x)", 3)
                .near(X.tan(), "tan(x)", 3)
                .near(X.asin(), "asin(x)", 3)
                .near(X.acos(), "acos(x)", 3)
                .near(X.atan(), "atan(x)", 3)
                .near(X.atan2(Y), "atan2(x, y)", 4)
                .near(X.abs().plus(1).power(Y), "pow(abs(x) + 1, y)", 3)
                .same(X.toDegrees(), "degrees(x)")
                .same(X.toRadians(), "radians(x)")
                .same(X.sign(), "sign(x)")
                .same(X.isNaN(), "isnan(x)")
                .same(X.isInfinite(), "isinf(x)")
                .same(X.isFinite(), "isfinite(x)")
                .same(greatest(X, Y), "greatest(x, y)")
                .same(least(X, Y, 1, null), "least(x, y, 1, NULL)")
                .check(kind);
    }

    @OnBothBackends
    void theLogarithmOfAWholePowerIsWhole(BackendKind kind) {
        List<List<Object>> powers = IntStream.rangeClosed(-22, 22)
                .mapToObj(i -> row(Double.parseDouble("1e" + i), Math.scalb(1.0, 45 * i), Math.pow(3, Math.abs(i))))
                .toList();
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.frame(schema(field("x", FLOAT64), field("y", FLOAT64), field("z", FLOAT64)), powers)
                            .select(X.log10(), X.log(10), Y.log2(), Y.log(2), col("z").log(3))))
                    .isEqualTo(IntStream.rangeClosed(-22, 22)
                            .mapToObj(i -> row(1.0 * i, 1.0 * i, 45.0 * i, 45.0 * i, 1.0 * Math.abs(i)))
                            .toList());
        }
    }

    @OnBothBackends
    void functionsOfExactNumbersAgreeWithDuckDb(BackendKind kind) {
        Schema schema = schema(
                field("tiny", INT8),
                field("octet", UINT8),
                field("x", INT32),
                field("y", INT64),
                field("u", UINT64),
                field("d", decimal(38, 4)),
                field("e", decimal(5, 2)));
        List<List<Object>> rows = new ArrayList<>(new RandomTables(2).rows(schema, 300));
        rows.add(row(-128L, 255L, (long) Integer.MIN_VALUE, Long.MIN_VALUE, -1L, null, new BigDecimal("0.00")));
        rows.add(row(127L, 128L, (long) Integer.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, null, null));
        Expr tiny = col("tiny");
        Expr octet = col("octet");
        Expr u = col("u");
        // DuckDB gives an unsigned number, and our tables give its bits.
        String bits = "(((%s)::HUGEINT + 9223372036854775808) %% 18446744073709551616 - 9223372036854775808)";
        new DuckDbComparison(schema, rows)
                .same(X.bitAnd(Y), "x & y")
                .same(tiny.bitOr(octet), "tiny | octet")
                .same(X.bitXor(-2), "xor(x, -2)")
                .same(u.bitAnd(octet), "u & octet")
                .same(u.bitXor(5), bits.formatted("xor(u, 5)"))
                .same(tiny.bitNot(), "~tiny")
                .same(octet.bitNot().plus(0), "~octet")
                .same(u.bitNot().plus(0), "~u")
                .same(tiny.bitCount(), "bit_count(tiny)")
                .same(X.bitCount(), "bit_count(x)")
                .same(u.bitCount(), "bit_count(u)")
                .same(octet.shiftLeft(octet.mod(56)), "octet::BIGINT << (octet % 56)")
                .same(u.shiftRight(1).shiftLeft(1).plus(0), "(u >> 1) << 1")
                .same(Y.shiftRight(tiny), "y >> tiny")
                .same(u.shiftRight(octet).plus(0), "u >> octet")
                .same(Y.sign(), "sign(y)")
                .same(u.sign(), "sign(u)")
                .same(col("d").sign(), "sign(d)")
                .same(X.isFinite(), "isfinite(x)")
                .same(greatest(tiny, X, Y, u), "greatest(tiny, x, y, u)")
                .same(least(col("d"), col("e"), 0), "least(d, e, 0)")
                .near(col("e").exp(), "exp(e)", 2)
                .check(kind);
    }

    @OnBothBackends
    void aShiftToTheLeftLosesNoBit(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(INT64, 0L, 1L, null);
            assertThat(f.values(frame, X.shiftLeft(62))).containsExactly(0L, 1L << 62, null);
            assertThat(f.values(f.column(INT64, 0L), X.shiftLeft(100))).containsExactly(0L);
            assertThatThrownBy(() -> f.values(frame, X.shiftLeft(63)))
                    .hasMessage("Overflow in shiftLeft(x, 63): a value does not fit int64.");
            assertThatThrownBy(() -> f.values(f.column(INT64, 1L, -3L), X.shiftLeft(2)))
                    .hasMessage(
                            "Bad value in shiftLeft(x, 2): -3 cannot be shifted left by 2, since neither may be negative.");
            assertThatThrownBy(() -> f.values(frame, X.shiftLeft(-1))).hasMessageContaining("shifted left by -1");
            assertThatThrownBy(() -> f.values(f.column(FLOAT64, 1.0), X.bitAnd(1)))
                    .hasMessageContaining("x is float64, but int64 is needed");
        }
    }
}
