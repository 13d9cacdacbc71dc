package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Collects ranges of rows, and makes one table of them at each {@link #flush}. A table takes room on the heap however few its rows are, so
 * long runs of tiny ones are merged on the host meanwhile.
 */
abstract class Gathering implements Operator<PartitionedTable, PartitionedTable> {
    private static final int RUN = 256;
    private static final long LARGEST_RUN = 4 * Sizes.MIB;

    private final OperatorContext context;
    private final List<Pending> pending = new ArrayList<>();
    private long bytes;

    /** Only rows that have been merged equally often are merged again, so each is copied a few times at most. */
    private record Pending(TableSlice slice, int merges) {}

    Gathering(OperatorContext context) {
        this.context = context;
    }

    final boolean isEmpty() {
        return pending.isEmpty();
    }

    final long bytes() {
        return bytes;
    }

    final void add(PartitionedTable table) {
        add(table, 0, table.rows());
    }

    /** Takes ownership of the table. */
    final void add(PartitionedTable table, int from, int to) {
        TableSlice slice = new TableSlice(table, from, to);
        pending.add(new Pending(slice, 0));
        bytes += slice.bytes();
        while (pending.size() >= RUN) {
            List<Pending> last = pending.subList(pending.size() - RUN, pending.size());
            int merges = last.get(0).merges;
            if (merges != last.get(RUN - 1).merges || TableSlice.bytes(slices(last)) > LARGEST_RUN) {
                return;
            }
            List<TableSlice> run = slices(last);
            PartitionedTable merged = mergeOnHost(run);
            last.clear();
            pending.add(new Pending(new TableSlice(merged, 0, merged.rows()), merges + 1));
            Owned.closeAll(TableSlice.tables(run));
        }
    }

    private static List<TableSlice> slices(List<Pending> entries) {
        return entries.stream().map(Pending::slice).toList();
    }

    private PartitionedTable mergeOnHost(List<TableSlice> run) {
        Engine engine = context.query().engine();
        BufferAllocator allocator = engine.hostAllocator();
        try (Owned copies = new Owned()) {
            List<HostTable> tables = new ArrayList<>();
            IdentityHashMap<HostTable, RowRanges> rows = new IdentityHashMap<>();
            for (TableSlice slice : run) {
                HostTable copy = copies.add(slice.table().handle().copyToHost(allocator::buffer));
                tables.add(copy);
                rows.put(copy, RowRanges.of(slice.from(), slice.to()));
            }
            RowType columns = run.get(0).table().columns();
            HostTable merged = RowCopier.copy(tables, table -> requireNonNull(rows.get(table)), allocator);
            return context.query()
                    .table(
                            engine.adopt(merged, columns.schema(), context.name()),
                            columns,
                            PartitionedTable.commonPartition(TableSlice.tables(run)));
        }
    }

    /** The task that makes the table, if there are rows. */
    final List<Task<PartitionedTable>> flush() {
        List<TableSlice> ranges = slices(pending);
        pending.clear();
        bytes = 0;
        return ranges.isEmpty() ? List.of() : List.of(join(ranges));
    }

    /** The same, followed by a table that stays as it is. */
    final List<Task<PartitionedTable>> flushBefore(PartitionedTable table) {
        return Lists.concat(flush(), List.of(OperatorContext.passing(table)));
    }

    @Override
    public List<Task<PartitionedTable>> finish() {
        return flush();
    }

    private Task<PartitionedTable> join(List<TableSlice> ranges) {
        List<PartitionedTable> tables = TableSlice.tables(ranges);
        PartitionedTable first = tables.get(0);
        if (ranges.size() == 1 && ranges.get(0).rows() == first.rows()) {
            return OperatorContext.passing(first);
        }
        HashPartition partition = PartitionedTable.commonPartition(tables);
        return context.task(
                tables,
                TableSlice.bytes(ranges),
                step -> Result.of(step.keep(
                        step.concatenate(
                                ranges.stream().map(range -> range.open(step)).toList()),
                        partition)));
    }

    @Override
    public void close() {
        Owned.closeAll(TableSlice.tables(slices(pending)));
    }
}
