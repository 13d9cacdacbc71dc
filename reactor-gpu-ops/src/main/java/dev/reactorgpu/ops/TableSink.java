package dev.reactorgpu.ops;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.WriteResult;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A table of a format that has its own metadata, as a place to write rows. Modules of this project extend it, and users do not. */
@Experimental
public abstract class TableSink {
    final OpsInternals.PlannedSink planned;

    protected TableSink(OpsInternals.PlannedSink planned) {
        this.planned = planned;
    }

    /**
     * Writes the tables at each subscription, takes ownership of them, and commits once. It is a terminal: whatever upstream operators
     * drop is closed. An error or a cancel publishes nothing. The result arrives on a thread that may block.
     */
    public abstract Mono<WriteResult> write(Flux<GpuTable> tables);
}
