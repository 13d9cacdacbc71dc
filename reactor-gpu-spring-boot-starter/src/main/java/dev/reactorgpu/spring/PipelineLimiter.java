package dev.reactorgpu.spring;

import dev.reactorgpu.internal.util.Sizes;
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
    private final LongAdder refused = new LongAdder();

    public PipelineLimiter(int maxPipelines) {
        places = (int) Sizes.positive("maxPipelines", maxPipelines);
        free = new Semaphore(places);
    }

    /**
     * Has each subscription hold a place until it ends, or fail at once with {@link TooManyPipelinesException}. A
     * pipeline that is subscribed to by a limited one shares that one's place.
     */
    public <T> Flux<T> limit(Flux<T> pipeline) {
        return Flux.deferContextual(context -> context.hasKey(this)
                ? pipeline
                : Flux.using(
                        this::takePlace, place -> pipeline.contextWrite(Context.of(this, true)), Semaphore::release));
    }

    /** As {@link #limit(Flux)}. */
    public <T> Mono<T> limit(Mono<T> pipeline) {
        return limit(pipeline.flux()).singleOrEmpty();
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
