package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.bind.Literals;
import dev.reactorgpu.ops.internal.bind.Syntax;
import dev.reactorgpu.ops.internal.expr.LikePattern;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A value that is computed from each row. Immutable.
 *
 * <p>An operand of type {@code Object} is another {@code Expr} or a value for {@link #lit}, so a string is never a
 * column's name. Types are checked when the plan is subscribed to, before it reads any rows. Integers and decimals give
 * the right value or an error, floats follow IEEE 754 except that NaN equals itself and is the largest, and null
 * operands give null unless a method says otherwise.
 */
public final class Expr {
    final Syntax syntax;
    private final @Nullable String name;

    Expr(Syntax syntax, @Nullable String name) {
        this.syntax = syntax;
        this.name = name;
    }

    public static Expr col(String column) {
        return new Expr(new Syntax.Name(requireNonNull(column)), null);
    }

    /**
     * A constant: null, a boxed primitive, or a {@code BigDecimal}, {@code BigInteger}, {@code String}, {@code byte[]},
     * {@code LocalDate}, {@code LocalDateTime} or {@code Instant}. An {@code Expr} is returned as it is.
     */
    public static Expr lit(@Nullable Object value) {
        return value instanceof Expr expr ? expr : new Expr(Literals.of(value), null);
    }

    /** SQL's CASE: {@code when(a, 1, when(b, 2, null))}. A null condition is false, and only the chosen value can fail. */
    public static Expr when(Expr condition, @Nullable Object then, @Nullable Object otherwise) {
        return function("when", (t, a) -> t.choose(a.get(0), a.get(1), a.get(2)), condition, then, otherwise);
    }

    /** The first value that is not null. */
    public static Expr coalesce(Expr first, @Nullable Object... others) {
        return function("coalesce", Terms::firstOf, prepend(first, others));
    }

    /** Joins strings. */
    public static Expr concat(Object first, Object... others) {
        return function("concat", (t, a) -> t.texts().apply(Op.CONCAT, a), prepend(first, others));
    }

    private static @Nullable Object[] prepend(Object first, @Nullable Object[] others) {
        return Stream.concat(Stream.of(first), Arrays.stream(others)).toArray();
    }

    private static Expr function(
            String function, BiFunction<Terms, List<Term>, Term> typing, @Nullable Object... operands) {
        List<Syntax> arguments =
                Arrays.stream(operands).map(operand -> lit(operand).syntax).toList();
        String text = arguments.stream().map(Syntax::toString).collect(Collectors.joining(", ", function + "(", ")"));
        return new Expr(new Syntax.Apply(text, arguments, typing), null);
    }

    private interface Binary {
        Term apply(Terms terms, Term left, Term right);
    }

    private Expr infix(String symbol, @Nullable Object other, Binary typing) {
        return spelled(symbol, other, (t, a) -> typing.apply(t, a.get(0), a.get(1)));
    }

    private Expr spelled(String symbol, @Nullable Object other, BiFunction<Terms, List<Term>, Term> typing) {
        Syntax right = lit(other).syntax;
        return new Expr(
                new Syntax.Apply("(" + syntax + " " + symbol + " " + right + ")", List.of(syntax, right), typing),
                null);
    }

    /** The settings are only for the text. */
    private Expr unary(String function, BiFunction<Terms, Term, Term> typing, Object... settings) {
        return function(function, (t, a) -> typing.apply(t, a.get(0)), prepend(this, settings));
    }

    /** Names the column that this makes. Without a name, a column keeps its own and anything else gets its text. */
    public Expr as(String column) {
        return new Expr(syntax, requireNonNull(column));
    }

    Syntax.Output output() {
        return new Syntax.Output(name != null ? name : syntax.toString(), syntax);
    }

    /** Ascending, with nulls last. */
    public SortKey asc() {
        return new SortKey(this, false, false);
    }

    /** Descending, with nulls last. */
    public SortKey desc() {
        return new SortKey(this, true, false);
    }

    public Expr plus(Object other) {
        return infix("+", other, (t, a, b) -> t.arithmetic().add(a, b));
    }

    public Expr minus(Object other) {
        return infix("-", other, (t, a, b) -> t.arithmetic().subtract(a, b));
    }

    public Expr times(Object other) {
        return infix("*", other, (t, a, b) -> t.arithmetic().multiply(a, b));
    }

    /** Integers divide towards zero. Decimals get six more places than either has, rounded half away from zero. */
    public Expr div(Object other) {
        return infix("/", other, (t, a, b) -> t.arithmetic().divide(a, b));
    }

    /** The remainder, with the sign of this value. */
    public Expr mod(Object other) {
        return infix("%", other, (t, a, b) -> t.arithmetic().remainder(a, b));
    }

    public Expr negate() {
        return unary("negate", (t, a) -> t.arithmetic().sign(Op.NEGATE, a));
    }

    public Expr abs() {
        return unary("abs", (t, a) -> t.arithmetic().sign(Op.ABS, a));
    }

    public Expr sqrt() {
        return unary("sqrt", (t, a) -> t.arithmetic().sqrt(a));
    }

    /** Rounds half away from zero, to between 0 and 38 places. */
    public Expr round(int places) {
        return unary("round", (t, a) -> t.arithmetic().round(a, places), places);
    }

    public Expr floor() {
        return unary("floor", (t, a) -> t.arithmetic().whole(Op.FLOOR, a));
    }

    public Expr ceil() {
        return unary("ceil", (t, a) -> t.arithmetic().whole(Op.CEIL, a));
    }

    /** A value that does not fit, and text that does not spell one, are errors. Numbers round half away from zero. */
    public Expr cast(ArrowType type) {
        ValueType target = ValueType.of(Types.normalize(new Schema(List.of(Field.nullable("cast", castable(type)))))
                .getFields()
                .get(0));
        return new Expr(
                new Syntax.Apply(
                        "cast(" + syntax + " as " + target + ")", List.of(syntax), (t, a) -> t.cast(a.get(0), target)),
                null);
    }

    private ArrowType castable(ArrowType type) {
        if (type.isComplex()
                || (type instanceof ArrowType.Decimal decimal
                        && decimal.getPrecision() < Math.max(1, decimal.getScale()))) {
            throw new IllegalArgumentException("There is no cast of " + syntax + " to " + type + ".");
        }
        return type;
    }

    public Expr eq(Object other) {
        return infix("=", other, Terms::equal);
    }

    public Expr ne(Object other) {
        return infix("<>", other, (t, a, b) -> t.not(t.equal(a, b)));
    }

    public Expr lt(Object other) {
        return infix("<", other, Terms::less);
    }

    public Expr le(Object other) {
        return infix("<=", other, Terms::lessOrEqual);
    }

    public Expr gt(Object other) {
        return infix(">", other, (t, a, b) -> t.less(b, a));
    }

    public Expr ge(Object other) {
        return infix(">=", other, (t, a, b) -> t.lessOrEqual(b, a));
    }

    /** Both ends are included. */
    public Expr between(Object low, Object high) {
        return function(
                "between",
                (t, a) -> t.and(t.lessOrEqual(a.get(1), a.get(0)), t.lessOrEqual(a.get(0), a.get(2))),
                this,
                low,
                high);
    }

    /** Equal to any of the candidates. As in SQL, it is null instead of false if one of them is null. */
    public Expr in(@Nullable Object... candidates) {
        return function("in", (t, a) -> t.in(a.get(0), a.subList(1, a.size())), prepend(this, candidates));
    }

    public Expr in(Collection<?> candidates) {
        return in(candidates.toArray());
    }

    /** Never null. */
    public Expr isNull() {
        return unary("isNull", Terms::isNull);
    }

    /** Never null. */
    public Expr isNotNull() {
        return unary("isNotNull", (t, a) -> t.not(t.isNull(a)));
    }

    /** False if either side is, even if the other is null or fails. */
    public Expr and(Object other) {
        return spelled("AND", other, Syntax.Junction.AND);
    }

    /** True if either side is, even if the other is null or fails. */
    public Expr or(Object other) {
        return spelled("OR", other, Syntax.Junction.OR);
    }

    public Expr not() {
        return unary("not", Terms::not);
    }

    /** {@code %} stands for any text and {@code _} for one code point, unless a backslash comes first. */
    public Expr like(String pattern) {
        return unary("like", (t, a) -> t.texts().like(a, pattern), pattern);
    }

    public Expr startsWith(String prefix) {
        return unary("startsWith", (t, a) -> t.texts().like(a, LikePattern.quote(prefix) + "%"), prefix);
    }

    public Expr endsWith(String suffix) {
        return unary("endsWith", (t, a) -> t.texts().like(a, "%" + LikePattern.quote(suffix)), suffix);
    }

    public Expr contains(String text) {
        return unary("contains", (t, a) -> t.texts().like(a, "%" + LikePattern.quote(text) + "%"), text);
    }

    /**
     * Whether the regular expression is found anywhere. {@code ^} and {@code $} match only at the very ends. Look-around,
     * back references, flags, possessive quantifiers, nested classes, empty alternatives, repeated groups that can be
     * empty, a count of zero, counts that multiply to more than 999 and escaped letters other than {@code dDsSwWnrt} are refused.
     */
    public Expr matches(String regex) {
        return unary("matches", (t, a) -> t.texts().matches(a, regex), regex);
    }

    /**
     * A group of the first match, or null if there is none. Group 0 is the whole match. Besides what {@link #matches}
     * refuses, the pattern must not match an empty text, and the group must not be optional, repeated or in an alternative.
     */
    public Expr extract(String regex, int group) {
        return unary("extract", (t, a) -> t.texts().extract(a, regex, group), regex, group);
    }

    /**
     * Replaces every match with the replacement as it is, so {@code $1} names no group. Besides what {@link #matches}
     * refuses, the pattern must not match an empty text.
     */
    public Expr replaceMatches(String regex, String replacement) {
        return unary("replaceMatches", (t, a) -> t.texts().replaceMatches(a, regex, replacement), regex, replacement);
    }

    public Expr replace(String target, String replacement) {
        return unary("replace", (t, a) -> t.texts().replace(a, target, replacement), target, replacement);
    }

    /** Counts code points, from 1. */
    public Expr substring(int start, int length) {
        return unary("substring", (t, a) -> t.texts().substring(a, start, length), start, length);
    }

    /** The code points of a string. */
    public Expr length() {
        return unary("length", (t, a) -> t.texts().length(a));
    }

    /** Removes spaces from both ends. */
    public Expr trim() {
        return unary("trim", (t, a) -> t.texts().apply(Op.TRIM, List.of(a)));
    }

    public Expr upper() {
        return unary("upper", (t, a) -> t.texts().apply(Op.UPPER, List.of(a)));
    }

    public Expr lower() {
        return unary("lower", (t, a) -> t.texts().apply(Op.LOWER, List.of(a)));
    }

    /** Like the other calendar functions, it takes a date, or a timestamp in UTC or without a zone. */
    public Expr year() {
        return unary("year", (t, a) -> t.dates().part(Op.YEAR, a));
    }

    public Expr quarter() {
        return unary("quarter", (t, a) -> t.dates().quarter(a));
    }

    public Expr month() {
        return unary("month", (t, a) -> t.dates().part(Op.MONTH, a));
    }

    public Expr day() {
        return unary("day", (t, a) -> t.dates().part(Op.DAY, a));
    }

    /** From 1 for Monday to 7. */
    public Expr dayOfWeek() {
        return unary("dayOfWeek", (t, a) -> t.dates().dayOfWeek(a));
    }

    public Expr hour() {
        return unary("hour", (t, a) -> t.dates().timePart(a, 3600, 24));
    }

    public Expr minute() {
        return unary("minute", (t, a) -> t.dates().timePart(a, 60, 60));
    }

    public Expr second() {
        return unary("second", (t, a) -> t.dates().timePart(a, 1, 60));
    }

    public Expr plusDays(Object days) {
        return function("plusDays", (t, a) -> t.dates().plusDays(a.get(0), a.get(1)), this, days);
    }

    /** A day that the new month lacks becomes its last. */
    public Expr plusMonths(Object months) {
        return function("plusMonths", (t, a) -> t.dates().plusMonths(a.get(0), a.get(1)), this, months);
    }

    /** The days from this date to the other. Times of day are ignored. */
    public Expr daysUntil(Object other) {
        return function("daysUntil", (t, a) -> t.dates().daysBetween(a.get(0), a.get(1)), this, other);
    }

    /** A field of a struct. */
    public Expr field(String field) {
        return new Expr(
                new Syntax.Apply(syntax + "." + field, List.of(syntax), (t, a) -> t.field(a.get(0), field)), null);
    }

    /** The elements of a list, or the entries of a map. */
    public Expr size() {
        return unary("size", Terms::listLength);
    }

    @Override
    public String toString() {
        return syntax + (name == null ? "" : " as " + name);
    }
}
