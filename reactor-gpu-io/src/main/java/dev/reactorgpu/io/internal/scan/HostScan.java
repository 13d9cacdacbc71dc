package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.decode.FetchedChunks;
import dev.reactorgpu.io.internal.decode.RowGroupDecoder;
import dev.reactorgpu.io.internal.format.FileInput;
import java.util.function.Consumer;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;

/** Reads files on the calling thread and without a context, for the metadata that table formats keep in Parquet. */
public final class HostScan {
    private static final int ROWS_AT_ONCE = 1 << 15;
    private static final long LARGEST_COLUMN = Sizes.GIB;

    private HostScan() {}

    /** Lends each batch to the action. Every file must store all the spec's columns. It blocks. */
    public static void forEach(ParquetScanSpec spec, Consumer<HostTable> action) {
        ParquetDataset dataset = ParquetDataset.describe(spec);
        try (BufferAllocator allocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE)) {
            for (RowGroupRead rowGroup : dataset.rowGroups(0, dataset.fileCount())) {
                if (!rowGroup.layout().constants().isEmpty()) {
                    throw new DatasetException(rowGroup.file().path() + " lacks the column \""
                            + rowGroup.layout().constants().get(0).getName() + "\".");
                }
                read(rowGroup, allocator, action);
            }
        }
    }

    private static void read(RowGroupRead rowGroup, BufferAllocator allocator, Consumer<HostTable> action) {
        FileInput file = new FileInput(rowGroup.file().storage(), rowGroup.footer(), bytes -> {});
        try (TableBuilder builder =
                new TableBuilder(rowGroup.layout().storedSchema().getFields(), allocator)) {
            RowGroupDecoder decoder = new RowGroupDecoder(
                    new RowGroupDecoder.RowGroupInput(
                            file, rowGroup.metadata(), null, LARGEST_COLUMN, new FetchedChunks()),
                    rowGroup.layout().stored(),
                    builder);
            while (decoder.rowsLeft() > 0) {
                int rows = (int) Math.min(ROWS_AT_ONCE, decoder.rowsLeft());
                decoder.read(rows, 1);
                try (HostTable table = builder.build(rows)) {
                    action.accept(table);
                }
            }
        }
    }
}
