package dev.reactorgpu.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.error.GpuException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class StallsTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final byte[] CHUNK = {1};

    @Test
    void aReaderThatStopsHasItsPipelineCancelled() {
        AtomicBoolean cancelled = new AtomicBoolean();
        StepVerifier.withVirtualTime(
                        () -> Stalls.ofReader(Flux.just(CHUNK).repeat().doOnCancel(() -> cancelled.set(true)), TIMEOUT),
                        1)
                .expectNextCount(1)
                .expectNoEvent(TIMEOUT)
                .thenRequest(1)
                .expectNextCount(1)
                .expectNoEvent(TIMEOUT)
                .thenAwait(TIMEOUT)
                .verifyErrorSatisfies(error -> assertThat(error).hasMessageContaining("stall-timeout"));
        assertThat(cancelled).isTrue();
    }

    @Test
    void aSenderThatStopsFails() {
        StepVerifier.withVirtualTime(
                        () -> Stalls.ofSender(Flux.just(CHUNK).concatWith(Flux.never()), TIMEOUT, GpuException::new))
                .expectNextCount(1)
                .expectNoEvent(TIMEOUT)
                .thenAwait(TIMEOUT)
                .verifyErrorSatisfies(error -> assertThat(error).hasMessageContaining("sent nothing"));
    }

    @Test
    void aSlowPipelineIsNotTheClientsFault() {
        StepVerifier.withVirtualTime(() -> Stalls.ofReader(Flux.never(), TIMEOUT))
                .expectSubscription()
                .expectNoEvent(Duration.ofHours(1))
                .thenCancel()
                .verify();
        StepVerifier.withVirtualTime(() -> Stalls.ofSender(Flux.never(), TIMEOUT, GpuException::new), 0)
                .expectSubscription()
                .expectNoEvent(Duration.ofHours(1))
                .thenCancel()
                .verify();
    }
}
