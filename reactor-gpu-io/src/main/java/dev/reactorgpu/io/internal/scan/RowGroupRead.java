package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.TableFile;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * A row group to read, or some of its rows.
 *
 * @param chunks one for each leaf of the layout
 * @param wholeDecodedBytes an estimate for all rows, which is low for dictionary-encoded text unless the footer has size statistics
 * @param selection the rows to read, which ascend and are counted within the row group, or null for all. Nobody may change it.
 */
record RowGroupRead(
        InputFile file,
        Footer footer,
        FileLayout layout,
        RowGroup metadata,
        List<ColumnMetaData> chunks,
        long wholeDecodedBytes,
        @Nullable RowRanges selection) {
    /** Keeps sums of sizes from a corrupt footer from overflowing. */
    private static final long LARGEST_SIZE = 1L << 46;

    static RowGroupRead of(InputFile file, Footer footer, FileLayout layout, RowGroup metadata) {
        List<ColumnMetaData> chunks = new ArrayList<>();
        double bytes = 0;
        for (Binding leaf : layout.leaves()) {
            try {
                chunks.add(footer.chunk(metadata, leaf.node()));
            } catch (RuntimeException e) {
                throw Malformed.in("column \"" + leaf.path() + "\" of " + file.path(), e);
            }
            bytes += decodedBytes(leaf, chunks.get(chunks.size() - 1), metadata.num_rows);
        }
        bytes += (double) metadata.num_rows * Math.max(1, constantBytes(file, layout));
        return new RowGroupRead(
                file, footer, layout, metadata, chunks, (long) Math.min(bytes, (double) LARGEST_SIZE), null);
    }

    static double decodedBytes(Binding leaf, ColumnMetaData chunk, long rows) {
        int width = Layout.of(leaf.target()).width();
        int stored = leaf.node().leaf().width();
        return (double) chunk.num_values * (width > 0 ? width : 4 + stored)
                + 4.0 * rows * leaf.node().repetition()
                + (stored > 0 ? 0 : Math.max(0, Math.max(chunk.total_uncompressed_size, textBytes(chunk))));
    }

    /** Replaces the selection. The result has none if these are all the rows. */
    RowGroupRead withRows(RowRanges rows) {
        for (int i = 0; i < rows.size(); i++) {
            if (rows.from(i) < (i == 0 ? 0 : rows.to(i - 1))
                    || rows.to(i) < rows.from(i)
                    || rows.to(i) > metadata.num_rows) {
                throw new IllegalArgumentException("The ranges must ascend within " + metadata.num_rows + " rows");
            }
        }
        return rows.rows() == metadata.num_rows
                ? whole()
                : new RowGroupRead(file, footer, layout, metadata, chunks, wholeDecodedBytes, rows);
    }

    RowGroupRead whole() {
        return selection == null
                ? this
                : new RowGroupRead(file, footer, layout, metadata, chunks, wholeDecodedBytes, null);
    }

    /** The position of its first row in the file. */
    @SuppressWarnings("ReferenceEquality") // Comparing Thrift's structures is slow.
    long firstRow() {
        return footer.metadata().row_groups.stream()
                .takeWhile(group -> group != metadata)
                .mapToLong(group -> group.num_rows)
                .sum();
    }

    boolean mayHaveDeletes() {
        return file.table() != null && file.table().deletes() != null;
    }

    /** The same selection without the rows that the file's table has deleted. It blocks. */
    RowGroupRead withoutDeletes() {
        TableFile.Deletes deletes = file.table() == null ? null : file.table().deletes();
        if (deletes == null) {
            return this;
        }
        RowRanges live = deletes.liveRows(firstRow(), Math.toIntExact(metadata.num_rows));
        return withRows(selection == null ? live : live.intersect(selection));
    }

    /** The bytes that partition keys and filled gaps add to each row. */
    static long constantBytes(InputFile file, FileLayout layout) {
        long bytes = 0;
        for (Field field : layout.constants()) {
            int width = Layout.of(field).width();
            bytes += width > 0 ? width : 4 + file.constantLength(field.getName());
        }
        return bytes;
    }

    /** The decoded size of a chunk's text, or -1 if the footer does not say. */
    static long textBytes(ColumnMetaData chunk) {
        return chunk.isSetSize_statistics() && chunk.size_statistics.isSetUnencoded_byte_array_data_bytes()
                ? chunk.size_statistics.unencoded_byte_array_data_bytes
                : -1;
    }

    /** What is known about one of the layout's columns. The limits are closed with {@code owner}. */
    Bounds bounds(String name, BufferAllocator allocator, Owned owner) {
        for (Binding column : layout.stored()) {
            if (column.target().getName().equals(name)) {
                return ChunkStatistics.bounds(footer, metadata, column, allocator, owner);
            }
        }
        return file.constant(layout.constants().get(Types.find(layout.constants(), name)), allocator, owner);
    }

    /** Its file, for reads that the engine counts. */
    FileInput input(Engine engine) {
        return new FileInput(file.storage(), footer, bytes -> engine.counters().add(Counter.BYTES_READ, bytes));
    }

    /** How many rows are selected. */
    long rows() {
        return selection == null ? metadata.num_rows : selection.rows();
    }

    /** The estimate for the selected rows. */
    long decodedBytes() {
        return selection == null
                ? wholeDecodedBytes
                : (long) Math.ceil((double) wholeDecodedBytes * selection.rows() / metadata.num_rows);
    }

    /** The size of the whole chunks, whatever is selected. */
    long storedBytes() {
        return chunks.stream().mapToLong(chunk -> chunk.total_compressed_size).sum();
    }
}
