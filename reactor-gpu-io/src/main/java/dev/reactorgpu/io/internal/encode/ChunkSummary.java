package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.io.internal.format.SchemaWriter;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * What a file says of a chunk's values, however its pages are stored.
 *
 * @param textBytes at least the decoded size of its text or binary values
 */
record ChunkSummary(
        SchemaWriter.LeafPath leaf,
        @Nullable Statistics statistics,
        @Nullable ColumnIndex index,
        long textBytes) {}
