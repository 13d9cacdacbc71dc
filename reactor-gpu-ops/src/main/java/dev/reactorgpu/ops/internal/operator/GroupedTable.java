package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * A table whose rows with equal keys follow each other. Its first and last groups may go on in the tables around it.
 *
 * @param bounds where each group starts, and then the row count
 */
record GroupedTable(
        PartitionedTable table, int[] bounds, List<Optional<ByteBuffer>> firstKey, List<Optional<ByteBuffer>> lastKey)
        implements Resource {
    private static final TermBuilder T = new TermBuilder("a group's key");

    /** For the keys twice, and a flag and two numbers for each row. */
    private static final MemoryEstimate COMPARING = MemoryEstimate.timesInput(2).plusPerRow(12);

    /** Finds the groups of each table, and keeps the order. */
    static Flux<GroupedTable> of(OperatorContext context, Flux<PartitionedTable> input, List<Symbol> keys) {
        List<Symbol> next =
                keys.stream().map(key -> Symbol.scratch("next", key.type())).toList();
        Term differs = T.or(IntStream.range(0, keys.size())
                .mapToObj(i -> T.not(T.same(keys.get(i), next.get(i))))
                .toList());
        return context.map(input, COMPARING, (step, rows, partition) -> {
            Columns values = rows.select(keys);
            int[] bounds = bounds(values, RowType.of(next), differs);
            RowRanges ends = RowRanges.of(0, 1);
            if (rows.rows() > 1) {
                ends.add(rows.rows() - 1, rows.rows());
            }
            try (HostTable host = values.take(ends).download()) {
                return List.of(new GroupedTable(
                        step.keep(rows, null), bounds, host.bytesOfRow(0), host.bytesOfRow(host.rows() - 1)));
            }
        });
    }

    private static int[] bounds(Columns keys, RowType next, Term differs) {
        int rows = keys.rows();
        if (rows == 1) {
            return new int[] {0, 1};
        }
        Columns pairs = keys.slice(0, rows - 1).beside(keys.slice(1, rows).as(next));
        Columns lastRows = keys.step().rowNumbers(rows - 1).filter(pairs.compute(Columns.MASK, differs));
        int[] bounds = new int[lastRows.rows() + 2];
        bounds[bounds.length - 1] = rows;
        if (lastRows.rows() > 0) {
            try (HostTable host = lastRows.download()) {
                for (int i = 0; i < host.rows(); i++) {
                    bounds[i + 1] = (int) host.column(0).getLong(i) + 1;
                }
            }
        }
        return bounds;
    }

    int groups() {
        return bounds.length - 1;
    }

    /** Borrows the rows of the groups from one up to another. */
    TableSlice slice(int from, int to) {
        return new TableSlice(table, bounds[from], bounds[to]);
    }

    @Override
    public void close() {
        table.close();
    }
}
