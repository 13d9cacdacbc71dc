package dev.reactorgpu.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class PipelineLimiterTest {
    private final PipelineLimiter limiter = new PipelineLimiter(1);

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
    void nestedPipelinesShareAPlace() {
        StepVerifier.create(limiter.limit(limiter.limit(Mono.fromSupplier(limiter::active))))
                .expectNext(1)
                .verifyComplete();
    }
}
