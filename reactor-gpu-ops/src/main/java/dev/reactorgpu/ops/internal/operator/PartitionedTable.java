package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Checkpointed;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.expr.RowType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table between two operators, with one owner. The run's end closes it if Reactor has dropped it.
 *
 * @param columns what the plan calls the handle's columns
 * @param partition the hash partition that all its rows belong to, if that is known
 */
public record PartitionedTable(
        TableHandle handle, RowType columns, @Nullable HashPartition partition)
        implements HeldTable<PartitionedTable>, Checkpointed {
    /** Only {@linkplain Markers a marker} has one. */
    @Override
    public @Nullable Checkpoint checkpoint() {
        return rows() == 0 ? handle.checkpoint() : null;
    }

    public boolean isMarker() {
        return checkpoint() != null;
    }

    public int rows() {
        return handle.rows();
    }

    @Override
    public long bytes() {
        return handle.bytes();
    }

    @Override
    public PartitionedTable share(Scope scope) {
        TableHandle own = handle.share();
        scope.track(own);
        return new PartitionedTable(own, columns, partition);
    }

    public static long bytes(List<PartitionedTable> tables) {
        return tables.stream().mapToLong(PartitionedTable::bytes).sum();
    }

    public static long rows(List<PartitionedTable> tables) {
        return tables.stream().mapToLong(PartitionedTable::rows).sum();
    }

    /** The partition that all the tables belong to, if there is one. */
    public static @Nullable HashPartition commonPartition(List<PartitionedTable> tables) {
        return tables.stream().map(PartitionedTable::partition).distinct().count() == 1
                ? tables.get(0).partition()
                : null;
    }

    @Override
    public void close() {
        handle.close();
    }
}
