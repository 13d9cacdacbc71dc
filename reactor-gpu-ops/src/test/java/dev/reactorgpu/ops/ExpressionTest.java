package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.coalesce;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.concat;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.DATE;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.MICROS;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class ExpressionTest {
    private static final Expr X = col("x");
    private static final double NAN = Double.NaN;

    private static BigDecimal dec(String text) {
        return new BigDecimal(text);
    }

    private static long day(String text) {
        return LocalDate.parse(text).toEpochDay();
    }

    @OnBothBackends
    void logicHasThreeValues(BackendKind kind) {
        List<List<Object>> pairs = new ArrayList<>();
        for (Object a : row(true, false, null)) {
            row(true, false, null).forEach(b -> pairs.add(row(a, b)));
        }
        try (Fixture f = Fixture.open(kind)) {
            Frame frame =
                    f.frame(schema(field("a", ArrowType.Bool.INSTANCE), field("b", ArrowType.Bool.INSTANCE)), pairs);
            assertThat(f.values(frame, col("a").and(col("b"))))
                    .containsExactly(true, false, null, false, false, false, null, false, null);
            assertThat(f.values(frame, col("a").or(col("b"))))
                    .containsExactly(true, true, true, true, false, null, true, null, null);
            assertThat(f.rows(frame.filter(col("a").not()))).hasSize(3);
            assertThat(f.rows(f.column(INT32, 1L, 2L, null)
                            .select(
                                    X.in(1, 5),
                                    X.in(1, null),
                                    X.in(),
                                    X.between(2, 3),
                                    coalesce(X, null, 7),
                                    when(X.eq(1), "one", "other"),
                                    X.in(dec("2.0"), 1L << 40))))
                    .containsExactly(
                            row(true, true, false, false, 1L, "one", false),
                            row(false, null, false, true, 2L, "other", true),
                            row(null, null, false, null, 7L, "other", null));
        }
    }

    @OnBothBackends
    void nanEqualsItselfAndIsLargestAndBothZerosAreEqual(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(FLOAT64, 1.0, NAN, 2.0, -0.0, null);
            assertThat(f.values(frame, X.eq(NAN))).containsExactly(false, true, false, false, null);
            assertThat(f.values(frame, X.gt(Double.POSITIVE_INFINITY)))
                    .containsExactly(false, true, false, false, null);
            assertThat(f.values(frame, X.in(0.0, NAN))).containsExactly(false, true, false, true, null);
            assertThat(f.values(frame, lit(1).div(X))).containsExactly(1.0, NAN, 0.5, Double.NEGATIVE_INFINITY, null);
            assertThat(f.rows(frame.aggregate(Aggregate.min(X), Aggregate.max(X))))
                    .containsExactly(row(-0.0, NAN));
            assertThat(f.values(frame.sort(X.desc()), X)).containsExactly(NAN, 2.0, 1.0, -0.0, null);
            assertThat(f.values(frame.sort(X.asc().nullsFirst()), X)).containsExactly(null, -0.0, 1.0, 2.0, NAN);
        }
    }

    @OnBothBackends
    void roundsHalfAwayFromZero(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(Types.decimal(3, 2), dec("9.95"), dec("-0.25"), dec("2.00"))
                            .select(X.round(1), X.floor(), X.ceil(), X.abs(), X.negate())))
                    .containsExactly(
                            row(dec("10.0"), dec("9"), dec("10"), dec("9.95"), dec("-9.95")),
                            row(dec("-0.3"), dec("-1"), dec("0"), dec("0.25"), dec("0.25")),
                            row(dec("2.0"), dec("2"), dec("2"), dec("2.00"), dec("-2.00")));
            assertThat(f.rows(f.column(FLOAT64, 6.25, -2.5, 1e308)
                            .select(X.round(0), X.round(1), X.floor(), X.ceil(), X.sqrt(), X.mod(2))))
                    .containsExactly(
                            row(6.0, 6.3, 6.0, 7.0, 2.5, 0.25),
                            row(-3.0, -2.5, -3.0, -2.0, NAN, -0.5),
                            row(1e308, 1e308, 1e308, 1e308, 1e154, 0.0));
        }
    }

    @OnBothBackends
    void anErrorNamesTheExpressionAndCountsOnlyWhereTheValueIsNeeded(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(INT64, 0L, 5L, Long.MIN_VALUE);
            Expr share = lit(10).div(X);
            assertThatThrownBy(() -> f.values(frame, share.plus(1))).hasMessage("Division by zero in (10 / x).");
            assertThatThrownBy(() -> f.values(frame, X.abs()))
                    .hasMessage("Overflow in abs(x): a value does not fit int64.");
            assertThatThrownBy(() -> f.values(frame, share.cast(STRING).upper()))
                    .hasMessage("Division by zero in (10 / x).");
            assertThat(f.values(frame, when(X.ne(0), concat(share.cast(STRING), "!"), "none")))
                    .containsExactly("none", "2!", "0!");
            assertThat(f.values(frame, share.gt(1).and(X.ne(0)))).containsExactly(false, true, false);
            assertThat(f.values(frame, when(X.eq(1), lit(1).div(0), 3))).containsExactly(3L, 3L, 3L);
            Frame nonZero = frame.join(f.column(INT64, 5L), JoinType.INNER, JoinOn.on("x"));
            assertThat(f.rows(nonZero.filter(share.eq(2)))).containsExactly(row(5L));
        }
    }

    @OnBothBackends
    void stringFunctionsCountCodePoints(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(STRING, " Éa😀b ", "", null, "50%_x\n");
            assertThat(f.rows(frame.select(
                            X.length(),
                            X.substring(3, 2),
                            X.trim(),
                            X.upper(),
                            X.lower(),
                            concat("<", X, ">"),
                            X.replace("a", "--"))))
                    .containsExactly(
                            row(6L, "a😀", "Éa😀b", " ÉA😀B ", " éa😀b ", "< Éa😀b >", " É--😀b "),
                            row(0L, "", "", "", "", "<>", ""),
                            row(null, null, null, null, null, null, null),
                            row(6L, "%_", "50%_x\n", "50%_X\n", "50%_x\n", "<50%_x\n>", "50%_x\n"));
            assertThat(f.rows(frame.select(
                            X.like("%a_b%"),
                            X.like("%"),
                            X.like("__\\%\\___"),
                            X.contains("%_"),
                            X.startsWith(" É"),
                            X.endsWith("b"),
                            X.lt("5"))))
                    .containsExactly(
                            row(true, true, false, false, true, false, true),
                            row(false, true, false, false, false, false, true),
                            row(null, null, null, null, null, null, null),
                            row(false, true, true, true, false, false, false));
            assertThat(f.rows(frame.select(X.matches("^\\d{2}[%&]"), X.matches("a.b|^$"), X.matches("x$"))))
                    .containsExactly(
                            row(false, true, false),
                            row(false, true, false),
                            row(null, null, null),
                            row(true, false, false));
            assertThat(f.values(f.column(STRING, "😀", "\uFFFD").sort(X.asc()), X))
                    .containsExactly("\uFFFD", "😀");
        }
    }

    @OnBothBackends
    void caseMappingCanChangeTheLength(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(STRING, "Straße ǆ ΟΔΟΣ İı").select(X.upper(), X.lower())))
                    .containsExactly(row("STRASSE Ǆ ΟΔΟΣ İI", "straße ǆ οδοσ i\u0307ı"));
        }
    }

    @OnBothBackends
    void aValueThatLooksLikeCodeIsOnlyAValue(BackendKind kind) {
        String odd = "'); DROP TABLE t; -- \" */ #r \\ \0";
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(STRING, odd, "plain").rename("x", odd);
            assertThat(f.values(frame.filter(col(odd).eq(odd).and(col(odd).in(odd, "z"))), concat(col(odd), odd)))
                    .containsExactly(odd + odd);
        }
    }

    @OnBothBackends
    void datesFollowTheCalendar(BackendKind kind) {
        Random random = new Random(1);
        List<LocalDateTime> moments = Stream.concat(
                        Stream.of(
                                LocalDateTime.parse("2024-01-31T23:59:59.5"),
                                LocalDateTime.parse("1969-12-31T23:59:59.999999"),
                                LocalDateTime.parse("2000-02-29T00:00")),
                        Stream.generate(() -> LocalDateTime.ofEpochSecond(
                                        random.nextLong(-60_000_000_000L, 250_000_000_000L), 0, ZoneOffset.UTC))
                                .limit(500))
                .toList();
        ToLongFunction<LocalDateTime> micros = moment -> moment.toEpochSecond(ZoneOffset.UTC) * 1_000_000
                + moment.get(java.time.temporal.ChronoField.MICRO_OF_SECOND);
        LocalDate origin = LocalDate.of(2001, 2, 3);
        try (Fixture f = Fixture.open(kind)) {
            Expr date = X.cast(DATE);
            Frame frame = f.column(
                            MICROS, moments.stream().map(micros::applyAsLong).toArray())
                    .select(
                            X.year(),
                            X.quarter(),
                            X.month(),
                            X.day(),
                            X.dayOfWeek(),
                            X.hour(),
                            X.minute(),
                            X.second(),
                            X.plusMonths(13),
                            date.plusMonths(-11),
                            date.plusDays(45),
                            date.daysUntil(origin),
                            date.cast(STRING),
                            date.cast(STRING).cast(DATE),
                            X.lt(origin));
            assertThat(f.rows(frame))
                    .isEqualTo(moments.stream()
                            .map(at -> {
                                LocalDate on = at.toLocalDate();
                                return row(
                                        (long) at.getYear(),
                                        (at.getMonthValue() + 2L) / 3,
                                        (long) at.getMonthValue(),
                                        (long) at.getDayOfMonth(),
                                        (long) at.getDayOfWeek().getValue(),
                                        (long) at.getHour(),
                                        (long) at.getMinute(),
                                        (long) at.getSecond(),
                                        micros.applyAsLong(at.plusMonths(13)),
                                        on.minusMonths(11).toEpochDay(),
                                        on.plusDays(45).toEpochDay(),
                                        origin.toEpochDay() - on.toEpochDay(),
                                        on.toString(),
                                        on.toEpochDay(),
                                        on.isBefore(origin));
                            })
                            .toList());
            assertThatThrownBy(() -> f.values(f.column(DATE, day("2020-01-01")), X.plusDays(Integer.MAX_VALUE)))
                    .hasMessageContaining("Overflow in plusDays(x, 2147483647)");
        }
    }

    @OnBothBackends
    void textThatSpellsNoValueIsAnError(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Expr money = X.cast(Types.decimal(4, 2));
            assertThat(f.values(f.column(STRING, "+1", "-0.125", "0099.99499", null), money))
                    .containsExactly(dec("1.00"), dec("-0.13"), dec("99.99"), null);
            for (String bad : List.of("", "-", "1.", ".5", " 1", "1e2", "1.2.3")) {
                assertThatThrownBy(() -> f.values(f.column(STRING, bad), money), bad)
                        .hasMessageContaining("Bad text in cast(x as decimal(4,2))");
            }
            for (String large : List.of("99.995", "9".repeat(60))) {
                assertThatThrownBy(() -> f.values(f.column(STRING, large), money), large)
                        .hasMessageContaining("Overflow");
            }
            for (String bad : List.of("2023-02-29", "2023-13-01", "2023-1-01", "20230101xx")) {
                assertThatThrownBy(() -> f.values(f.column(STRING, bad), X.cast(DATE)), bad)
                        .hasMessageContaining("Bad text");
            }
        }
    }

    @OnBothBackends
    void readsStructFieldsAndListLengths(BackendKind kind) {
        Schema nested = schema(Types.struct("x", true, List.of(field("name", STRING), listOf("tags", INT32))));
        try (Fixture f = Fixture.open(kind)) {
            Frame frame =
                    f.frame(nested, List.of(row(row("a", row(1L, null))), row((Object) null), row(row(null, row()))));
            assertThat(f.rows(frame.select(
                            X.field("name").upper(),
                            X.field("tags"),
                            X.field("tags").size(),
                            X.isNull())))
                    .containsExactly(
                            row("A", row(1L, null), 2L, false),
                            row(null, null, null, true),
                            row(null, row(), 0L, false));
        }
    }

    @Test
    void typesAreCheckedBeforeTheSourceIsSubscribedTo() {
        Schema columns = schema(
                field("x", STRING),
                field("d", Types.decimal(38, 20)),
                listOf("v", INT32),
                field("t", new ArrowType.Timestamp(org.apache.arrow.vector.types.TimeUnit.SECOND, "Asia/Tokyo")));
        Map<Expr, String> wrong = Map.of(
                X.plus(1),
                "Cannot compute (x + 1): x is string, but a number is needed.",
                col("y").abs(),
                "There is no column \"y\". The columns are [x, d, v, t].",
                col("d").times(col("d")),
                "(d * d): the product would have 40 places",
                col("v").eq(col("v")),
                "v is list<int32>, whose values cannot be compared",
                col("t").plus(1),
                "only a Duration or a Period moves a date or a timestamp",
                X.matches("(?=a)"),
                "\"(?\" is not part of the regular expressions",
                X.matches("(a?)+"),
                "repeats (a?), which can be empty",
                X.matches("(b|a{0})?$"),
                "\"{0\" is not part of",
                X.like("a\\"),
                "ends with a backslash",
                col("d").cast(DATE),
                "there is no cast from decimal(38,20) to date");
        AtomicInteger subscriptions = new AtomicInteger();
        Frame frame = Frame.from(Flux.<GpuTable>empty().doFirst(subscriptions::incrementAndGet), columns);
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            wrong.forEach((value, message) -> assertThatThrownBy(() -> f.values(frame, value))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining(message));
            assertThatThrownBy(() -> f.values(frame, X.eq(1)))
                    .hasMessage(
                            "In select: Cannot compute (x = 1): x is string and 1 is int32, which have no common type.");
            assertThatThrownBy(() -> f.rows(frame.filter(X))).hasMessageContaining("x is string, but bool is needed");
        }
        assertThat(subscriptions).hasValue(0);
        assertThatThrownBy(() -> lit(List.of(1))).hasMessageContaining("cannot be a literal");
    }
}
