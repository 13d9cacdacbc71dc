package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.TemporalUnit;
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
     * {@code LocalDate}, {@code LocalDateTime}, {@code Instant}, {@code OffsetDateTime}, {@code ZonedDateTime} or
     * {@code Duration}. A {@code float[]} or {@code double[]} is copied,
     * and is a vector. An {@code Expr} is returned as it is.
     */
    public static Expr lit(@Nullable Object value) {
        return value instanceof Expr expr ? expr : new Expr(Literals.of(value), null);
    }

    /** A constant of this type whose value each run of a {@link PreparedFrame} gives by name. The type cannot be nested. */
    public static Expr parameter(String name, ArrowType type) {
        ValueType declared = simpleType(type, "Parameter \"" + name + "\" cannot be " + type + ".");
        return new Expr(new UnresolvedExpr.Parameter(requireNonNull(name), declared), null);
    }

    /** SQL's CASE: {@code when(a, 1, when(b, 2, null))}. A null condition is false, and only the chosen value can fail. */
    public static Expr when(Expr condition, @Nullable Object then, @Nullable Object otherwise) {
        return function("when", condition, then, otherwise);
    }

    /** Begins a CASE with any number of branches: {@code when(a, 1).when(b, 2).otherwise(3)}. The first true condition counts. */
    public static Cases when(Expr condition, @Nullable Object then) {
        return new Cases(List.of()).when(condition, then);
    }

    /** The branches of a CASE so far. Immutable. */
    public static final class Cases {
        private final List<Expr> branches;

        private Cases(List<Expr> branches) {
            this.branches = branches;
        }

        public Cases when(Expr condition, @Nullable Object then) {
            return new Cases(Lists.concat(branches, List.of(condition, lit(then))));
        }

        /** The value, which may be null, if no condition is true. */
        public Expr otherwise(@Nullable Object value) {
            return function("case", Lists.concat(branches, List.of(lit(value))).toArray());
        }
    }

    /** The first value that is not null. */
    public static Expr coalesce(Expr first, @Nullable Object... others) {
        return function("coalesce", prepend(first, others));
    }

    /** Joins strings. */
    public static Expr concat(Object first, Object... others) {
        return function("concat", prepend(first, others));
    }

    /** Skips nulls. */
    public static Expr greatest(Object first, @Nullable Object... others) {
        return function("greatest", prepend(first, others));
    }

    /** Skips nulls. */
    public static Expr least(Object first, @Nullable Object... others) {
        return function("least", prepend(first, others));
    }

    /** A list of these values, in their common type. Nulls stay. */
    public static Expr list(Object first, @Nullable Object... others) {
        return function("list", prepend(first, others));
    }

    /** A struct whose fields are named as {@link Frame#select} would name its columns. */
    public static Expr struct(Expr first, Expr... others) {
        return function(
                "struct",
                Stream.concat(Stream.of(first), Stream.of(others))
                        .flatMap(field -> Stream.of(field.output().name(), field))
                        .toArray());
    }

    /** Java passes a lone {@code null} among variable arguments as the array itself. */
    private static @Nullable Object[] prepend(Object first, @Nullable Object @Nullable [] others) {
        return Stream.concat(Stream.of(first), Arrays.stream(others == null ? new Object[1] : others))
                .toArray();
    }

    /** A call of the registered function of this name. */
    private static Expr function(String function, @Nullable Object... operands) {
        List<UnresolvedExpr> arguments = arguments(operands);
        return call(function, arguments, spell(function, arguments));
    }

    private static List<UnresolvedExpr> arguments(@Nullable Object... operands) {
        return Arrays.stream(operands).map(operand -> lit(operand).unresolved).toList();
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

    /** To a date or a timestamp, a {@code Duration} adds elapsed time, and a {@code Period} months and then days on the zone's calendar. */
    public Expr plus(Object other) {
        return other instanceof Period period ? shifted(period, " + " + period) : infix("add", "+", other);
    }

    /** It takes what {@link #plus} does. One timestamp minus another is a duration, and one date minus another is the days. */
    public Expr minus(Object other) {
        return other instanceof Period period
                ? shifted(period.negated(), " - " + period)
                : infix("subtract", "-", other);
    }

    @SuppressWarnings("JavaPeriodGetDays") // The months go along.
    private Expr shifted(Period period, String text) {
        return call(
                "plusPeriod", arguments(this, period.toTotalMonths(), period.getDays()), "(" + unresolved + text + ")");
    }

    /** A duration can be multiplied by an integer. */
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

    /** A float64, like the logarithms and the trigonometric functions, which take and give radians. */
    public Expr exp() {
        return function("exp", this);
    }

    public Expr ln() {
        return function("ln", this);
    }

    public Expr log2() {
        return function("log2", this);
    }

    public Expr log10() {
        return function("log10", this);
    }

    public Expr log(Object base) {
        return function("log", this, base);
    }

    public Expr sin() {
        return function("sin", this);
    }

    public Expr cos() {
        return function("cos", this);
    }

    public Expr tan() {
        return function("tan", this);
    }

    public Expr asin() {
        return function("asin", this);
    }

    public Expr acos() {
        return function("acos", this);
    }

    public Expr atan() {
        return function("atan", this);
    }

    /** The angle of the point that has this y. */
    public Expr atan2(Object x) {
        return function("atan2", this, x);
    }

    public Expr toDegrees() {
        return function("toDegrees", this);
    }

    public Expr toRadians() {
        return function("toRadians", this);
    }

    /** -1, 0 or 1 as an int32, and 0 for NaN. */
    public Expr sign() {
        return function("sign", this);
    }

    public Expr isNaN() {
        return function("isNaN", this);
    }

    public Expr isInfinite() {
        return function("isInfinite", this);
    }

    public Expr isFinite() {
        return function("isFinite", this);
    }

    public Expr bitAnd(Object other) {
        return function("bitAnd", this, other);
    }

    public Expr bitOr(Object other) {
        return function("bitOr", this, other);
    }

    public Expr bitXor(Object other) {
        return function("bitXor", this, other);
    }

    public Expr bitNot() {
        return function("bitNot", this);
    }

    public Expr bitCount() {
        return function("bitCount", this);
    }

    /** On 64 bits. A negative operand and a lost bit are errors. */
    public Expr shiftLeft(Object bits) {
        return function("shiftLeft", this, bits);
    }

    /** Keeps the sign. A count outside of 0 to 63 gives 0. */
    public Expr shiftRight(Object bits) {
        return function("shiftRight", this, bits);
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
        return cast("cast", type);
    }

    /** Null where {@link #cast} would fail for the value. */
    public Expr tryCast(ArrowType type) {
        return cast("tryCast", type);
    }

    private Expr cast(String function, ArrowType type) {
        ValueType target = simpleType(type, "There is no cast of " + unresolved + " to " + type + ".");
        return withConstant(function, Literal.nullOf(target), function + "(" + unresolved + " as " + target + ")");
    }

    private static ValueType simpleType(ArrowType type, String refusal) {
        if (type.isComplex()
                || (type instanceof ArrowType.Decimal decimal
                        && decimal.getPrecision() < Math.max(1, decimal.getScale()))) {
            throw new IllegalArgumentException(refusal);
        }
        return ValueType.of(Types.normalize(new Schema(List.of(Field.nullable("cast", type))))
                .getFields()
                .get(0));
    }

    public Expr eq(Object other) {
        return infix("equal", "=", other);
    }

    /** Never null: two nulls are equal, and a null differs from any value. */
    public Expr eqNullSafe(@Nullable Object other) {
        return infix("not_distinct", "<=>", other);
    }

    /** Null if this equals the other, and otherwise this. */
    public Expr nullIf(Object other) {
        return function("nullIf", this, other);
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

    /** {@link #like}, where each code point counts as its lower case. */
    public Expr ilike(String pattern) {
        return function("ilike", this, pattern);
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

    /**
     * Like {@link #replaceMatches}, but {@code $0} to {@code $9} stand for groups, and a backslash escapes the next character.
     * A group that is used must not be optional, repeated or in an alternative.
     */
    public Expr replaceGroups(String regex, String replacement) {
        return function("replaceGroups", this, regex, replacement);
    }

    public Expr replace(String target, String replacement) {
        return function("replace", this, target, replacement);
    }

    /** Counts code points, from 1. */
    public Expr substring(int start, int length) {
        return function("substring", this, start, length);
    }

    /** The same with computed positions: a negative start counts from the end, and a negative length reaches backwards. */
    public Expr substring(Object start, Object length) {
        return function("substring", this, start, length);
    }

    /** All from this position on. */
    public Expr substring(Object start) {
        return function("substring", this, start);
    }

    /** The first code points, or for a negative count all but so many of the last. */
    public Expr left(Object count) {
        return function("left", this, count);
    }

    /** The last code points, or for a negative count all but so many of the first. */
    public Expr right(Object count) {
        return function("right", this, count);
    }

    /** Where the text first starts, from 1, or 0 if it does not occur. */
    public Expr position(Object text) {
        return function("position", this, text);
    }

    /** A list of the parts between separators. */
    public Expr split(String separator) {
        return function("split", this, separator);
    }

    /** One of those parts, from 1 or backwards from -1, or the empty text. */
    public Expr splitPart(String separator, Object number) {
        return function("splitPart", this, separator, number);
    }

    /** Exactly so many code points: the fill is repeated before the text, or its end is cut. */
    public Expr padLeft(Object length, Object fill) {
        return function("padLeft", this, length, fill);
    }

    /** The same with the fill behind the text. */
    public Expr padRight(Object length, Object fill) {
        return function("padRight", this, length, fill);
    }

    public Expr reverse() {
        return function("reverse", this);
    }

    /** The code points of a string. */
    public Expr length() {
        return function("length", this);
    }

    /** Removes spaces from both ends. */
    public Expr trim() {
        return function("trim", this);
    }

    /** Removes any of these code points from both ends. */
    public Expr trim(String characters) {
        return function("trimBoth", this, characters);
    }

    public Expr trimStart() {
        return function("trimStart", this, " ");
    }

    public Expr trimStart(String characters) {
        return function("trimStart", this, characters);
    }

    public Expr trimEnd() {
        return function("trimEnd", this, " ");
    }

    public Expr trimEnd(String characters) {
        return function("trimEnd", this, characters);
    }

    public Expr upper() {
        return function("upper", this);
    }

    public Expr lower() {
        return function("lower", this);
    }

    /** Like the other parts of a URL, it is as written, or null if the URL has none. */
    public Expr urlScheme() {
        return function("urlScheme", this);
    }

    public Expr urlHost() {
        return function("urlHost", this);
    }

    public Expr urlPort() {
        return function("urlPort", this);
    }

    /** It may be empty, but is never missing. */
    public Expr urlPath() {
        return function("urlPath", this);
    }

    public Expr urlQuery() {
        return function("urlQuery", this);
    }

    public Expr urlFragment() {
        return function("urlFragment", this);
    }

    /** The decoded value of the query's first parameter with this name. */
    public Expr urlParameter(String name) {
        return function("urlParameter", this, name);
    }

    /**
     * The value at a path such as {@code $.items[0].name}, as text, or null if there is none. A string loses its quotes and escapes.
     * Text that is not JSON is an error.
     */
    public Expr json(String path) {
        return function("json", this, path);
    }

    /** Whether the string is JSON that {@link #json} can read. */
    public Expr isJson() {
        return function("isJson", this);
    }

    /** The digest of text or bytes, in lower-case hexadecimal. */
    public Expr md5() {
        return function("md5", this);
    }

    /** The digest of text or bytes, in lower-case hexadecimal. */
    public Expr sha256() {
        return function("sha256", this);
    }

    /** An int64 that is the same on both backends and in every release. Null for a null. */
    public Expr hash() {
        return function("hash", this);
    }

    /** The same instant as a timestamp in this zone, whose calendar and clock the other functions then use. */
    public Expr atZone(ZoneId zone) {
        return function("atZone", this, zone.getId());
    }

    /** The instant at which this zone's clocks show a date, or a timestamp without a zone. */
    public Expr assumeZone(ZoneId zone) {
        return function("assumeZone", this, zone.getId());
    }

    /** What the clocks of the timestamp's zone show. */
    public Expr withoutZone() {
        return function("withoutZone", this);
    }

    /** Like the other calendar functions, it takes a date or a timestamp, and follows the timestamp's zone. */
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

    public Expr dayOfYear() {
        return function("dayOfYear", this);
    }

    /** From 1 to 53. Weeks start on Monday, and the first has 4 January. */
    public Expr isoWeek() {
        return function("isoWeek", this);
    }

    /** The year that {@link #isoWeek} counts in. */
    public Expr isoYear() {
        return function("isoYear", this);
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

    /** The complete units from this to the other. A unit is a {@code ChronoUnit} or {@code IsoFields.QUARTER_YEARS}. */
    public Expr until(Object other, TemporalUnit unit) {
        return function("until", this, other, unit.toString());
    }

    /** The start of the unit that this lies in, in its own type. Weeks start on Monday. */
    public Expr truncate(TemporalUnit unit) {
        return function("truncate", this, unit.toString());
    }

    /** The start of the span that this lies in. Spans lie on the zone's clocks, and count from Monday, 3 January 2000. */
    public Expr bucket(Duration width) {
        return function("bucket", this, width);
    }

    /** The same for spans of days, or of months from January 2000. */
    @SuppressWarnings("JavaPeriodGetDays") // The months go along.
    public Expr bucket(Period width) {
        return function("bucketPeriod", this, width.toTotalMonths(), width.getDays());
    }

    /** The units since 1970 began in UTC, or the units in a duration, rounded down. */
    public Expr toEpoch(TemporalUnit unit) {
        return function("toEpoch", this, unit.toString());
    }

    /** The timestamp in UTC that lies this many units after 1970 began. */
    public Expr fromEpoch(TemporalUnit unit) {
        return function("fromEpoch", this, unit.toString());
    }

    /** A date or a timestamp as text, by a {@code strftime} pattern such as {@code %Y-%m-%d %H:%M}. */
    public Expr format(String pattern) {
        return function("format", this, pattern);
    }

    /** Reads text by a pattern as {@link #format} takes it. Text that does not fit is an error. */
    public Expr parseDate(String pattern) {
        return function("parseDate", this, pattern);
    }

    /** The same for a timestamp, which is in UTC if the pattern has an offset, and otherwise has no zone. */
    public Expr parseTimestamp(String pattern) {
        return function("parseTimestamp", this, pattern);
    }

    /** Null for text that does not fit. */
    public Expr tryParseDate(String pattern) {
        return function("tryParseDate", this, pattern);
    }

    /** Null for text that does not fit. */
    public Expr tryParseTimestamp(String pattern) {
        return function("tryParseTimestamp", this, pattern);
    }

    /** A field of a struct. */
    public Expr field(String field) {
        return withConstant("field", Literal.of(field), unresolved + "." + field);
    }

    /** The elements of a list, or the entries of a map. */
    public Expr size() {
        return function("size", this);
    }

    /** An element of a list, from 1 or backwards from -1, or null if there is none. */
    public Expr element(Object position) {
        return function("element", this, position);
    }

    /** Whether a list contains the value. */
    public Expr hasElement(Object value) {
        return function("hasElement", this, value);
    }

    /** The elements between two positions as {@link #element} counts them, both included. */
    public Expr slice(Object from, Object to) {
        return function("slice", this, from, to);
    }

    /** A map's value for the key, or null. */
    public Expr lookup(Object key) {
        return function("lookup", this, key);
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
