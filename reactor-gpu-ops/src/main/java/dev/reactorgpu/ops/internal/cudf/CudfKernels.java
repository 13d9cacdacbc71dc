package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.PartitionedTable;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs the kernels on the calling thread's stream. */
public final class CudfKernels implements Kernels {
    private final Backend backend;

    public CudfKernels(Backend backend) {
        this.backend = backend;
    }

    private static ColumnVector only(Batch batch) {
        return CudfBatch.columnsOf(batch).get(0);
    }

    @Override
    public Batch evaluate(Typed input, List<Term> terms) {
        return Evaluation.run(input, terms);
    }

    /** Takes the owner that the columns are made for. */
    private static Batch batchOf(int rows, Function<Owned, List<ColumnVector>> columns) {
        try (Owned owner = new Owned()) {
            return new CudfBatch(
                    rows,
                    columns.apply(owner).stream().map(ColumnVector::incRefCount).toList());
        }
    }

    @Override
    public Batch gather(Batch batch, Batch rows) {
        return batchOf(rows.rows(), owner -> ColumnCopies.gather(CudfBatch.columnsOf(batch), only(rows), false, owner));
    }

    @Override
    public Batch take(Batch batch, RowRanges rows) {
        List<ColumnVector> columns = CudfBatch.columnsOf(batch);
        int count = Math.toIntExact(rows.rows());
        return rows.size() == 1 && columns.stream().allMatch(ColumnCopies::isFlat)
                ? batchOf(count, owner -> ColumnCopies.slice(columns, rows.from(0), count, owner))
                : backend.take(batch, rows);
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        long rows = batches.stream().mapToLong(Batch::rows).sum();
        if (rows > Integer.MAX_VALUE) {
            throw new DeviceMemoryException("A table would have 2^31 rows or more.", null);
        }
        List<List<ColumnVector>> columns = IntStream.range(
                        0, CudfBatch.columnsOf(batches.get(0)).size())
                .mapToObj(column -> batches.stream()
                        .map(batch -> CudfBatch.columnsOf(batch).get(column))
                        .toList())
                .toList();
        return batchOf((int) rows, owner -> ColumnCopies.concatenate(columns, (int) rows, owner));
    }

    @Override
    public Batch filter(Batch batch, Batch mask) {
        try (Table table = CudfBatch.tableOf(batch)) {
            return CudfBatch.consume(table.filter(only(mask)));
        }
    }

    @Override
    public Batch aggregate(Batch keys, Typed values, List<Reducer> reducers) {
        return GroupBy.aggregate(keys, values.batch(), reducers);
    }

    @Override
    public Batch runningReduce(Batch keys, Typed values, Reducer reducer) {
        return GroupBy.runningReduce(keys, values.batch(), reducer);
    }

    /** cuDF asks whether null is the smallest value, which comes last in descending order. */
    private static OrderByArg[] arguments(List<SortOrder> orders) {
        return IntStream.range(0, orders.size())
                .mapToObj(i -> orders.get(i).descending()
                        ? OrderByArg.desc(i, !orders.get(i).nullsFirst())
                        : OrderByArg.asc(i, orders.get(i).nullsFirst()))
                .toArray(OrderByArg[]::new);
    }

    @Override
    public Batch sortOrder(Typed keys, List<SortOrder> orders) {
        try (Table table = CudfBatch.tableOf(keys.batch())) {
            return new CudfBatch(keys.batch().rows(), List.of(table.sortOrder(arguments(orders))));
        }
    }

    @Override
    public int[] search(Typed sorted, Batch values, List<SortOrder> orders, boolean after) {
        try (Batch bounds = bounds(sorted, values, orders, after);
                HostColumnVector host = only(bounds).copyToHost()) {
            return IntStream.range(0, values.rows()).map(host::getInt).toArray();
        }
    }

    @Override
    public Batch bounds(Typed sorted, Batch values, List<SortOrder> orders, boolean after) {
        try (Table table = CudfBatch.tableOf(sorted.batch());
                Table wanted = CudfBatch.tableOf(values)) {
            return new CudfBatch(
                    values.rows(),
                    List.of(
                            after
                                    ? table.upperBound(wanted, arguments(orders))
                                    : table.lowerBound(wanted, arguments(orders))));
        }
    }

    private static ColumnVector rowNumbers(int rows) {
        try (Scalar zero = Scalar.fromInt(0)) {
            return ColumnVector.sequence(zero, rows);
        }
    }

    @Override
    public Batch sequence(int rows) {
        return new CudfBatch(rows, List.of(rowNumbers(rows)));
    }

    @Override
    public Backend.Groups partition(Batch keys, int count, int seed) {
        try (ColumnVector buckets = HashIndex.buckets(keys, count, seed);
                ColumnVector numbers = rowNumbers(keys.rows());
                Table table = new Table(numbers);
                PartitionedTable parts = table.partition(buckets, count)) {
            int[] bounds = Arrays.copyOf(parts.getPartitions(), count + 1);
            bounds[count] = keys.rows();
            return new Backend.Groups(
                    new CudfBatch(keys.rows(), List.of(parts.getColumn(0).incRefCount())), bounds);
        }
    }

    @Override
    public Batch explode(Batch lists) {
        try (ColumnVector numbers = rowNumbers(lists.rows());
                Table table = new Table(numbers, only(lists))) {
            return CudfBatch.consume(table.explode(1));
        }
    }

    @Override
    public Batch collect(Batch values, Batch starts, boolean joined) {
        return new CudfBatch(starts.rows(), List.of(GroupBy.collect(only(values), only(starts), joined)));
    }

    @Override
    public Batch index(Batch keys) {
        return HashIndex.build(keys);
    }

    @Override
    public JoinIndex.Built joinIndex(Typed keys, boolean nullsMatch, long room) {
        return HashIndex.buildForJoin(keys, nullsMatch, room);
    }

    @Override
    public Batch find(Batch index, Batch keys, Batch probe, boolean nullsMatch) {
        return HashIndex.find(index, keys, probe, nullsMatch);
    }

    @Override
    public Batch countPairs(Batch index, Batch found) {
        return HashIndex.countPairs(index, found);
    }

    @Override
    public Batch pairs(Batch index, Batch found, Batch counted, long from, int count) {
        return HashIndex.pairs(index, found, counted, from, count);
    }

    @Override
    public long last(Batch column) {
        return Launches.download(only(column).getData(), column.rows() - 1L, 1)[0];
    }

    @Override
    public void mark(Batch flags, Batch rows) {
        HashIndex.mark(flags, rows);
    }

    @Override
    public VectorKernels vectors() {
        return new CudfVectorKernels();
    }

    @Override
    public FusedKernels fused() {
        return new CudfFusedKernels();
    }
}
