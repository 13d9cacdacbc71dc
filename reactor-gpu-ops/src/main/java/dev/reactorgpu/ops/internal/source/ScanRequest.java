package dev.reactorgpu.ops.internal.source;

import java.util.List;

/**
 * What one scan wants of a source.
 *
 * @param columns all of them, unless the source has {@link TableSnapshot.Capability#PROJECTION}
 * @param withRowIds whether a column of ids follows them, for {@link TableSnapshot#fetcher}
 * @param conditions those that the source accepted. An exact one may be on a column that is not read
 */
public record ScanRequest(
        List<String> columns, boolean withRowIds, List<ColumnPredicate> conditions, ScanHints hints) {}
