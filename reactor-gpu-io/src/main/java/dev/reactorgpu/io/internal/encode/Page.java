package dev.reactorgpu.io.internal.encode;

import org.apache.parquet.format.PageHeader;

/** A page before its compression. The header's sizes are set when it is written. */
record Page(PageHeader header, PageBody body) {
    Page with(PageBody other) {
        return new Page(header, other);
    }
}
