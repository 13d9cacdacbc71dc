package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * The column index of a chunk that is in no list, without what its writer is known to get wrong.
 *
 * @param pages in the form of a chunk's statistics, one for each of the locations
 */
public record PageStatistics(PageLocations locations, List<Statistics> pages, BoundaryOrder order) {
    public static boolean isIn(FileInput file, RowGroup group, ParquetField leaf) {
        ColumnChunk column = group.columns.get(leaf.leaf().index());
        return file.mayHoldIndex(column.column_index_offset, column.column_index_length)
                && file.mayHoldIndex(column.offset_index_offset, column.offset_index_length);
    }

    /** Throws {@link Malformed} if the two indexes do not fit each other and the chunk. */
    public static PageStatistics read(FileInput file, RowGroup group, ParquetField leaf) {
        PageLocations locations = PageLocations.read(file, group, leaf);
        if (locations == null) {
            throw new Malformed("an offset index does not fit its chunk");
        }
        ColumnChunk column = group.columns.get(leaf.leaf().index());
        ColumnIndex index =
                Thrift.read(new ColumnIndex(), file.read(column.column_index_offset, column.column_index_length));
        int count = locations.size();
        Malformed.unless(
                index.null_pages.size() == count
                        && index.min_values.size() == count
                        && index.max_values.size() == count
                        && (!index.isSetNull_counts() || index.null_counts.size() == count),
                "a column index does not have the pages of its offset index");
        List<Statistics> pages = new ArrayList<>();
        for (int page = 0; page < count; page++) {
            int rows = locations.endRow(page) - locations.firstRow(page);
            Statistics statistics = statistics(index, page, rows);
            file.footer().faults().removeUntrueStatistics(statistics, rows, leaf);
            pages.add(statistics);
        }
        checkNulls(pages, column.meta_data.statistics, leaf);
        return new PageStatistics(locations, pages, index.boundary_order);
    }

    /** Some writers mark any page without limits as one of nulls, so the mark and the count must agree. */
    private static Statistics statistics(ColumnIndex index, int page, int rows) {
        Statistics statistics = new Statistics();
        boolean markedAsNull = index.null_pages.get(page);
        long nulls = index.isSetNull_counts() ? index.null_counts.get(page) : -1;
        if (markedAsNull ? nulls == rows : nulls >= 0 && nulls < rows) {
            statistics.setNull_count(nulls);
        }
        if (!markedAsNull) {
            statistics.setMin_value(index.min_values.get(page)).setMax_value(index.max_values.get(page));
        }
        if (NanCount.isKnownToBeZero(index, page)) {
            NanCount.setToZero(statistics);
        }
        return statistics;
    }

    private static void checkNulls(List<Statistics> pages, @Nullable Statistics chunk, ParquetField leaf) {
        long nulls = pages.stream().mapToLong(page -> page.null_count).sum();
        boolean comparable =
                chunk != null && chunk.isSetNull_count() && pages.stream().allMatch(Statistics::isSetNull_count);
        Malformed.unless(
                (leaf.definition() > 0 || nulls == 0) && (chunk == null || !comparable || nulls == chunk.null_count),
                "a column index does not have the nulls of its chunk");
    }
}
