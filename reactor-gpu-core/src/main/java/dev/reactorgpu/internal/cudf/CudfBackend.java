package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.ContiguousTable;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaFatalException;
import ai.rapids.cudf.CudfColumnSizeOverflowException;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.GroupByAggregation;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.NvtxColor;
import ai.rapids.cudf.NvtxRange;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.backend.Memory;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Runs the seam's operations with JCudf. Call {@link CudfLoader#load} before touching this class. */
public final class CudfBackend implements Backend {
    private final DevicePool pool;
    private final long capacity;
    private final Resource preload;
    private @Nullable Reclaimer reclaimer;
    /** Set on close, after which RMM may be gone. */
    private long finalPeak = -1;

    public CudfBackend(OptionalLong budget, long pinnedLimit) {
        pool = DevicePool.acquire(budget, pinnedLimit);
        capacity = budget.orElse(pool.capacity());
        preload = KernelPreload.startOnce(this);
    }

    @Override
    public boolean isGpu() {
        return true;
    }

    @Override
    public long capacity() {
        return capacity;
    }

    @Override
    public synchronized long allocatedBytes() {
        return finalPeak < 0 ? Rmm.getTotalBytesAllocated() : 0;
    }

    @Override
    public synchronized long peakBytes() {
        return finalPeak < 0 ? Rmm.getMaximumTotalBytesAllocated() : finalPeak;
    }

    @Override
    public long pinnedBytes() {
        return pool.pinned().pinnedBytes();
    }

    @Override
    public void onAllocationFailure(Reclaimer reclaimer) {
        this.reclaimer = reclaimer;
        pool.reclaimers().add(reclaimer);
    }

    @Override
    public boolean isOutOfRoom(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return failure instanceof CudfColumnSizeOverflowException
                || failure instanceof DeviceMemoryException
                || (failure instanceof OutOfMemoryError && message.startsWith("Could not allocate native memory"))
                || (failure instanceof CudfException && message.contains("cudaErrorMemoryAllocation"));
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return failure instanceof CudaFatalException;
    }

    @Override
    public ArrowBuf transferBuffer(long bytes, BufferAllocator account) {
        return pool.pinned().allocate(bytes, account);
    }

    @Override
    public Memory allocate(long bytes) {
        DeviceMemoryBuffer buffer = DeviceMemoryBuffer.allocate(bytes, Cuda.DEFAULT_STREAM);
        return new Memory(buffer.getAddress(), buffer::close);
    }

    @Override
    public Batch upload(HostTable table, Schema schema) {
        return Transfers.upload(table, schema);
    }

    @Override
    public HostTable download(Batch batch, Schema schema, LongFunction<ArrowBuf> memory) {
        // A copy to pageable memory would wait for earlier kernels with a lock that all streams need.
        await();
        try (Owned owned = new Owned()) {
            HostTable table = owned.add(startDownload(batch, schema, memory));
            await();
            return owned.handOver(table);
        }
    }

    @Override
    public HostTable startDownload(Batch batch, Schema schema, LongFunction<ArrowBuf> memory) {
        return Transfers.startDownload(batch, schema, memory);
    }

    @Override
    public long address(Batch batch) {
        return CudfBatch.columnsOf(batch).get(0).getData().getAddress();
    }

    @Override
    public Batch select(Batch batch, int... columns) {
        return sharing(batch.rows(), Arrays.stream(columns).mapToObj(CudfBatch.columnsOf(batch)::get));
    }

    @Override
    public Batch beside(Batch left, Batch right) {
        return sharing(left.rows(), Stream.of(left, right).flatMap(side -> CudfBatch.columnsOf(side).stream()));
    }

    private static Batch sharing(int rows, Stream<ColumnVector> columns) {
        return new CudfBatch(rows, columns.map(ColumnVector::incRefCount).toList());
    }

    /** Applies an operation that cuDF offers only for tables with columns. */
    private static Batch transform(Batch batch, long resultRows, UnaryOperator<Table> operation) {
        if (CudfBatch.columnsOf(batch).isEmpty()) {
            return new CudfBatch(Math.toIntExact(resultRows), List.of());
        }
        try (Table table = CudfBatch.tableOf(batch)) {
            return CudfBatch.consume(operation.apply(table));
        }
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        Batch first = batches.get(0);
        if (batches.size() == 1) {
            return sharing(first.rows(), CudfBatch.columnsOf(first).stream());
        }
        return transform(first, batches.stream().mapToLong(Batch::rows).sum(), unused -> {
            try (Owned owned = new Owned()) {
                return Table.concatenate(batches.stream()
                        .map(batch -> owned.add(CudfBatch.tableOf(batch)))
                        .toArray(Table[]::new));
            }
        });
    }

    @Override
    public Batch take(Batch batch, RowRanges rows) {
        return transform(batch, rows.rows(), table -> {
            try (Owned owned = new Owned()) {
                return table.gather(rowNumbers(rows, owned));
            }
        });
    }

    private static ColumnView rowNumbers(RowRanges rows, Owned owned) {
        int[] starts = IntStream.range(0, rows.size()).map(rows::from).toArray();
        if (rows.size() == rows.rows()) {
            return owned.add(ColumnVector.fromInts(starts));
        }
        if (rows.size() == 1) {
            return owned.add(ColumnVector.sequence(owned.add(Scalar.fromInt(starts[0])), (int) rows.rows()));
        }
        int[] lengths =
                IntStream.range(0, rows.size()).map(i -> rows.to(i) - starts[i]).toArray();
        ColumnVector lists = owned.add(ColumnVector.sequence(
                owned.add(ColumnVector.fromInts(starts)), owned.add(ColumnVector.fromInts(lengths))));
        return owned.add(lists.getChildColumnView(0));
    }

    @Override
    public Batch gather(Batch batch, Batch rows) {
        return transform(
                batch,
                rows.rows(),
                table -> table.gather(CudfBatch.columnsOf(rows).get(0)));
    }

    @Override
    public Batch repeat(Batch batch, int[] counts) {
        return transform(batch, Arrays.stream(counts).asLongStream().sum(), table -> {
            try (ColumnVector times = ColumnVector.fromInts(counts)) {
                return table.repeat(times);
            }
        });
    }

    @Override
    public Batch sequences(long[] firsts, int[] counts) {
        try (ColumnVector starts = ColumnVector.fromLongs(firsts);
                ColumnVector lengths = ColumnVector.fromInts(counts);
                ColumnVector lists = ColumnVector.sequence(starts, lengths);
                ColumnView numbers = lists.getChildColumnView(0)) {
            return new CudfBatch(Arrays.stream(counts).sum(), List.of(numbers.copyToColumnVector()));
        }
    }

    @Override
    public List<Batch> split(Batch batch, int[] bounds) {
        try (Owned packed = new Owned();
                Owned result = new Owned()) {
            ContiguousTable[] parts = packed.add(CudfBatch.tableOf(batch))
                    .contiguousSplit(Arrays.copyOfRange(bounds, 1, bounds.length - 1));
            Arrays.stream(parts).forEach(packed::add);
            return result.handOver(Arrays.stream(parts)
                    .<Batch>map(part -> result.add(CudfBatch.share(part)))
                    .toList());
        }
    }

    @Override
    public Batch textAsLists(Batch batch) {
        try (Owned owned = new Owned()) {
            return owned.handOver(new CudfBatch(
                    batch.rows(),
                    CudfBatch.columnsOf(batch).stream()
                            .map(column -> owned.add(
                                    column.getType().equals(DType.STRING) ? asList(column) : column.incRefCount()))
                            .toList()));
        }
    }

    private static ColumnVector asList(ColumnVector text) {
        BaseDeviceMemoryBuffer data = text.getData();
        long rows = text.getRowCount();
        try (ColumnView bytes =
                        new ColumnView(DType.UINT8, data == null ? 0 : data.getLength(), Optional.of(0L), data, null);
                ColumnView list = new ColumnView(
                        DType.LIST,
                        rows,
                        Optional.of(text.getNullCount()),
                        text.getValid(),
                        rows > 0 ? text.getOffsets() : null,
                        new ColumnView[] {bytes})) {
            return list.copyToColumnVector();
        }
    }

    @Override
    public Groups group(Batch keys) {
        int rows = keys.rows();
        try (Owned owned = new Owned()) {
            List<ColumnVector> columns = new ArrayList<>();
            for (ColumnVector key : CudfBatch.columnsOf(keys)) {
                columns.add(owned.add(asBits(key)));
            }
            int count = columns.size();
            // The row number is the last sort key, because cuDF's sort is not stable.
            ColumnVector numbers = owned.add(ColumnVector.sequence(owned.add(Scalar.fromInt(0)), rows));
            columns.add(numbers);
            Table numbered = owned.add(new Table(columns.toArray(ColumnVector[]::new)));
            ColumnVector order = owned.add(numbered.sortOrder(
                    IntStream.rangeClosed(0, count).mapToObj(OrderByArg::asc).toArray(OrderByArg[]::new)));
            Table sorted = owned.add(numbered.gather(order));
            for (int i = 0; i < count; i++) {
                columns.set(i, sorted.getColumn(i));
            }
            Table firsts = owned.add(owned.add(new Table(columns.toArray(ColumnVector[]::new)))
                    .groupBy(IntStream.range(0, count).toArray())
                    .aggregate(GroupByAggregation.min().onColumn(count)));
            HostColumnVector starts = owned.add(firsts.getColumn(count).copyToHost());
            int[] bounds = IntStream.concat(
                            IntStream.range(0, (int) starts.getRowCount()).map(starts::getInt), IntStream.of(rows))
                    .sorted()
                    .toArray();
            return new Groups(new CudfBatch(rows, List.of(order.incRefCount())), bounds);
        }
    }

    /** cuDF would put 0.0 and -0.0 into one group. */
    private static ColumnVector asBits(ColumnVector column) {
        DType type = column.getType();
        if (!type.equals(DType.FLOAT32) && !type.equals(DType.FLOAT64)) {
            return column.incRefCount();
        }
        try (ColumnView bits = column.bitCastTo(CudfTypes.integer(type.getSizeInBytes(), true))) {
            return bits.copyToColumnVector();
        }
    }

    /** JCudf makes no native call for it unless {@code ai.rapids.cudf.nvtx.enabled} is true. */
    @Override
    public Resource profilerRange(String name) {
        return new NvtxRange(name, NvtxColor.GREEN)::close;
    }

    @Override
    public void await() {
        Cuda.DEFAULT_STREAM.sync();
    }

    @Override
    public synchronized void close() {
        preload.close();
        finalPeak = peakBytes();
        if (reclaimer != null) {
            pool.reclaimers().remove(reclaimer);
        }
        pool.release();
    }
}
