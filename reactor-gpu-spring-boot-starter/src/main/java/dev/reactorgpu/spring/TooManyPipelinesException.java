package dev.reactorgpu.spring;

import dev.reactorgpu.error.GpuException;

/** A {@link PipelineLimiter} refused a pipeline before it began. WebFlux answers 503 with {@code Retry-After}. */
public final class TooManyPipelinesException extends GpuException {
    private static final long serialVersionUID = 1L;

    TooManyPipelinesException(int limit) {
        super("All " + limit + " places for pipelines are taken. Try again later, or raise reactor-gpu.max-pipelines.");
    }
}
