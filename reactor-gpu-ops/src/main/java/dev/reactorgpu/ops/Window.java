package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.bind.Syntax;
import java.util.List;
import java.util.stream.Stream;

/** The partitions that window functions work within, and the order of the rows in each. Immutable. */
public final class Window {
    final List<Syntax> partition;
    final List<Syntax.SortKey> order;

    private Window(List<Syntax> partition, List<Syntax.SortKey> order) {
        this.partition = partition;
        this.order = order;
    }

    /** Without columns, all rows are one partition. */
    public static Window partitionBy(String... columns) {
        return new Window(
                Stream.of(columns).map(column -> Expr.col(column).syntax).toList(), List.of());
    }

    /** Rows that tie come in any order. */
    public Window orderBy(SortKey... keys) {
        return new Window(partition, Stream.of(keys).map(key -> key.syntax).toList());
    }
}
