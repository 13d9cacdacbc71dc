package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.StoredSnapshot;
import reactor.core.publisher.Flux;

/** Rows that lie in the context already, in a form that the first stages of a pipeline decode. Scanning them twice costs no more than sharing a scan. */
public interface ResidentSnapshot extends StoredSnapshot {
    /** As {@link #read}, with the requested columns under these symbols. */
    Flux<PendingTable> scan(QueryContext query, ScanRequest request, RowType columns);

    KeptIndexes indexes();
}
