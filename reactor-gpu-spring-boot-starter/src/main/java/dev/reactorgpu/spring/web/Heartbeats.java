package dev.reactorgpu.spring.web;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.reactorgpu.internal.flow.Concat;
import java.time.Duration;
import reactor.core.publisher.Flux;

/** Comments among server-sent events. They keep a proxy from closing a quiet response, and writing one finds a client that is gone. */
final class Heartbeats {
    static final Duration PERIOD = Duration.ofSeconds(15);

    private Heartbeats() {}

    /** @param events chunks of whole events, none of which is empty */
    static Flux<byte[]> among(Flux<byte[]> events) {
        Flux<byte[]> comments = Flux.interval(PERIOD).onBackpressureDrop().map(tick -> ":\n\n".getBytes(US_ASCII));
        return Flux.merge(1, events.transform(Concat.followedBy(Flux.just(new byte[0]))), comments)
                .takeWhile(chunk -> chunk.length > 0);
    }
}
