package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.scan.Dataset;
import reactor.core.publisher.Mono;

/** What a query planner needs of a source. It is not part of the API. */
public final class IoInternals {
    private IoInternals() {}

    /** Skips the folders and row groups that cannot match, but keeps all rows of the others. The columns need not be selected. */
    public static ParquetSource prune(ParquetSource source, ParquetFilter filter) {
        return source.prune(filter);
    }

    /** Reads all footers. */
    public static Mono<Dataset.Estimate> estimate(ParquetSource source) {
        return source.inspect(Dataset::estimate);
    }
}
