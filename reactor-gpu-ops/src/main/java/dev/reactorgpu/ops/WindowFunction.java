package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.analyzer.WindowCall;
import dev.reactorgpu.ops.internal.plan.SlidingFrame;
import dev.reactorgpu.ops.internal.plan.WindowNode;

/** A value for each row that depends on the other rows of its partition. */
public final class WindowFunction {
    final WindowCall call;

    private WindowFunction(WindowCall call) {
        this.call = call;
    }

    private static WindowFunction shifted(String function, Expr value, int rows, int direction) {
        String text = function + "(" + value.unresolved + ", " + rows + ")";
        int distance = (int) Sizes.positive("The distance of " + function, rows);
        return new WindowFunction(
                new WindowCall(new WindowCall.Shifted(value.unresolved, direction * distance, text), text));
    }

    /** Counts from 1. */
    public static WindowFunction rowNumber() {
        return new WindowFunction(new WindowCall(new WindowCall.Ranking(WindowNode.Rank.ROW_NUMBER), "rowNumber"));
    }

    /** The row number of the first row that ties with this one. */
    public static WindowFunction rank() {
        return new WindowFunction(new WindowCall(new WindowCall.Ranking(WindowNode.Rank.RANK), "rank"));
    }

    /** Like {@link #rank}, but without gaps. */
    public static WindowFunction denseRank() {
        return new WindowFunction(new WindowCall(new WindowCall.Ranking(WindowNode.Rank.DENSE_RANK), "denseRank"));
    }

    /** The value this many rows earlier, or null. So many rows must fit on the device. */
    public static WindowFunction lag(Expr value, int rows) {
        return shifted("lag", value, rows, -1);
    }

    /** The value this many rows later, or null. So many rows must fit on the device. */
    public static WindowFunction lead(Expr value, int rows) {
        return shifted("lead", value, rows, 1);
    }

    /** From 0 to 1: the {@link #rank} less one, as a share of the partition's other rows. It is 0 for a row that is alone. */
    public static WindowFunction percentRank() {
        return new WindowFunction(new WindowCall(new WindowCall.PercentRank(), "percentRank"));
    }

    /** Cuts the partition into so many runs of rows, the longer ones first, and gives the number of the row's run, from 1. */
    public static WindowFunction ntile(long buckets) {
        return new WindowFunction(new WindowCall(
                new WindowCall.Ntile(Sizes.positive("The buckets of ntile", buckets)), "ntile(" + buckets + ")"));
    }

    /** The value in the frame's first row, even if it is null. An empty frame gives null. */
    public static WindowFunction firstValue(Expr value, WindowFrame frame) {
        return picked("firstValue(" + value.unresolved, value, 1, frame);
    }

    /** The value in the frame's last row, even if it is null. An empty frame gives null. */
    public static WindowFunction lastValue(Expr value, WindowFrame frame) {
        return picked("lastValue(" + value.unresolved, value, SlidingFrame.Pick.LAST, frame);
    }

    /** The value in the frame's row with this number, from 1, or null if it has fewer rows. */
    public static WindowFunction nthValue(Expr value, int row, WindowFrame frame) {
        return picked(
                "nthValue(" + value.unresolved + ", " + row,
                value,
                (int) Sizes.positive("The row of nthValue", row),
                frame);
    }

    private static WindowFunction picked(String head, Expr value, int row, WindowFrame frame) {
        String text = head + ", " + frame + ")";
        return new WindowFunction(
                new WindowCall(new WindowCall.Picked(value.unresolved, row, frame.unresolved, text), text));
    }

    /** The aggregate of the frame's rows. Unless an end of the frame is unbounded, they must fit on the device. */
    public static WindowFunction sliding(Aggregate aggregate, WindowFrame frame) {
        return new WindowFunction(
                new WindowCall(new WindowCall.Aggregated(aggregate.call, frame.unresolved), aggregate.call.name()));
    }

    /** The aggregate of the partition's rows up to and including this one, without later rows that tie with it. */
    public static WindowFunction running(Aggregate aggregate) {
        return sliding(aggregate, WindowFrame.rows(WindowFrame.UNBOUNDED, 0));
    }

    /** The aggregate of the whole partition. */
    public static WindowFunction total(Aggregate aggregate) {
        return sliding(aggregate, WindowFrame.PARTITION);
    }

    /** Names the column that this makes, which is otherwise named by its text. */
    public WindowFunction as(String column) {
        return new WindowFunction(new WindowCall(call.form(), requireNonNull(column)));
    }

    @Override
    public String toString() {
        return call.name();
    }
}
