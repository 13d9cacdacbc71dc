package dev.reactorgpu.spring.web;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/** Cancels a body whose client has stopped. Time in which the client waits for the pipeline does not count. */
final class Stalls {
    private static final int CHECKS = 4;

    private final AtomicLong demand = new AtomicLong();
    private final AtomicInteger quietChecks = new AtomicInteger();
    private volatile boolean stalled;

    private Stalls() {}

    /** Fails if the subscriber wants nothing for so long. */
    static Flux<byte[]> ofReader(Flux<byte[]> chunks, Duration timeout) {
        return Flux.defer(() -> new Stalls().watch(chunks, timeout, false));
    }

    /** Fails if a chunk is wanted for so long and none comes. */
    static Flux<byte[]> ofSender(Flux<byte[]> chunks, Duration timeout) {
        return Flux.defer(() -> new Stalls().watch(chunks, timeout, true));
    }

    private Flux<byte[]> watch(Flux<byte[]> chunks, Duration timeout, boolean clientSends) {
        Flux<Long> alarm = Flux.interval(timeout.dividedBy(CHECKS))
                .filter(tick -> (demand.get() > 0) == clientSends && quietChecks.incrementAndGet() > CHECKS)
                .doOnNext(tick -> stalled = true);
        Mono<byte[]> failure = Mono.error(() -> new ResponseStatusException(
                HttpStatus.REQUEST_TIMEOUT,
                "The client " + (clientSends ? "sent" : "took") + " nothing for reactor-gpu.web.stall-timeout ("
                        + timeout + ")."));
        // An alarm that failed instead would leave the chunks uncancelled.
        return chunks.doOnRequest(count -> {
                    quietChecks.set(0);
                    demand.accumulateAndGet(count, Operators::addCap);
                })
                .doOnNext(chunk -> {
                    quietChecks.set(0);
                    demand.decrementAndGet();
                })
                .takeUntilOther(alarm)
                .concatWith(Mono.defer(() -> stalled ? failure : Mono.empty()));
    }
}
