package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a window that come from a run of rows near each row. Both ends of the run move only forwards.
 *
 * @param rowNumber an input column that counts the rows of each partition from 1
 * @param start null if there is no state and each pick is of the last row, so that the start does not matter
 * @param end null for the partition's end. There is then no state, and no pick of the last row
 * @param text the frame as the user wrote it
 */
public record SlidingFrame(
        Symbol rowNumber,
        @Nullable Edge start,
        @Nullable Edge end,
        List<StateColumn> state,
        List<Pick> picks,
        String text)
        implements Serializable {
    /** One end of a frame, which includes the rows at it. */
    public sealed interface Edge extends Serializable {}

    /** So many rows after the current one. */
    public record RowsAway(long rows) implements Edge {}

    /** Where the rows would lie whose sort keys equal the targets of the current row. Keys and targets have the same types. */
    public record AtKeys(List<Term> keys, List<SortOrder> orders, List<Term> targets) implements Edge {}

    /** The value in the frame's row with this number, from 1, or null if there is no such row. */
    public record Pick(Symbol output, Symbol value, int row) implements Serializable {
        public static final int LAST = 0;

        @Override
        public String toString() {
            return (row == LAST ? "last " : "number " + row + " of ") + value + " as " + output;
        }
    }

    /** The input columns that it needs beside the window's sort keys. */
    List<Symbol> reads() {
        List<Symbol> read = new ArrayList<>(List.of(rowNumber));
        state.forEach(column -> read.addAll(column.update().symbols()));
        picks.forEach(pick -> read.add(pick.value));
        return read;
    }

    public List<Symbol> outputs() {
        return Lists.concat(
                StateColumn.symbols(state), picks.stream().map(Pick::output).toList());
    }

    @Override
    public String toString() {
        return text + " " + Lists.<Object>concat(state, picks);
    }
}
