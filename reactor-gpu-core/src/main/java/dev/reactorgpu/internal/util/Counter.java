package dev.reactorgpu.internal.util;

/** The running totals of a context. */
public enum Counter {
    SPILLED_BYTES,
    SPILLED_TO_DISK_BYTES,
    RETRIES,
    LEAKED_HANDLES,
    ROWS_READ,
    BYTES_READ,
    ROWS_WRITTEN,
    BYTES_WRITTEN,
    HOST_DECODED_ROW_GROUPS,
    DEVICE_COMPRESSED_PAGES,
    HOST_COMPRESSED_PAGES
}
