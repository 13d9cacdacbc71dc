package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A chunk's checked offset index. Its pages follow each other up to the chunk's end, and each has at least one row. */
public final class PageLocations {
    private final List<PageLocation> pages;
    private final long chunkStart;
    private final int rows;

    private PageLocations(List<PageLocation> pages, long chunkStart, int rows) {
        this.pages = pages;
        this.chunkStart = chunkStart;
        this.rows = rows;
    }

    /** Returns null if the chunk has no index, or one that does not fit it. */
    public static @Nullable PageLocations read(FileInput file, RowGroup group, ParquetField leaf) {
        ColumnChunk column = group.columns.get(leaf.leaf().index());
        ColumnMetaData chunk = file.footer().chunk(group, leaf);
        if (!file.mayHoldIndex(column.offset_index_offset, column.offset_index_length)
                || group.num_rows > Integer.MAX_VALUE
                || file.footer().faults().chainsPages(chunk, leaf)) {
            return null;
        }
        try {
            OffsetIndex index =
                    Thrift.read(new OffsetIndex(), file.read(column.offset_index_offset, column.offset_index_length));
            return fits(index.page_locations, chunk, group.num_rows)
                    ? new PageLocations(index.page_locations, Footer.start(chunk), (int) group.num_rows)
                    : null;
        } catch (Malformed e) {
            return null;
        }
    }

    private static boolean fits(List<PageLocation> pages, ColumnMetaData chunk, long rows) {
        long start = Footer.start(chunk);
        long end = start + chunk.total_compressed_size;
        long endRow = rows;
        for (int i = pages.size() - 1; i >= 0; i--) {
            PageLocation page = pages.get(i);
            if (page.compressed_page_size <= 0
                    || page.offset != end - page.compressed_page_size
                    || page.first_row_index >= endRow) {
                return false;
            }
            end = page.offset;
            endRow = page.first_row_index;
        }
        return endRow == 0 && end >= start && end - start <= Integer.MAX_VALUE;
    }

    public int size() {
        return pages.size();
    }

    public int firstRow(int page) {
        return (int) pages.get(page).first_row_index;
    }

    public int endRow(int page) {
        return page + 1 < pages.size() ? firstRow(page + 1) : rows;
    }

    /** The pages that hold any of these ascending rows. */
    public PageSelection select(RowRanges selection) {
        List<PageSelection.DataPage> wanted = new ArrayList<>();
        for (int page = 0, range = 0; page < pages.size(); page++) {
            while (range < selection.size() && selection.to(range) <= firstRow(page)) {
                range++;
            }
            if (range < selection.size() && selection.from(range) < endRow(page)) {
                PageLocation location = pages.get(page);
                wanted.add(new PageSelection.DataPage(
                        new PageSelection.ByteRange(location.offset, location.compressed_page_size),
                        firstRow(page),
                        endRow(page)));
            }
        }
        int dictionaryBytes = (int) (pages.get(0).offset - chunkStart);
        return new PageSelection(
                dictionaryBytes == 0 ? null : new PageSelection.ByteRange(chunkStart, dictionaryBytes), wanted);
    }
}
