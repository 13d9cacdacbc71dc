package dev.reactorgpu.spring.web;

import dev.reactorgpu.error.DeviceLostException;
import dev.reactorgpu.spring.TooManyPipelinesException;
import java.time.Duration;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Turns a refused pipeline or a lost GPU into a 503, and leaves the body to the application's error handling. */
final class RefusalHandler implements WebExceptionHandler, Ordered {
    /** Spring Boot's handler, which renders every error, has order -1. */
    private static final int ORDER = -2;

    private final String seconds;

    RefusalHandler(Duration retryAfter) {
        seconds = Long.toString(retryAfter.plusSeconds(1).minusNanos(1).toSeconds());
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable error) {
        boolean busy = error instanceof TooManyPipelinesException;
        if (!(busy || error instanceof DeviceLostException)
                || exchange.getResponse().isCommitted()) {
            return Mono.error(error);
        }
        if (busy) {
            exchange.getResponse().getHeaders().set(HttpHeaders.RETRY_AFTER, seconds);
        }
        return Mono.error(new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, error.getMessage(), error));
    }

    @Override
    public int getOrder() {
        return ORDER;
    }
}
