package dev.reactorgpu.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.spring.internal.Stalls;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class PipelineLimiterTest {
    private final PipelineLimiter limiter = new PipelineLimiter(1, Duration.ofMinutes(1));

    @Test
    void aRefusedPipelineNeverBegins() {
        Disposable holder = limiter.limit(Flux.never()).subscribe();
        AtomicBoolean begun = new AtomicBoolean();
        StepVerifier.create(limiter.limit(Mono.fromRunnable(() -> begun.set(true))))
                .verifyError(TooManyPipelinesException.class);
        assertThat(begun).isFalse();
        assertThat(limiter.refused()).isOne();
        assertThat(limiter.active()).isOne();
        holder.dispose();
        assertThat(limiter.active()).isZero();
    }

    @Test
    void aPlaceIsFreeBeforeTheLastSignal() {
        Mono<Integer> one = limiter.limit(Mono.just(1));
        Mono<Integer> failing = limiter.limit(Mono.error(new IOException()));
        StepVerifier.create(one.concatWith(failing).onErrorResume(IOException.class, error -> one))
                .expectNext(1, 1)
                .verifyComplete();
    }

    @Test
    void aSubscriberThatHasStoppedLosesItsPlaceWhateverItReads() {
        StepVerifier.withVirtualTime(() -> limiter.limit(Flux.just("a record").repeat()), 1)
                .expectNextCount(1)
                .expectNoEvent(Duration.ofMinutes(1))
                .then(() -> assertThat(limiter.active()).isOne())
                .thenAwait(Duration.ofMinutes(1))
                .verifyErrorSatisfies(error -> assertThat(error).hasMessageContaining("stall-timeout"));
        assertThat(limiter.active()).isZero();
    }

    @Test
    void anUploadMayWaitForItsSink() {
        StepVerifier.withVirtualTime(() -> limiter.limit(Flux.just("a table")).contextWrite(Stalls::patient), 0)
                .expectSubscription()
                .expectNoEvent(Duration.ofHours(1))
                .thenRequest(1)
                .expectNextCount(1)
                .verifyComplete();
    }

    @Test
    void nestedPipelinesShareAPlace() {
        StepVerifier.create(limiter.limit(limiter.limit(Mono.fromSupplier(limiter::active))))
                .expectNext(1)
                .verifyComplete();
    }
}
