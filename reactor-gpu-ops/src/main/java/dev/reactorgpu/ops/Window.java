package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import java.util.List;
import java.util.stream.Stream;

/** The partitions that window functions work within, and the order of the rows in each. Immutable. */
public final class Window {
    final List<UnresolvedExpr> partition;
    final List<UnresolvedExpr.Sorted> order;

    private Window(List<UnresolvedExpr> partition, List<UnresolvedExpr.Sorted> order) {
        this.partition = partition;
        this.order = order;
    }

    /** Without columns, all rows are one partition. */
    public static Window partitionBy(String... columns) {
        return new Window(
                Stream.of(columns).map(column -> Expr.col(column).unresolved).toList(), List.of());
    }

    /** Rows that tie come in any order. */
    public Window orderBy(SortKey... keys) {
        return new Window(partition, Stream.of(keys).map(key -> key.unresolved).toList());
    }

    @Override
    public String toString() {
        return "partition by " + partition + (order.isEmpty() ? "" : " order by " + order);
    }
}
