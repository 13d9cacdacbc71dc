package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ContiguousTable;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.util.List;
import java.util.stream.IntStream;

/** cuDF columns, each with one reference of ours. Unlike a cuDF table, it may have rows but no columns. */
public final class CudfBatch implements Batch {
    private final int rows;
    private final List<ColumnVector> columns;
    private long bytes = -1;

    /** Takes over the caller's reference to each column. */
    public CudfBatch(int rows, List<ColumnVector> columns) {
        this.rows = rows;
        this.columns = columns;
    }

    /** Shares the table's columns, and closes the table. */
    public static CudfBatch consume(Table table) {
        try (table) {
            return share(table);
        }
    }

    public static CudfBatch share(Table table) {
        return new CudfBatch(
                (int) table.getRowCount(),
                IntStream.range(0, table.getNumberOfColumns())
                        .mapToObj(i -> table.getColumn(i).incRefCount())
                        .toList());
    }

    /** The size of a packed table is known without asking the device. */
    static CudfBatch share(ContiguousTable packed) {
        CudfBatch batch = share(packed.getTable());
        batch.bytes = packed.getBuffer().getLength();
        return batch;
    }

    public static List<ColumnVector> columnsOf(Batch batch) {
        return ((CudfBatch) batch).columns;
    }

    /** A table of the same columns, which the caller closes. */
    public static Table tableOf(Batch batch) {
        return new Table(columnsOf(batch).toArray(ColumnVector[]::new));
    }

    @Override
    public int rows() {
        return rows;
    }

    @Override
    public long bytes() {
        if (bytes < 0) {
            bytes = columns.stream().distinct().mapToLong(CudfBatch::bytesOf).sum();
        }
        return bytes;
    }

    private static long bytesOf(ColumnVector column) {
        if (!column.getType().equals(DType.STRING) || column.getRowCount() == 0) {
            return column.getDeviceMemorySize();
        }
        long validity = column.hasValidityVector() ? Sizes.roundUp(Buffers.bitmapBytes(column.getRowCount()), 64) : 0;
        return TextBuffers.length(column) + 4 * (column.getRowCount() + 1) + validity;
    }

    @Override
    public void close() {
        Owned.closeAll(columns);
    }
}
