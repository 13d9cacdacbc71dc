package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import org.jspecify.annotations.Nullable;

/** One subscription to a plan. When its scope ends, every stage has stopped and every table is closed. */
public record QueryContext(Engine engine, Kernels kernels, Scope scope) {
    private static final int LIMITS_IN_BUDGET = 8;
    /** Below cuDF's limit for the text of one column, and so few rows that twice their number is an int. */
    public static final long LARGEST_TABLE = 1792 * Sizes.MIB;

    private static final long MOST_ROWS_IN_TABLE = 1L << 29;

    /** The most that an operator puts into one table, to build on it, merge it or sort it. */
    public long memoryLimit(RowType columns) {
        return Math.min(engine.semaphore().limit() / LIMITS_IN_BUDGET, largestTable(columns));
    }

    /** The most bytes that one table may have, whatever the budget. */
    static long largestTable(RowType columns) {
        boolean fixed =
                columns.symbols().stream().allMatch(column -> column.type().width() > 0);
        return fixed ? MOST_ROWS_IN_TABLE * columns.rowBytes() : LARGEST_TABLE;
    }

    public long batchBytes() {
        return engine.batchBytes();
    }

    /** Takes ownership of the handle. */
    public PartitionedTable table(TableHandle handle, RowType columns, @Nullable HashPartition partition) {
        scope.track(handle);
        return new PartitionedTable(handle, columns, partition);
    }

    /** A second reference, with an owner of its own. */
    public PartitionedTable share(PartitionedTable table) {
        return table.share(scope);
    }
}
