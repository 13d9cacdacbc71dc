package dev.reactorgpu.spring;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Lets pipelines finish while the beans that they use are still alive, and fails those that outlast the grace period. Rolling writes
 * commit what they have, and end.
 */
final class GracefulShutdown implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(GracefulShutdown.class);

    /** The phase in which Spring Boot's web server drains its requests, so that the two waits overlap. */
    private static final int PHASE = SmartLifecycle.DEFAULT_PHASE - 1024;

    private static final Duration POLL = Duration.ofMillis(20);

    /** For failed pipelines to end their running steps and remove their staged files. */
    private static final Duration CLEANUP = Duration.ofSeconds(5);

    private final GpuContext gpu;
    private final Duration grace;
    private volatile boolean running;

    GracefulShutdown(GpuContext gpu, Duration grace) {
        this.gpu = gpu;
        this.grace = grace;
    }

    @Override
    public void start() {
        Internals.engine(gpu).shutdown().reset();
        running = true;
    }

    @Override
    public void stop() {
        drain().block();
    }

    @Override
    public void stop(Runnable callback) {
        drain().doFinally(signal -> callback.run()).subscribe();
    }

    /** An idle context stays open until its bean is destroyed, for the requests that the server is still draining. */
    private Mono<Void> drain() {
        running = false;
        Internals.engine(gpu).shutdown().begin();
        return becomesIdleWithin(grace)
                .filter(idle -> !idle)
                .flatMap(busy -> {
                    LOG.warn(
                            "Closing the GpuContext, which is still in use after reactor-gpu.shutdown-grace ({}).",
                            grace);
                    gpu.close();
                    return becomesIdleWithin(CLEANUP);
                })
                .then();
    }

    private Mono<Boolean> becomesIdleWithin(Duration limit) {
        Engine engine = Internals.engine(gpu);
        return engine.isIdleApartFromCaches()
                ? Mono.just(true)
                : Flux.interval(POLL)
                        .any(tick -> engine.isIdleApartFromCaches())
                        .timeout(limit, Mono.just(false));
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
