package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Collects tables, and makes a segment of each run of them. A step costs about the same however many rows it has, so segments are large. */
final class SegmentCutter implements Operator<SegmentCutter.Measured, Segment> {
    private static final int SEGMENTS_IN_BUDGET = 12;
    private static final int MOST_BATCHES = 40;
    private static final long MOST_ROWS = 1 << 26;

    private final OperatorContext context;
    private final RowType columns;
    private final long mostBytes;
    private final List<PartitionedTable> collected = new ArrayList<>();
    private long rows;
    private final long[] bytes;

    /** A table with the bytes of each column. */
    record Measured(PartitionedTable table, long[] bytes) implements Resource {
        @Override
        public void close() {
            table.close();
        }
    }

    static Flux<Segment> apply(OperatorContext context, Flux<PartitionedTable> tables, RowType columns) {
        Flux<Measured> measured = context.map(
                tables,
                MemoryEstimate.NONE,
                (step, rows, partition) -> List.of(new Measured(
                        step.keep(rows, null),
                        columns.symbols().stream()
                                .mapToLong(column ->
                                        rows.select(List.of(column)).batch().bytes())
                                .toArray())));
        return Stages.apply(measured, Stages.Options.named(context.name()), () -> new SegmentCutter(context, columns));
    }

    private SegmentCutter(OperatorContext context, RowType columns) {
        bytes = new long[columns.size()];
        this.context = context;
        this.columns = columns;
        QueryContext query = context.query();
        mostBytes =
                Math.min(query.engine().semaphore().limit() / SEGMENTS_IN_BUDGET, MOST_BATCHES * query.batchBytes());
    }

    @Override
    public List<Task<Segment>> accept(Measured next) {
        boolean fits = rows + next.table.rows() <= MOST_ROWS
                && LongStream.of(bytes).sum() + next.table.bytes() <= mostBytes
                && IntStream.range(0, bytes.length)
                        .allMatch(i -> bytes[i] + next.bytes[i] <= QueryContext.LARGEST_TABLE);
        List<Task<Segment>> tasks = fits ? List.of() : finish();
        collected.add(next.table);
        rows += next.table.rows();
        Arrays.setAll(bytes, i -> bytes[i] + next.bytes[i]);
        return tasks;
    }

    @Override
    public List<Task<Segment>> finish() {
        List<PartitionedTable> tables = List.copyOf(collected);
        collected.clear();
        rows = 0;
        Arrays.fill(bytes, 0);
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
        Segment segment = new Segment((int) PartitionedTable.rows(tables), stored);
        segment.tables().forEach(table -> table.handle().cell().markCached());
        return segment;
    }

    @Override
    public void close() {
        Owned.closeAll(collected);
    }
}
