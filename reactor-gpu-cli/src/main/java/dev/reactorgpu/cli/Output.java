package dev.reactorgpu.cli;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.WriteResult;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A dataset or a table that a command writes. */
interface Output {
    Mono<WriteResult> write(Flux<GpuTable> tables);

    /** Begins a write and abandons it, so that a target that the mode forbids is refused before any long work. It blocks. */
    default void requireWritable() {
        write(Flux.error(new Abandoned())).onErrorComplete(Abandoned.class).block();
    }

    /** Ends a write that is only a trial. */
    final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
