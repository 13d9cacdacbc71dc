package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.ScanHints;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source.
 *
 * @param columns labelled with their names in the source
 * @param conditions what the source has accepted. A filter above applies those that it takes inexactly
 * @param rowId if set, a further column with the ids of the rows, for a {@link FetchNode}
 */
public record ScanNode(
        TableSnapshot table,
        RowType columns,
        List<Term> conditions,
        @Nullable Symbol rowId) implements PlanNode {
    public ScanNode(TableSnapshot table, RowType columns, List<Term> conditions) {
        this(table, columns, conditions, null);
    }

    public ScanNode withTable(TableSnapshot other) {
        return new ScanNode(other, columns, conditions, rowId);
    }

    public ScanNode withColumns(RowType chosen) {
        return new ScanNode(table, chosen, conditions, rowId);
    }

    public boolean can(TableSnapshot.Capability capability) {
        return table.capabilities().contains(capability);
    }

    public ScanRequest request(ScanHints hints) {
        return new ScanRequest(
                columns.symbols().stream().map(Symbol::label).toList(),
                rowId != null,
                conditions.stream()
                        .map(condition -> ColumnPredicate.impliedBy(condition).orElseThrow())
                        .toList(),
                hints);
    }

    @Override
    public RowType output(List<RowType> inputs) {
        return rowId == null ? columns : columns.concat(RowType.of(rowId));
    }

    @Override
    public String describe() {
        return table.name() + " " + output(List.of()) + (conditions.isEmpty() ? "" : " skipping by " + conditions);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitScan(this, plan);
    }
}
