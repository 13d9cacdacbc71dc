package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects tables, and makes a segment of each run of them. A step costs about the same however many rows it has, so segments are large. */
final class SegmentCutter implements Operator<PartitionedTable, Segment> {
    private static final int SEGMENTS_IN_BUDGET = 16;
    private static final int MOST_BATCHES = 32;
    private static final long MOST_ROWS = 1 << 26;

    private final OperatorContext context;
    private final RowType columns;
    private final long mostBytes;
    private final List<PartitionedTable> collected = new ArrayList<>();
    private long rows;
    private long bytes;

    SegmentCutter(OperatorContext context, RowType columns) {
        this.context = context;
        this.columns = columns;
        QueryContext query = context.query();
        mostBytes =
                Math.min(query.engine().semaphore().limit() / SEGMENTS_IN_BUDGET, MOST_BATCHES * query.batchBytes());
    }

    @Override
    public List<Task<Segment>> accept(PartitionedTable table) {
        long allRows = rows + table.rows();
        long allBytes = bytes + table.bytes();
        boolean fits = allRows <= MOST_ROWS
                && allBytes <= mostBytes
                && allBytes - allRows * columns.fixedBytes() <= QueryContext.LARGEST_TABLE;
        List<Task<Segment>> tasks = fits ? List.of() : finish();
        collected.add(table);
        rows += table.rows();
        bytes += table.bytes();
        return tasks;
    }

    @Override
    public List<Task<Segment>> finish() {
        List<PartitionedTable> tables = List.copyOf(collected);
        collected.clear();
        rows = 0;
        bytes = 0;
        return tables.isEmpty() ? List.of() : List.of(encoding(tables));
    }

    private Task<Segment> encoding(List<PartitionedTable> tables) {
        int half = tables.size() / 2;
        return context.task(
                tables,
                MemoryEstimate.timesInput(2).plusPerRow(16).of(tables),
                step -> Result.of(encode(step, tables)),
                () -> half == 0
                        ? List.of()
                        : Stream.of(tables.subList(0, half), tables.subList(half, tables.size()))
                                .map(part -> encoding(part.stream()
                                        .map(context.query()::share)
                                        .toList()))
                                .toList());
    }

    private Segment encode(KernelContext step, List<PartitionedTable> tables) {
        List<StoredColumn> stored = new ArrayList<>();
        for (Symbol column : columns.symbols()) {
            stored.add(step.keepingOnlyTables(() -> ColumnEncoder.encode(step.concatenate(tables.stream()
                    .map(table -> step.open(table).select(List.of(column)))
                    .toList()))));
        }
        return new Segment((int) PartitionedTable.rows(tables), stored);
    }

    @Override
    public void close() {
        Owned.closeAll(collected);
    }
}
