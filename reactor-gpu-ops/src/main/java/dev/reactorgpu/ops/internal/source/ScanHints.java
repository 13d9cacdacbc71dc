package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the operators above a scan know of the rows that they need, in one run. A source may ignore any of it, and may skip any row that
 * fails a part of it. All of it is about columns that are read.
 *
 * @param dynamicFilters if set, gives the conditions that joins and tops have found so far
 * @param preference if set, rows may come in any order, and it is best to begin with these
 * @param textConditions each is on one column of text, and cannot fail
 * @param rowTests if set, gives the tests that are known so far
 */
public record ScanHints(
        @Nullable Supplier<List<ColumnPredicate>> dynamicFilters,
        @Nullable Preference preference,
        List<Term> textConditions,
        @Nullable Supplier<List<RowCheck>> rowTests) {
    public static final ScanHints NONE = new ScanHints(null, null, List.of(), null);

    /** The rows that come first in this order of a column. */
    public record Preference(Symbol column, SortOrder order) {}
}
