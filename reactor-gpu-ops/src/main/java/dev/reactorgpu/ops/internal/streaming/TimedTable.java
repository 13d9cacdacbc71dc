package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.GroupReducer;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * A table with the range of its times, or a marker.
 *
 * @param least with {@code greatest}, of the rows that have a time. Without any, it is above {@code greatest}
 * @param partitions the greatest time for each partition that has one
 */
record TimedTable(PartitionedTable table, long least, long greatest, boolean hasNulls, Map<Literal, Long> partitions)
        implements Resource {
    private static final Symbol LEAST = Symbol.scratch("least", ValueType.INT64);
    private static final Symbol GREATEST = Symbol.scratch("greatest", ValueType.INT64);
    private static final Symbol TIMES = Symbol.scratch("times", ValueType.INT64);

    /** Measures the tables side by side, and keeps their order. A partition column can have at most so many values. */
    static Flux<TimedTable> of(
            OperatorContext context, Flux<PartitionedTable> tables, Symbol time, @Nullable Symbol partition, int most) {
        Symbol key = partition != null ? partition : Columns.ONE_GROUP;
        GroupReducer reducer = new GroupReducer(
                List.of(key),
                List.of(
                        StateColumn.of(LEAST, Reducer.MIN, time, Reducer.MIN),
                        StateColumn.of(GREATEST, Reducer.MAX, time, Reducer.MAX),
                        StateColumn.of(TIMES, Reducer.COUNT, time, Reducer.SUM)));
        return context.inOrder(
                tables,
                table -> List.of(
                        table.isMarker()
                                ? OperatorContext.passing(
                                        new TimedTable(table, Long.MAX_VALUE, TimeGrid.NONE, false, Map.of()))
                                : context.mapping(table, MemoryEstimate.NONE.plusPerRow(48), (step, rows, unused) -> {
                                    Columns ranges = reducer.reduce(partition != null ? rows : rows.inOneGroup());
                                    requireFew(ranges.rows(), key, most);
                                    return List.of(of(rows, ranges.literals(), ranges.rows()));
                                })));
    }

    static void requireFew(int found, Symbol partition, int most) {
        if (found > most) {
            throw new GpuException("Column \"" + partition + "\" has more than the " + most
                    + " values that partitionedBy was told of. Raise the count.");
        }
    }

    /** The values are those of the key and the three reductions, column after column. */
    private static TimedTable of(Columns rows, List<Literal> values, int groups) {
        long least = Long.MAX_VALUE;
        long greatest = TimeGrid.NONE;
        long times = 0;
        Map<Literal, Long> partitions = new HashMap<>();
        for (int i = 0; i < groups; i++) {
            if (values.get(groups + i).value() instanceof Long from
                    && values.get(2 * groups + i).value() instanceof Long to
                    && values.get(3 * groups + i).value() instanceof Long count) {
                least = Math.min(least, from);
                greatest = Math.max(greatest, to);
                times += count;
                partitions.put(values.get(i), to);
            }
        }
        return new TimedTable(rows.step().keep(rows, null), least, greatest, times < rows.rows(), partitions);
    }

    @Override
    public void close() {
        table.close();
    }
}
