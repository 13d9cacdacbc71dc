package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.format.Footer;
import org.apache.parquet.format.ColumnMetaData;

/** Estimates from a footer what it saves to read only the pages of some rows. */
final class PageShare {
    /** How many times as long the host takes to decode a page as a GPU, which takes only whole chunks. */
    private static final int HOST_SLOWDOWN = 8;

    /** What writers aim at by default. */
    private static final long USUAL_PAGE_BYTES = Sizes.MIB;

    private PageShare() {}

    /** The cost of reading these rows alone, where that of the whole row group is 1. It may be more than that. */
    static double cost(RowGroupRead rowGroup, RowRanges rows, Engine engine) {
        double touched = 0;
        double all = 0;
        for (ColumnMetaData chunk : rowGroup.chunks()) {
            long bytes = Math.max(1, chunk.total_uncompressed_size);
            long pages = Sizes.clamp(pages(chunk), 1, rowGroup.metadata().num_rows);
            touched += (double) bytes * touchedPages(rows, pages, rowGroup.metadata().num_rows) / (double) pages;
            all += (double) bytes;
        }
        return all == 0 ? 0 : touched / all * (engine.backend().isGpu() ? HOST_SLOWDOWN : 1);
    }

    private static long pages(ColumnMetaData chunk) {
        return Footer.dataPages(chunk).orElse(chunk.total_uncompressed_size / USUAL_PAGE_BYTES + 1);
    }

    /** Takes all pages to have equally many rows. */
    private static long touchedPages(RowRanges rows, long pages, long rowsInGroup) {
        long touched = 0;
        long last = -1;
        for (int i = 0; i < rows.size(); i++) {
            long first = Math.max(last + 1, rows.from(i) * pages / rowsInGroup);
            last = (rows.to(i) - 1) * pages / rowsInGroup;
            touched += last - first + 1;
        }
        return touched;
    }
}
