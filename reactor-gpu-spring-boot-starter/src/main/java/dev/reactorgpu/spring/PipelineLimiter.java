package dev.reactorgpu.spring;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.spring.internal.Stalls;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Bounds how many pipelines are running or waiting for their turn, and refuses the rest. The server's codecs apply it to
 * every {@code Flux<GpuTable>} body. Apply it yourself to other pipelines.
 */
public final class PipelineLimiter {
    private final int places;
    private final Semaphore free;
    private final Duration stallTimeout;
    private final LongAdder refused = new LongAdder();

    public PipelineLimiter(int maxPipelines, Duration stallTimeout) {
        if (stallTimeout.toMillis() < 1) {
            throw new IllegalArgumentException("stallTimeout must be at least 1ms, but is " + stallTimeout + ".");
        }
        this.stallTimeout = stallTimeout;
        places = (int) Sizes.positive("maxPipelines", maxPipelines);
        free = new Semaphore(places);
    }

    /**
     * Has each subscription hold a place until it ends, or fail at once with {@link TooManyPipelinesException}. A
     * pipeline that is subscribed to by a limited one shares that one's place. One whose subscriber requests nothing for the stall timeout is cancelled and fails, so a client that has stopped cannot keep its place.
     */
    public <T> Flux<T> limit(Flux<T> pipeline) {
        return Flux.deferContextual(
                context -> context.hasKey(this) ? pipeline : Stalls.ofReader(inPlace(pipeline), stallTimeout));
    }

    private <T> Flux<T> inPlace(Flux<T> pipeline) {
        return Flux.using(this::takePlace, place -> pipeline.contextWrite(Context.of(this, true)), Semaphore::release);
    }

    /** As {@link #limit(Flux)}, but one value cannot stall. */
    public <T> Mono<T> limit(Mono<T> pipeline) {
        return Mono.deferContextual(context ->
                context.hasKey(this) ? pipeline : inPlace(pipeline.flux()).singleOrEmpty());
    }

    /** How many places are taken. */
    public int active() {
        return places - free.availablePermits();
    }

    /** How many pipelines have been refused. */
    public long refused() {
        return refused.sum();
    }

    private Semaphore takePlace() {
        if (!free.tryAcquire()) {
            refused.increment();
            throw new TooManyPipelinesException(places);
        }
        return free;
    }
}
