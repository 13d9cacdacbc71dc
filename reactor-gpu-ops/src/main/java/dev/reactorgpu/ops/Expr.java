package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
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
    final UnresolvedExpr unresolved;
    private final @Nullable String name;

    Expr(UnresolvedExpr unresolved, @Nullable String name) {
        this.unresolved = unresolved;
        this.name = name;
    }

    public static Expr col(String column) {
        return new Expr(new UnresolvedExpr.Name(requireNonNull(column)), null);
    }

    /**
     * A constant: null, a boxed primitive, or a {@code BigDecimal}, {@code BigInteger}, {@code String}, {@code byte[]},
     * {@code LocalDate}, {@code LocalDateTime} or {@code Instant}. A {@code float[]} or {@code double[]} is copied,
     * and is a vector. An {@code Expr} is returned as it is.
     */
    public static Expr lit(@Nullable Object value) {
        return value instanceof Expr expr ? expr : new Expr(Literals.of(value), null);
    }

    /** SQL's CASE: {@code when(a, 1, when(b, 2, null))}. A null condition is false, and only the chosen value can fail. */
    public static Expr when(Expr condition, @Nullable Object then, @Nullable Object otherwise) {
        return function("when", condition, then, otherwise);
    }

    /** The first value that is not null. */
    public static Expr coalesce(Expr first, @Nullable Object... others) {
        return function("coalesce", prepend(first, others));
    }

    /** Joins strings. */
    public static Expr concat(Object first, Object... others) {
        return function("concat", prepend(first, others));
    }

    private static @Nullable Object[] prepend(Object first, @Nullable Object[] others) {
        return Stream.concat(Stream.of(first), Arrays.stream(others)).toArray();
    }

    /** A call of the registered function of this name. */
    private static Expr function(String function, @Nullable Object... operands) {
        List<UnresolvedExpr> arguments =
                Arrays.stream(operands).map(operand -> lit(operand).unresolved).toList();
        return call(function, arguments, spell(function, arguments));
    }

    static String spell(String function, List<UnresolvedExpr> arguments) {
        return arguments.stream().map(UnresolvedExpr::toString).collect(Collectors.joining(", ", function + "(", ")"));
    }

    private static Expr call(String function, List<UnresolvedExpr> arguments, String text) {
        return new Expr(new UnresolvedExpr.Call(function, arguments, text), null);
    }

    private Expr infix(String function, String operator, @Nullable Object other) {
        UnresolvedExpr right = lit(other).unresolved;
        return call(function, List.of(unresolved, right), "(" + unresolved + " " + operator + " " + right + ")");
    }

    /** A call with a constant that its text shows in its own way. */
    private Expr withConstant(String function, Literal constant, String text) {
        return call(function, List.of(unresolved, new UnresolvedExpr.Constant(constant, constant.toString())), text);
    }

    /** Names the column that this makes. Without a name, a column keeps its own and anything else gets its text. */
    public Expr as(String column) {
        return new Expr(unresolved, requireNonNull(column));
    }

    UnresolvedExpr.Aliased output() {
        return new UnresolvedExpr.Aliased(name != null ? name : unresolved.toString(), unresolved);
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
        return infix("add", "+", other);
    }

    public Expr minus(Object other) {
        return infix("subtract", "-", other);
    }

    public Expr times(Object other) {
        return infix("multiply", "*", other);
    }

    /** Integers divide towards zero. Decimals get six more places than either has, rounded half away from zero. */
    public Expr div(Object other) {
        return infix("divide", "/", other);
    }

    /** The remainder, with the sign of this value. */
    public Expr mod(Object other) {
        return infix("remainder", "%", other);
    }

    public Expr negate() {
        return function("negate", this);
    }

    public Expr abs() {
        return function("abs", this);
    }

    public Expr sqrt() {
        return function("sqrt", this);
    }

    /** A float64, by IEEE 754. The backends can differ in the last digit, except for whole powers of whole numbers below 2^53. */
    public Expr power(Object exponent) {
        return function("power", this, exponent);
    }

    /** Rounds half away from zero, to between 0 and 38 places. */
    public Expr round(int places) {
        return function("round", this, places);
    }

    public Expr floor() {
        return function("floor", this);
    }

    public Expr ceil() {
        return function("ceil", this);
    }

    /**
     * A value that does not fit, and text that does not spell one, are errors. Numbers round half away from zero. A list of
     * floats takes the float type for its elements, which round by IEEE 754.
     */
    public Expr cast(ArrowType type) {
        ValueType target = ValueType.of(Types.normalize(new Schema(List.of(Field.nullable("cast", castable(type)))))
                .getFields()
                .get(0));
        return withConstant("cast", Literal.nullOf(target), "cast(" + unresolved + " as " + target + ")");
    }

    private ArrowType castable(ArrowType type) {
        if (type.isComplex()
                || (type instanceof ArrowType.Decimal decimal
                        && decimal.getPrecision() < Math.max(1, decimal.getScale()))) {
            throw new IllegalArgumentException("There is no cast of " + unresolved + " to " + type + ".");
        }
        return type;
    }

    public Expr eq(Object other) {
        return infix("equal", "=", other);
    }

    public Expr ne(Object other) {
        return infix("not_equal", "<>", other);
    }

    public Expr lt(Object other) {
        return infix("less", "<", other);
    }

    public Expr le(Object other) {
        return infix("less_or_equal", "<=", other);
    }

    public Expr gt(Object other) {
        return infix("greater", ">", other);
    }

    public Expr ge(Object other) {
        return infix("greater_or_equal", ">=", other);
    }

    /** Both ends are included. */
    public Expr between(Object low, Object high) {
        return function("between", this, low, high);
    }

    /** Equal to any of the candidates. As in SQL, it is null instead of false if one of them is null. */
    public Expr in(@Nullable Object... candidates) {
        return function("in", prepend(this, candidates));
    }

    public Expr in(Collection<?> candidates) {
        return in(candidates.toArray());
    }

    /** Never null. */
    public Expr isNull() {
        return function("isNull", this);
    }

    /** Never null. */
    public Expr isNotNull() {
        return function("isNotNull", this);
    }

    /** False if either side is, even if the other is null or fails. */
    public Expr and(Object other) {
        return infix("and", "AND", other);
    }

    /** True if either side is, even if the other is null or fails. */
    public Expr or(Object other) {
        return infix("or", "OR", other);
    }

    public Expr not() {
        return function("not", this);
    }

    /** {@code %} stands for any text and {@code _} for one code point, unless a backslash comes first. */
    public Expr like(String pattern) {
        return function("like", this, pattern);
    }

    public Expr startsWith(String prefix) {
        return function("startsWith", this, prefix);
    }

    public Expr endsWith(String suffix) {
        return function("endsWith", this, suffix);
    }

    public Expr contains(String text) {
        return function("contains", this, text);
    }

    /**
     * Whether the regular expression is found anywhere. {@code ^} and {@code $} match only at the very ends. Look-around,
     * back references, flags, possessive quantifiers, nested classes, empty alternatives, repeated groups that can be
     * empty, a count of zero, counts that multiply to more than 999 and escaped letters other than {@code dDsSwWnrt} are refused.
     */
    public Expr matches(String regex) {
        return function("matches", this, regex);
    }

    /**
     * A group of the first match, or null if there is none. Group 0 is the whole match. Besides what {@link #matches}
     * refuses, the pattern must not match an empty text, and the group must not be optional, repeated or in an alternative.
     */
    public Expr extract(String regex, int group) {
        return function("extract", this, regex, group);
    }

    /**
     * Replaces every match with the replacement as it is, so {@code $1} names no group. Besides what {@link #matches}
     * refuses, the pattern must not match an empty text.
     */
    public Expr replaceMatches(String regex, String replacement) {
        return function("replaceMatches", this, regex, replacement);
    }

    public Expr replace(String target, String replacement) {
        return function("replace", this, target, replacement);
    }

    /** Counts code points, from 1. */
    public Expr substring(int start, int length) {
        return function("substring", this, start, length);
    }

    /** The code points of a string. */
    public Expr length() {
        return function("length", this);
    }

    /** Removes spaces from both ends. */
    public Expr trim() {
        return function("trim", this);
    }

    public Expr upper() {
        return function("upper", this);
    }

    public Expr lower() {
        return function("lower", this);
    }

    /** Like the other calendar functions, it takes a date, or a timestamp in UTC or without a zone. */
    public Expr year() {
        return function("year", this);
    }

    public Expr quarter() {
        return function("quarter", this);
    }

    public Expr month() {
        return function("month", this);
    }

    public Expr day() {
        return function("day", this);
    }

    /** From 1 for Monday to 7. */
    public Expr dayOfWeek() {
        return function("dayOfWeek", this);
    }

    public Expr hour() {
        return function("hour", this);
    }

    public Expr minute() {
        return function("minute", this);
    }

    public Expr second() {
        return function("second", this);
    }

    public Expr plusDays(Object days) {
        return function("plusDays", this, days);
    }

    /** A day that the new month lacks becomes its last. */
    public Expr plusMonths(Object months) {
        return function("plusMonths", this, months);
    }

    /** The days from this date to the other. Times of day are ignored. */
    public Expr daysUntil(Object other) {
        return function("daysUntil", this, other);
    }

    /** A field of a struct. */
    public Expr field(String field) {
        return withConstant("field", Literal.of(field), unresolved + "." + field);
    }

    /** The elements of a list, or the entries of a map. */
    public Expr size() {
        return function("size", this);
    }

    /**
     * The dot product, as a float64. Like the other vector functions, it takes lists of any float types, and gives null for
     * a vector with a null element. The other vector can be a {@code float[]} or {@code double[]}. Different widths are an error.
     */
    public Expr dot(Object other) {
        return function("dot", this, other);
    }

    /** From -1 to 1, or null if either vector has no direction: if it is zero, or has a NaN or an infinity. See {@link #dot}. */
    public Expr cosineSimilarity(Object other) {
        return function("cosineSimilarity", this, other);
    }

    /** The Euclidean distance between two vectors. See {@link #dot}. */
    public Expr l2Distance(Object other) {
        return function("l2Distance", this, other);
    }

    /** The Euclidean length of a vector, as a float64. */
    public Expr norm() {
        return function("norm", this);
    }

    /** The vector at length 1, in its own type, or null if it is empty or zero, or has a null, a NaN or an infinity. */
    public Expr normalize() {
        return function("normalize", this);
    }

    @Override
    public String toString() {
        return unresolved + (name == null ? "" : " as " + name);
    }
}
