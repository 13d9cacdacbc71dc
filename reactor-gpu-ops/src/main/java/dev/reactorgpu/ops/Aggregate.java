package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A function of a group of rows. It skips nulls, and all but the counts give null if no value is left. Where a method
 * takes a string, that is a column's name.
 */
public final class Aggregate {
    private static final Aggregate ROWS = new Aggregate(AggregateCall.COUNT_OF_ROWS, false);

    final AggregateCall call;
    private final boolean named;

    private Aggregate(AggregateCall call, boolean named) {
        this.call = call;
        this.named = named;
    }

    private static Aggregate of(String function, Expr... arguments) {
        return of(function, new SortKey[0], arguments);
    }

    private static Aggregate of(String function, SortKey[] order, Expr... arguments) {
        List<UnresolvedExpr> values =
                Stream.of(arguments).map(argument -> argument.unresolved).toList();
        List<UnresolvedExpr.Sorted> keys =
                Stream.of(order).map(key -> key.unresolved).toList();
        String text = Stream.concat(
                        values.stream().map(UnresolvedExpr::toString),
                        keys.stream().map(Aggregate::spell))
                .collect(Collectors.joining(", ", function + "(", ")"));
        return new Aggregate(AggregateCall.of(function, values, keys, text), false);
    }

    private static String spell(UnresolvedExpr.Sorted key) {
        return key.value()
                + (key.order().descending() ? " desc" : " asc")
                + (key.order().nullsFirst() ? " nulls first" : "");
    }

    private static Aggregate ofFraction(String function, Expr value, double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new IllegalArgumentException(
                    "The fraction of " + function + " must be from 0 to 1, but it is " + fraction + ".");
        }
        return of(function, value, Expr.lit(fraction));
    }

    private static Aggregate ofOrdered(String function, Expr value, SortKey[] order) {
        if (order.length == 0) {
            throw new IllegalArgumentException("Rows have no order of their own, so " + function
                    + " needs a sort key, such as col(\"time\").asc().");
        }
        return of(function, order, value);
    }

    /** Counts the rows. */
    public static Aggregate count() {
        return ROWS;
    }

    public static Aggregate count(Expr value) {
        return of("count", value);
    }

    public static Aggregate count(String column) {
        return count(Expr.col(column));
    }

    public static Aggregate countDistinct(Expr value) {
        return new Aggregate(
                count(value).call.distinctly(Expr.spell("countDistinct", List.of(value.unresolved))), false);
    }

    public static Aggregate countDistinct(String column) {
        return countDistinct(Expr.col(column));
    }

    /** An int64, a float64, a decimal of 38 digits, or a duration. It is an error only if the total itself does not fit. */
    public static Aggregate sum(Expr value) {
        return of("sum", value);
    }

    public static Aggregate sum(String column) {
        return sum(Expr.col(column));
    }

    public static Aggregate min(Expr value) {
        return of("min", value);
    }

    public static Aggregate min(String column) {
        return min(Expr.col(column));
    }

    public static Aggregate max(Expr value) {
        return of("max", value);
    }

    public static Aggregate max(String column) {
        return max(Expr.col(column));
    }

    /** The value in the row with the greatest key, among those where neither is null. If rows tie, it is the greatest of their values. */
    public static Aggregate argMax(Expr value, Expr key) {
        return of("argMax", value, key);
    }

    public static Aggregate argMax(String column, String key) {
        return argMax(Expr.col(column), Expr.col(key));
    }

    /** The value in the row with the least key, among those where neither is null. If rows tie, it is the least of their values. */
    public static Aggregate argMin(Expr value, Expr key) {
        return of("argMin", value, key);
    }

    public static Aggregate argMin(String column, String key) {
        return argMin(Expr.col(column), Expr.col(key));
    }

    /** Of decimals, a decimal with up to six more places, and of other numbers a float64. Durations and timestamps are rounded to their unit, and dates give a timestamp. */
    public static Aggregate mean(Expr value) {
        return of("mean", value);
    }

    public static Aggregate mean(String column) {
        return mean(Expr.col(column));
    }

    /** The sample variance as a float64, which is null for fewer than two values. */
    public static Aggregate variance(Expr value) {
        return of("variance", value);
    }

    public static Aggregate variance(String column) {
        return variance(Expr.col(column));
    }

    /** The square root of {@link #variance(Expr)}. */
    public static Aggregate stddev(Expr value) {
        return of("stddev", value);
    }

    public static Aggregate stddev(String column) {
        return stddev(Expr.col(column));
    }

    /** The sample covariance of the rows that have both values, which is null for fewer than two. */
    public static Aggregate covariance(Expr x, Expr y) {
        return of("covariance", x, y);
    }

    public static Aggregate covariance(String x, String y) {
        return covariance(Expr.col(x), Expr.col(y));
    }

    /** Pearson's coefficient of the rows that have both values. It is NaN if either does not vary. */
    public static Aggregate correlation(Expr x, Expr y) {
        return of("correlation", x, y);
    }

    public static Aggregate correlation(String x, String y) {
        return correlation(Expr.col(x), Expr.col(y));
    }

    /** Whether all values are true. */
    public static Aggregate boolAnd(Expr condition) {
        return of("boolAnd", condition);
    }

    public static Aggregate boolAnd(String column) {
        return boolAnd(Expr.col(column));
    }

    /** Whether any value is true. */
    public static Aggregate boolOr(Expr condition) {
        return of("boolOr", condition);
    }

    public static Aggregate boolOr(String column) {
        return boolOr(Expr.col(column));
    }

    /** The {@link #quantile(Expr, double) quantile} at 0.5. Of text and booleans, it is the {@link #quantileDiscrete(Expr, double) discrete} one. */
    public static Aggregate median(Expr value) {
        return of("median", value);
    }

    public static Aggregate median(String column) {
        return median(Expr.col(column));
    }

    /** The exact quantile at a fraction from 0 to 1, interpolated between the two nearest values. Integers and floats give a float64, and dates a timestamp. Decimals, timestamps, times and durations keep their type. */
    public static Aggregate quantile(Expr value, double fraction) {
        return ofFraction("quantile", value, fraction);
    }

    public static Aggregate quantile(String column, double fraction) {
        return quantile(Expr.col(column), fraction);
    }

    /** The least value that at least this fraction of the values do not exceed. */
    public static Aggregate quantileDiscrete(Expr value, double fraction) {
        return ofFraction("quantileDiscrete", value, fraction);
    }

    public static Aggregate quantileDiscrete(String column, double fraction) {
        return quantileDiscrete(Expr.col(column), fraction);
    }

    /** A value that differs from {@link #quantileDiscrete(Expr, double)} by less than 0.8% of it. It needs far less memory if most numbers differ. */
    public static Aggregate approxQuantile(Expr value, double fraction) {
        return ofFraction("approxQuantile", value, fraction);
    }

    public static Aggregate approxQuantile(String column, double fraction) {
        return approxQuantile(Expr.col(column), fraction);
    }

    /** Estimates {@link #countDistinct(Expr)} with a standard error of 1.6%. The same values always give the same estimate. */
    public static Aggregate approxCountDistinct(Expr value) {
        return of("approxCountDistinct", value);
    }

    public static Aggregate approxCountDistinct(String column) {
        return approxCountDistinct(Expr.col(column));
    }

    /** The first value that is not null, in an order of at least one key. If rows tie, it is the least of their values. */
    public static Aggregate first(Expr value, SortKey... order) {
        return ofOrdered("first", value, order);
    }

    public static Aggregate first(String column, SortKey... order) {
        return first(Expr.col(column), order);
    }

    /** The last value that is not null, in an order of at least one key. If rows tie, it is the greatest of their values. */
    public static Aggregate last(Expr value, SortKey... order) {
        return ofOrdered("last", value, order);
    }

    public static Aggregate last(String column, SortKey... order) {
        return last(Expr.col(column), order);
    }

    /** A list of the values, sorted by the keys and then by the values themselves, if they can be compared. It must fit an eighth of the device budget. */
    public static Aggregate collectList(Expr value, SortKey... order) {
        return of("collectList", order, value);
    }

    public static Aggregate collectList(String column, SortKey... order) {
        return collectList(Expr.col(column), order);
    }

    /** Joins the texts that {@link #collectList(Expr, SortKey...)} would list. Other values are cast to text. */
    public static Aggregate collectText(Expr value, String separator, SortKey... order) {
        return of("collectText", order, value, Expr.lit(requireNonNull(separator)));
    }

    public static Aggregate collectText(String column, String separator, SortKey... order) {
        return collectText(Expr.col(column), separator, order);
    }

    /**
     * For {@code rollup}, {@code cube} and {@code groupingSets}: an int64 with a bit for each of these keys, the last one lowest, which is
     * set where the row is a subtotal over that key.
     */
    public static Aggregate grouping(String... keys) {
        return of("grouping", Stream.of(keys).map(Expr::col).toArray(Expr[]::new));
    }

    /** The same aggregate of each different value once, or of each different pair if it takes two. */
    public Aggregate distinct() {
        if (call.text().startsWith(ROWS.call.text())) {
            throw new IllegalArgumentException(
                    "count() has no value that could be distinct. Use countDistinct(column), or Frame.distinct().");
        }
        return changed(call.distinctly(call.text() + ".distinct()"));
    }

    /** The same aggregate of only the rows that meet the condition, and any earlier one. Its arguments cannot fail in the other rows. */
    public Aggregate filter(Expr condition) {
        return changed(call.filtered(condition.unresolved));
    }

    private Aggregate changed(AggregateCall other) {
        return new Aggregate(named ? other.named(call.name()) : other, named);
    }

    /** Names the column that this makes, which is otherwise named by its text. */
    public Aggregate as(String column) {
        return new Aggregate(call.named(requireNonNull(column)), true);
    }

    @Override
    public String toString() {
        return call.text();
    }
}
