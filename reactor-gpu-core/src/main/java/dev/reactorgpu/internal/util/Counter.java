package dev.reactorgpu.internal.util;

/** The running totals of a context. */
public enum Counter {
    SPILLED_BYTES,
    SPILLED_TO_DISK_BYTES,
    READ_FROM_SPILL_FILE_BYTES,
    RETRIES,
    LEAKED_HANDLES,
    ROWS_READ,
    BYTES_READ,
    ROWS_SKIPPED_BY_BLOOM_FILTER,
    ROWS_SKIPPED_BY_DICTIONARY,
    ROWS_SKIPPED_BY_PAGE_INDEX,
    /** Bloom filters, dictionaries and page indexes that were left unread, because earlier ones had not paid. */
    DECLINED_LOOKUPS,
    /** Those that were read, and proved to be damaged or at odds with their footer. */
    UNUSABLE_INDEXES,
    LATE_ROWS,
    ROWS_WRITTEN,
    BYTES_WRITTEN,
    HOST_DECODED_ROW_GROUPS,
    DEVICE_COMPRESSED_PAGES,
    HOST_COMPRESSED_PAGES
}
