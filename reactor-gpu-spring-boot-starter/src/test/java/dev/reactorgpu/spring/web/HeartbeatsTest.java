package dev.reactorgpu.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class HeartbeatsTest {
    @Test
    void commentsFillTheQuietAndEndWithTheEvents() {
        StepVerifier.withVirtualTime(() -> Heartbeats.among(
                                Flux.just("data:{}\n\n".getBytes(UTF_8)).delayElements(Duration.ofSeconds(40)))
                        .map(chunk -> new String(chunk, UTF_8)))
                .thenAwait(Duration.ofMinutes(5))
                .expectNext(":\n\n", ":\n\n", "data:{}\n\n")
                .expectComplete()
                .verify(Duration.ofSeconds(20));
    }
}
