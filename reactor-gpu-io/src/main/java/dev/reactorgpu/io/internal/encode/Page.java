package dev.reactorgpu.io.internal.encode;

import org.apache.parquet.format.PageHeader;

/**
 * A page before its compression. The header's sizes are set when it is written.
 *
 * @param rows the whole rows that it holds, and 0 for a dictionary
 */
record Page(PageHeader header, int rows, PageBody body) {
    Page with(PageBody other) {
        return new Page(header, rows, other);
    }
}
