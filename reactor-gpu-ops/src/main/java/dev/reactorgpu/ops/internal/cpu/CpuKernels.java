package dev.reactorgpu.ops.internal.cpu;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cpu.CpuBatch;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Runs the kernels in Java. Each result is built in host memory and then copied into the backend's budget. */
public final class CpuKernels implements Kernels {
    private static final Schema UNUSED = new Schema(List.of());

    private final Backend backend;
    private final BufferAllocator allocator;

    public CpuKernels(Backend backend, BufferAllocator allocator) {
        this.backend = backend;
        this.allocator = allocator;
    }

    private Batch build(int rows, int columns, IntFunction<HostColumn> column) {
        try (Owned owned = new Owned()) {
            List<HostColumn> built = IntStream.range(0, columns)
                    .mapToObj(i -> owned.add(column.apply(i)))
                    .toList();
            return backend.upload(new HostTable(rows, built), UNUSED);
        }
    }

    private Batch rowNumbers(int[]... columns) {
        int rows = columns[0].length;
        return build(rows, columns.length, i -> Cells.integers(4, rows, row -> columns[i][row], allocator));
    }

    private static HostColumn column(Batch batch, int index) {
        return CpuBatch.tableOf(batch).column(index);
    }

    private static ValueType type(Typed table, int index) {
        return table.type().symbols().get(index).type();
    }

    @Override
    public Batch evaluate(Typed input, List<Term> terms) {
        Interpreter interpreter = new Interpreter(CpuBatch.tableOf(input.batch()), input.type());
        return build(input.batch().rows(), terms.size(), i -> interpreter.evaluate(terms.get(i), allocator));
    }

    @Override
    public Batch gather(Batch batch, Batch rows) {
        return backend.gather(batch, rows);
    }

    @Override
    public Batch take(Batch batch, RowRanges rows) {
        return backend.take(batch, rows);
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        return backend.concatenate(batches);
    }

    @Override
    public Batch filter(Batch batch, Batch mask) {
        HostColumn flags = column(mask, 0);
        RowRanges kept = new RowRanges();
        for (int row = 0; row < mask.rows(); row++) {
            if (!flags.isNull(row) && flags.getLong(row) != 0) {
                kept.add(row, row + 1);
            }
        }
        return backend.take(batch, kept);
    }

    @Override
    public Batch aggregate(Batch keys, Typed values, List<Reducer> reducers) {
        int[] groupOfRow = new Keys(keys).enter(new int[2 * keys.rows()]);
        RowRanges firsts = new RowRanges();
        for (int row = 0; row < groupOfRow.length; row++) {
            if (groupOfRow[row] == row) {
                groupOfRow[row] = (int) firsts.rows();
                firsts.add(row, row + 1);
            } else {
                groupOfRow[row] = groupOfRow[groupOfRow[row]];
            }
        }
        int groups = (int) firsts.rows();
        IntFunction<HostColumn> reduced = i -> {
            Reducer reducer = reducers.get(i);
            Values.Reader reader = Cells.reader(column(values.batch(), i), type(values, i));
            Object[] states = new Object[groups];
            if (reducer == Reducer.COUNT) {
                Arrays.fill(states, 0L);
            }
            for (int row = 0; row < groupOfRow.length; row++) {
                Object value = reader.at(row);
                if (value != null) {
                    states[groupOfRow[row]] = reduce(reducer, states[groupOfRow[row]], value);
                }
            }
            return Cells.column(reducer.result(type(values, i)), groups, group -> states[group], allocator);
        };
        try (Batch distinct = backend.take(keys, firsts);
                Batch results = build(groups, reducers.size(), reduced)) {
            return backend.beside(distinct, results);
        }
    }

    private static Object reduce(Reducer reducer, @Nullable Object state, Object value) {
        if (state == null) {
            return value;
        }
        return switch (reducer) {
            case COUNT -> (Long) state + 1;
            case MIN -> Values.compare(value, state) < 0 ? value : state;
            case MAX -> Values.compare(value, state) > 0 ? value : state;
            case SUM -> {
                if (state instanceof BigDecimal total) {
                    yield total.add((BigDecimal) value);
                }
                yield state instanceof Long total
                        ? (Object) (total + (Long) value)
                        : (Object) ((Double) state + (Double) value);
            }
        };
    }

    @Override
    public Batch runningReduce(Batch keys, Typed values, Reducer reducer) {
        Keys runs = new Keys(keys);
        return build(keys.rows(), 1, i -> {
            Values.Reader reader = Cells.reader(column(values.batch(), i), type(values, i));
            Object[] states = new Object[runs.rows()];
            for (int row = 0; row < states.length; row++) {
                Object state = row > 0 && runs.same(row, runs, row - 1) ? states[row - 1] : null;
                Object value = reader.at(row);
                states[row] = value == null ? state : reduce(reducer, state, value);
            }
            return Cells.column(reducer.result(type(values, i)), states.length, row -> states[row], allocator);
        });
    }

    @Override
    public Batch sequence(int rows) {
        return build(rows, 1, i -> Cells.integers(4, rows, row -> row, allocator));
    }

    @Override
    public Batch sortOrder(Typed keys, List<SortOrder> orders) {
        return rowNumbers(
                new RowOrder(keys, keys.batch(), orders).sorted(keys.batch().rows()));
    }

    @Override
    public int[] search(Typed sorted, Batch values, List<SortOrder> orders, boolean after) {
        RowOrder order = new RowOrder(sorted, values, orders);
        return IntStream.range(0, values.rows())
                .map(value -> firstWhere(sorted.batch().rows(), row -> order.compare(row, value) >= (after ? 1 : 0)))
                .toArray();
    }

    @Override
    public Batch bounds(Typed sorted, Batch values, List<SortOrder> orders, boolean after) {
        return rowNumbers(search(sorted, values, orders, after));
    }

    /** Takes a test that is false up to some position and true from there on. */
    private static int firstWhere(int size, IntPredicate test) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    @Override
    public Backend.Groups partition(Batch keys, int count, int seed) {
        Keys hashed = new Keys(keys);
        int[] bounds = new int[count + 1];
        int[] order = arrange(
                IntStream.range(0, keys.rows())
                        .map(row -> hashed.bucket(row, count, seed))
                        .toArray(),
                bounds);
        return new Backend.Groups(rowNumbers(order), bounds);
    }

    /** Orders the row numbers by their groups, and fills in where each group starts. */
    private static int[] arrange(int[] groupOfRow, int[] bounds) {
        for (int group : groupOfRow) {
            bounds[group + 1]++;
        }
        Arrays.parallelPrefix(bounds, Integer::sum);
        int[] next = bounds.clone();
        int[] order = new int[groupOfRow.length];
        for (int row = 0; row < order.length; row++) {
            order[next[groupOfRow[row]]++] = row;
        }
        return order;
    }

    @Override
    public Batch explode(Batch lists) {
        HostColumn list = column(lists, 0);
        int[] parents = IntStream.range(0, lists.rows())
                .flatMap(row ->
                        IntStream.range(list.offset(row), list.offset(row + 1)).map(element -> row))
                .toArray();
        RowCopier.Rows elements =
                new RowCopier.Rows(list.child(0), RowRanges.of(list.offset(0), list.offset(lists.rows())));
        return build(
                parents.length,
                2,
                i -> i == 0
                        ? Cells.integers(4, parents.length, row -> parents[row], allocator)
                        : RowCopier.copy(List.of(elements), allocator));
    }

    @Override
    public Batch collect(Batch values, Batch starts, boolean joined) {
        HostColumn all = column(values, 0);
        HostColumn firsts = column(starts, 0);
        int runs = starts.rows();
        IntToLongFunction offset = run -> {
            int row = run < runs ? (int) firsts.getLong(run) : all.length();
            return joined ? all.offset(row) : row;
        };
        ArrowBuf none = allocator.getEmpty();
        try (HostColumn offsets = Cells.integers(4, runs + 1, offset, allocator)) {
            HostColumn view = joined
                    ? new HostColumn(Layout.BYTES, runs, 0, none, offsets.data(), all.data(), List.of())
                    : new HostColumn(
                            new Layout(Layout.Kind.LIST, 0, List.of(all.layout())),
                            runs,
                            0,
                            none,
                            offsets.data(),
                            none,
                            List.of(all));
            return build(
                    runs, 1, i -> RowCopier.copy(List.of(new RowCopier.Rows(view, RowRanges.of(0, runs))), allocator));
        }
    }

    /** Each row holds two slots. The rows with the key of row {@code r} are in {@code order}, up to {@code ends[r]}. */
    @Override
    public Batch index(Batch keys) {
        return index(keys, new int[keys.rows() + 1]);
    }

    @Override
    public JoinIndex.Built joinIndex(Typed keys, boolean nullsMatch, long room) {
        Keys rows = new Keys(keys.batch());
        int[] bounds = new int[rows.rows() + 1];
        Batch runs = index(keys.batch(), bounds);
        int longest = IntStream.range(0, rows.rows())
                .filter(row -> nullsMatch || !rows.hasNull(row))
                .map(row -> bounds[row + 1] - bounds[row])
                .max()
                .orElse(0);
        return new JoinIndex.Built(runs, null, new JoinIndex.Layout(nullsMatch, longest, 0, null));
    }

    /** Fills in where the run of each row begins, which is empty unless the row stands for its key. */
    private Batch index(Batch keys, int[] bounds) {
        int rows = keys.rows();
        int[] slots = new int[2 * rows];

        int[] order = arrange(new Keys(keys).enter(slots), bounds);
        List<IntToLongFunction> columns = List.of(
                row -> slots[2 * row] | (long) slots[2 * row + 1] << 32, row -> bounds[row + 1], row -> order[row]);
        return build(rows, 3, i -> Cells.integers(i == 0 ? 8 : 4, rows, columns.get(i), allocator));
    }

    @Override
    public Batch find(Batch index, Batch keys, Batch probe, boolean nullsMatch) {
        ArrowBuf data = column(index, 0).data();
        IntUnaryOperator slots = slot -> data.getInt(4L * slot);
        Keys indexed = new Keys(keys);
        Keys wanted = new Keys(probe);
        return rowNumbers(IntStream.range(0, probe.rows())
                .map(row -> !nullsMatch && wanted.hasNull(row)
                        ? -1
                        : slots.applyAsInt(indexed.slotOf(wanted, row, 2 * keys.rows(), slots)) - 1)
                .toArray());
    }

    @Override
    public Batch countPairs(Batch index, Batch found) {
        HostColumn ends = column(index, 1);
        HostColumn firsts = column(found, 0);
        long[] totals = new long[found.rows()];
        long total = 0;
        for (int row = 0; row < totals.length; row++) {
            int first = (int) firsts.getLong(row);
            total += first < 0 ? 0 : ends.getLong(first) - (first == 0 ? 0 : ends.getLong(first - 1));
            totals[row] = total;
        }
        return build(totals.length, 1, i -> Cells.integers(8, totals.length, row -> totals[row], allocator));
    }

    @Override
    public Batch pairs(Batch index, Batch found, Batch counted, long from, int count) {
        HostColumn totals = column(counted, 0);
        HostColumn firsts = column(found, 0);
        HostColumn ends = column(index, 1);
        HostColumn order = column(index, 2);
        int[] probeRows = new int[count];
        int[] indexedRows = new int[count];
        int row = firstWhere(counted.rows(), i -> totals.getLong(i) > from);
        for (int i = 0; i < count; i++) {
            while (totals.getLong(row) <= from + i) {
                row++;
            }
            long left = totals.getLong(row) - (from + i);
            probeRows[i] = row;
            indexedRows[i] = (int) order.getLong((int) (ends.getLong((int) firsts.getLong(row)) - left));
        }
        return rowNumbers(probeRows, indexedRows);
    }

    @Override
    public long last(Batch column) {
        return column(column, 0).getLong(column.rows() - 1);
    }

    @Override
    public void mark(Batch flags, Batch rows) {
        ArrowBuf data = column(flags, 0).data();
        HostColumn numbers = column(rows, 0);
        for (int i = 0; i < rows.rows(); i++) {
            if (numbers.getLong(i) >= 0) {
                data.setByte(numbers.getLong(i), 1);
            }
        }
    }

    @Override
    public VectorKernels vectors() {
        return new CpuVectorKernels(backend, allocator);
    }

    @Override
    public @Nullable FusedKernels fused() {
        return null;
    }
}
