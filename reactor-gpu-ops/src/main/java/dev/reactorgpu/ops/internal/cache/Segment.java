package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import java.util.List;
import java.util.function.ToIntFunction;

/** A run of a cache's rows, which a step takes at once and a scan skips as a whole. It owns its columns. */
record Segment(int rows, List<StoredColumn> columns) implements Resource {
    List<PartitionedTable> tables() {
        return columns.stream().flatMap(column -> column.tables().stream()).toList();
    }

    /** Whether some row may meet the condition. It takes a way to find a column's position by its name. */
    boolean mayMeet(ColumnPredicate condition, ToIntFunction<String> positions) {
        if (condition instanceof ColumnPredicate.Junction junction) {
            return junction.both()
                    ? mayMeet(junction.left(), positions) && mayMeet(junction.right(), positions)
                    : mayMeet(junction.left(), positions) || mayMeet(junction.right(), positions);
        }
        ColumnPredicate.Comparison comparison = (ColumnPredicate.Comparison) condition;
        return columns.get(positions.applyAsInt(comparison.column())).summary().mayPass(comparison);
    }

    @Override
    public void close() {
        Owned.closeAll(tables());
    }
}
