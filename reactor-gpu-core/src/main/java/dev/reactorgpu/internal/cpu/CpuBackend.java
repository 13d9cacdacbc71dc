package dev.reactorgpu.internal.cpu;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.backend.Memory;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Runs the seam's operations on Arrow buffers from an allocator whose limit is the device budget. */
public final class CpuBackend implements Backend {
    private final BufferAllocator allocator;
    private volatile Reclaimer reclaimer = bytes -> false;

    public CpuBackend(long capacity) {
        allocator = Buffers.newAllocator(
                new AllocationListener() {
                    @Override
                    public boolean onFailedAllocation(long bytes, AllocationOutcome outcome) {
                        return makeRoom(bytes);
                    }
                },
                capacity);
    }

    /** Arrow tries only once more, so the loop is here. */
    private boolean makeRoom(long bytes) {
        while (allocator.getHeadroom() < bytes) {
            if (bytes > capacity() || !reclaimer.reclaim(bytes)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean isGpu() {
        return false;
    }

    @Override
    public long capacity() {
        return allocator.getLimit();
    }

    @Override
    public long allocatedBytes() {
        return allocator.getAllocatedMemory();
    }

    @Override
    public long peakBytes() {
        // Arrow counts a request before it refuses it, and another thread may take that for a peak.
        return Math.min(allocator.getPeakMemoryAllocation(), capacity());
    }

    @Override
    public long pinnedBytes() {
        return 0;
    }

    @Override
    public void onAllocationFailure(Reclaimer reclaimer) {
        this.reclaimer = reclaimer;
    }

    @Override
    public boolean isOutOfRoom(Throwable failure) {
        return failure instanceof OutOfMemoryException || failure instanceof DeviceMemoryException;
    }

    @Override
    public ArrowBuf transferBuffer(long bytes, BufferAllocator account) {
        return Buffers.exact(account, bytes);
    }

    @Override
    public Memory allocate(long bytes) {
        ArrowBuf buffer = allocator.buffer(bytes);
        return new Memory(buffer.memoryAddress(), buffer::close);
    }

    @Override
    public Batch upload(HostTable table, Schema schema) {
        return copy(List.of(table), source -> RowRanges.of(0, source.rows()));
    }

    @Override
    public HostTable download(Batch batch, Schema schema, LongFunction<ArrowBuf> memory) {
        return CpuBatch.tableOf(batch).copy(memory);
    }

    @Override
    public long address(Batch batch) {
        return CpuBatch.tableOf(batch).column(0).data().memoryAddress();
    }

    @Override
    public Batch select(Batch batch, int... columns) {
        return sharing(batch.rows(), Arrays.stream(columns).mapToObj(CpuBatch.tableOf(batch)::column));
    }

    @Override
    public Batch beside(Batch left, Batch right) {
        return sharing(left.rows(), Stream.of(left, right).flatMap(side -> CpuBatch.tableOf(side).columns().stream()));
    }

    private static Batch sharing(int rows, Stream<HostColumn> columns) {
        return new CpuBatch(new HostTable(rows, columns.map(HostColumn::retain).toList()));
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        return copy(batches.stream().map(CpuBatch::tableOf).toList(), source -> RowRanges.of(0, source.rows()));
    }

    @Override
    public Batch take(Batch batch, RowRanges rows) {
        return copy(List.of(CpuBatch.tableOf(batch)), source -> rows);
    }

    private Batch copy(List<HostTable> sources, Function<HostTable, RowRanges> rowsOf) {
        return new CpuBatch(RowCopier.copy(sources, rowsOf, allocator));
    }

    @Override
    public Batch gather(Batch batch, Batch rows) {
        ArrowBuf numbers = CpuBatch.tableOf(rows).column(0).data();
        RowRanges ranges = new RowRanges();
        for (int i = 0; i < rows.rows(); i++) {
            int row = numbers.getInt(4L * i);
            ranges.add(row, row + 1);
        }
        return take(batch, ranges);
    }

    @Override
    public Batch repeat(Batch batch, int[] counts) {
        RowRanges ranges = new RowRanges();
        for (int row = 0; row < counts.length; row++) {
            for (int i = 0; i < counts[row]; i++) {
                ranges.add(row, row + 1);
            }
        }
        return take(batch, ranges);
    }

    @Override
    public Batch sequences(long[] firsts, int[] counts) {
        int rows = Arrays.stream(counts).sum();
        ArrowBuf data = Buffers.exact(allocator, (long) Long.BYTES * rows);
        long at = 0;
        for (int run = 0; run < firsts.length; run++) {
            for (int i = 0; i < counts[run]; i++, at += Long.BYTES) {
                data.setLong(at, firsts[run] + i);
            }
        }
        ArrowBuf none = allocator.getEmpty();
        return new CpuBatch(new HostTable(
                rows, List.of(new HostColumn(Layout.fixed(Long.BYTES), rows, 0, none, none, data, List.of()))));
    }

    @Override
    public List<Batch> split(Batch batch, int[] bounds) {
        try (Owned owned = new Owned()) {
            return owned.handOver(IntStream.range(1, bounds.length)
                    .mapToObj(i -> owned.add(take(batch, RowRanges.of(bounds[i - 1], bounds[i]))))
                    .toList());
        }
    }

    @Override
    public Batch textAsLists(Batch batch) {
        ArrowBuf none = allocator.getEmpty();
        return sharing(batch.rows(), CpuBatch.tableOf(batch).columns().stream().map(column -> {
            if (column.layout().kind() != Layout.Kind.BYTES) {
                return column;
            }
            HostColumn bytes = new HostColumn(
                    Layout.fixed(1), (int) column.data().capacity(), 0, none, none, column.data(), List.of());
            return new HostColumn(
                    new Layout(Layout.Kind.LIST, 0, List.of(bytes.layout())),
                    column.length(),
                    column.nullCount(),
                    column.validity(),
                    column.offsets(),
                    none,
                    List.of(bytes));
        }));
    }

    @Override
    public Groups group(Batch keys) {
        int rows = keys.rows();
        int[] groupOfRow = new int[rows];
        int groups = rows == 0 ? 0 : 1;
        for (HostColumn column : CpuBatch.tableOf(keys).columns()) {
            groups = refine(groupOfRow, column);
        }
        int[] bounds = new int[groups + 1];
        for (int group : groupOfRow) {
            bounds[group + 1]++;
        }
        for (int group = 0; group < groups; group++) {
            bounds[group + 1] += bounds[group];
        }
        int[] next = bounds.clone();
        ArrowBuf order = Buffers.exact(allocator, 4L * rows);
        for (int row = 0; row < rows; row++) {
            order.setInt(4L * next[groupOfRow[row]]++, row);
        }
        ArrowBuf none = allocator.getEmpty();
        HostColumn column = new HostColumn(Layout.fixed(4), rows, 0, none, none, order, List.of());
        return new Groups(new CpuBatch(new HostTable(rows, List.of(column))), bounds);
    }

    /** Splits the groups so far by one more column, and returns how many there are now. */
    private static int refine(int[] groupOfRow, HostColumn column) {
        record Key(int group, @Nullable Object value) {}
        boolean narrow = !column.layout().hasOffsets() && column.layout().width() <= 8;
        Map<Key, Integer> numbers = new HashMap<>();
        for (int row = 0; row < groupOfRow.length; row++) {
            Object value = null;
            if (!column.isNull(row)) {
                value = narrow ? Long.valueOf(column.getLong(row)) : ByteBuffer.wrap(column.getBytes(row));
            }
            groupOfRow[row] = numbers.computeIfAbsent(new Key(groupOfRow[row], value), key -> numbers.size());
        }
        return numbers.size();
    }

    @Override
    public void await() {}

    @Override
    public void close() {
        allocator.close();
    }
}
