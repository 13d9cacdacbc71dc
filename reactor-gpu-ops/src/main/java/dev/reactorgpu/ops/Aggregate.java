package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.bind.Measure;

/**
 * A function of a group of rows. It skips nulls, and all but the counts give null if no value is left. Where a method
 * takes a string, that is a column's name.
 */
public final class Aggregate {
    final Measure measure;

    private Aggregate(Measure measure) {
        this.measure = measure;
    }

    private static Aggregate of(Measure.Kind kind, String function, Expr value) {
        String text = function + "(" + value.syntax + ")";
        return new Aggregate(new Measure(kind, value.syntax, text, text));
    }

    /** Counts the rows. */
    public static Aggregate count() {
        return new Aggregate(new Measure(Measure.Kind.COUNT, Expr.lit(true).syntax, "count()", "count"));
    }

    public static Aggregate count(Expr value) {
        return of(Measure.Kind.COUNT, "count", value);
    }

    public static Aggregate count(String column) {
        return count(Expr.col(column));
    }

    public static Aggregate countDistinct(Expr value) {
        return of(Measure.Kind.COUNT_DISTINCT, "countDistinct", value);
    }

    public static Aggregate countDistinct(String column) {
        return countDistinct(Expr.col(column));
    }

    /** An int64, a float64, or a decimal of 38 digits. It is an error only if the total itself does not fit. */
    public static Aggregate sum(Expr value) {
        return of(Measure.Kind.SUM, "sum", value);
    }

    public static Aggregate sum(String column) {
        return sum(Expr.col(column));
    }

    public static Aggregate min(Expr value) {
        return of(Measure.Kind.MIN, "min", value);
    }

    public static Aggregate min(String column) {
        return min(Expr.col(column));
    }

    public static Aggregate max(Expr value) {
        return of(Measure.Kind.MAX, "max", value);
    }

    public static Aggregate max(String column) {
        return max(Expr.col(column));
    }

    /** Of decimals, a decimal with up to six more places. Otherwise a float64. */
    public static Aggregate mean(Expr value) {
        return of(Measure.Kind.MEAN, "mean", value);
    }

    public static Aggregate mean(String column) {
        return mean(Expr.col(column));
    }

    /** The sample variance as a float64, which is null for fewer than two values. */
    public static Aggregate variance(Expr value) {
        return of(Measure.Kind.VARIANCE, "variance", value);
    }

    public static Aggregate variance(String column) {
        return variance(Expr.col(column));
    }

    /** The square root of {@link #variance(Expr)}. */
    public static Aggregate stddev(Expr value) {
        return of(Measure.Kind.STDDEV, "stddev", value);
    }

    public static Aggregate stddev(String column) {
        return stddev(Expr.col(column));
    }

    /** Names the column that this makes, which is otherwise named by its text. */
    public Aggregate as(String column) {
        return new Aggregate(measure.named(requireNonNull(column)));
    }

    @Override
    public String toString() {
        return measure.text();
    }
}
