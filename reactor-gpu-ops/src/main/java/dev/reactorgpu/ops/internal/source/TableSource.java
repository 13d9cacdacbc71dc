package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.internal.engine.Scope;
import reactor.core.publisher.Mono;

/** Describes rows that a plan can scan. It is immutable. A plan opens equal sources once for all its scans of them. */
public interface TableSource {
    /** Finds the columns, and fixes which rows one run of a plan will see. It must not block the subscriber. */
    Mono<TableSnapshot> open(Options options);

    /** Whether its snapshot can have an {@link TableSnapshot#engine}, so that a plan over it needs none of its own. */
    default boolean bringsContext() {
        return false;
    }

    /**
     * What a run asks of its sources.
     *
     * @param scope whatever the snapshot holds or starts must end with it
     * @param needsStatistics whether they are worth some time, because the plan has several sources
     * @param mayHaveTop whether they are worth a little time, because a top may read far less with them
     * @param needsEngine whether the run has no context of its own, and takes {@link TableSnapshot#engine}
     * @param onCluster whether this is a cluster's driver, which keeps what it has learnt about files for later runs
     */
    record Options(Scope scope, boolean needsStatistics, boolean mayHaveTop, boolean needsEngine, boolean onCluster) {
        public Options(Scope scope, boolean needsStatistics, boolean mayHaveTop, boolean needsEngine) {
            this(scope, needsStatistics, mayHaveTop, needsEngine, false);
        }
    }
}
