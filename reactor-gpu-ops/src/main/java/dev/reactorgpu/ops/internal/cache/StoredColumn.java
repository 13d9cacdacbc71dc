package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One column of a segment. It is a table of its own, so that it spills and comes back apart from the others.
 *
 * @param stored the values, or their rows in the dictionary
 * @param base if present, they are stored as narrower integers that lack this much
 * @param plainBytes its size as an ordinary column
 */
record StoredColumn(
        PartitionedTable stored,
        OptionalLong base,
        @Nullable PartitionedTable dictionary,
        ColumnSummary summary,
        long plainBytes) {
    List<PartitionedTable> tables() {
        return dictionary == null ? List.of(stored) : List.of(stored, dictionary);
    }

    /** The same column, with references that belong to no scope. */
    StoredColumn detached(Owned owner) {
        UnaryOperator<PartitionedTable> share =
                table -> new PartitionedTable(owner.add(table.handle().share()), table.columns(), null);
        return new StoredColumn(
                share.apply(stored), base, dictionary == null ? null : share.apply(dictionary), summary, plainBytes);
    }

    /** Gives the query a reference to what is stored, and adds the stages that make the column of it. */
    PartitionedTable open(QueryContext query, Symbol column, List<RowStage<PartitionedTable>> stages) {
        Symbol widened = dictionary == null ? column : Symbol.scratch("code", ValueType.INT32);
        Symbol narrow = base.isEmpty()
                ? widened
                : Symbol.scratch("stored", stored.columns().symbols().get(0).type());
        base.ifPresent(distance ->
                stages.add(new RowStage.Project<>(Map.of(widened, Rebase.of(narrow, distance, widened.type())))));
        if (dictionary != null) {
            stages.add(new RowStage.Fetch<>(
                    widened, as(query, dictionary, column), List.of(column), RowStage.Rows.DICTIONARY));
        }
        return as(query, stored, narrow);
    }

    private static PartitionedTable as(QueryContext query, PartitionedTable table, Symbol column) {
        return query.table(table.handle().share(), RowType.of(column), null);
    }
}
