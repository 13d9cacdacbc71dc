package dev.reactorgpu.spring.actuate;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.internal.util.Threads;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sends one row to the device and back, so it is down whenever the context can no longer run a step. */
final class GpuHealthIndicator implements ReactiveHealthIndicator {
    /** The probe waits its turn like any pipeline, and a busy context is not a broken one. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final ArrowFunction COPY = (input, step) -> input;

    record Probe(long value) {}

    private final GpuContext gpu;

    GpuHealthIndicator(GpuContext gpu) {
        this.gpu = gpu;
    }

    @Override
    public Mono<Health> health() {
        return probe().map(stats -> Health.up()
                        .withDetail("deviceBudget", stats.deviceBudget())
                        .withDetail("deviceBytes", stats.deviceBytes())
                        .withDetail("hostBytes", stats.hostBytes())
                        .withDetail("diskBytes", stats.diskBytes()))
                .timeout(
                        PATIENCE,
                        Mono.fromSupplier(() -> Health.unknown()
                                .withDetail("busy", "No stream was free within " + PATIENCE.toSeconds() + " seconds.")))
                .onErrorResume(error -> Mono.just(Health.down(error)))
                .map(health -> health.withDetail("backend", gpu.backend())
                        .withDetail("reason", gpu.backendReason())
                        .build());
    }

    private Mono<GpuStats> probe() {
        return Flux.just(new Probe(1))
                .hide()
                .map(row -> gpu.fromRecords(Probe.class, List.of(row)))
                .transform(GpuFlux.map(
                        () -> COPY, MapOptions.defaults().named("health check").retryable()))
                .as(GpuFlux.rows(Probe.class))
                .subscribeOn(Threads.signals())
                .publishOn(Threads.signals())
                .then(Mono.fromSupplier(gpu::stats));
    }
}
