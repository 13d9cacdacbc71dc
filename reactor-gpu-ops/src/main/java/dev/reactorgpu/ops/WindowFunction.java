package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.bind.Measure;
import dev.reactorgpu.ops.internal.bind.Windows;

/** A value for each row that depends on the other rows of its partition. */
public final class WindowFunction {
    final Windows.Call call;

    private WindowFunction(Windows.Call call) {
        this.call = call;
    }

    private static WindowFunction of(Windows.Kind kind, String text, Expr value, int offset) {
        return new WindowFunction(
                new Windows.Call(kind, new Measure(Measure.Kind.COUNT, value.syntax, text, text), offset));
    }

    /** Counts from 1. */
    public static WindowFunction rowNumber() {
        return of(Windows.Kind.ROW_NUMBER, "rowNumber", Expr.lit(true), 0);
    }

    /** The row number of the first row that ties with this one. */
    public static WindowFunction rank() {
        return of(Windows.Kind.RANK, "rank", Expr.lit(true), 0);
    }

    /** Like {@link #rank}, but without gaps. */
    public static WindowFunction denseRank() {
        return of(Windows.Kind.DENSE_RANK, "denseRank", Expr.lit(true), 0);
    }

    /** The value this many rows earlier, or null. So many rows must fit on the device. */
    public static WindowFunction lag(Expr value, int rows) {
        return of(Windows.Kind.SHIFT, "lag(" + value.syntax + ", " + rows + ")", value, (int)
                -Sizes.positive("The distance of lag", rows));
    }

    /** The value this many rows later, or null. So many rows must fit on the device. */
    public static WindowFunction lead(Expr value, int rows) {
        return of(Windows.Kind.SHIFT, "lead(" + value.syntax + ", " + rows + ")", value, (int)
                Sizes.positive("The distance of lead", rows));
    }

    /** The aggregate of the partition's rows up to and including this one, without later rows that tie with it. */
    public static WindowFunction running(Aggregate aggregate) {
        return new WindowFunction(new Windows.Call(Windows.Kind.RUNNING, aggregate.measure, 0));
    }

    /** The aggregate of the whole partition. */
    public static WindowFunction total(Aggregate aggregate) {
        return new WindowFunction(new Windows.Call(Windows.Kind.TOTAL, aggregate.measure, 0));
    }

    /** Names the column that this makes, which is otherwise named by its text. */
    public WindowFunction as(String column) {
        return new WindowFunction(
                new Windows.Call(call.kind(), call.measure().named(requireNonNull(column)), call.offset()));
    }
}
