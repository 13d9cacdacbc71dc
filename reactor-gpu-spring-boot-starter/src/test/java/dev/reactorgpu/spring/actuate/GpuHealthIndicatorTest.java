package dev.reactorgpu.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.testing.DyingDevice;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import reactor.core.publisher.Flux;

class GpuHealthIndicatorTest {
    @Test
    void isDownOnceTheDeviceFails() {
        DyingDevice device = new DyingDevice();
        try (Rig rig = Rig.open(BackendKind.CPU, builder -> builder, device)) {
            GpuHealthIndicator indicator = new GpuHealthIndicator(rig.gpu);
            Health before = indicator.health().block();
            assertThat(before.getStatus()).isEqualTo(Status.UP);
            assertThat(before.getDetails())
                    .containsEntry("backend", BackendKind.CPU)
                    .containsEntry("deviceBudget", 2L << 30);

            device.die();
            Health after = indicator.health().block();
            assertThat(after.getStatus()).isEqualTo(Status.DOWN);
            assertThat(after.getDetails().get("error")).asString().contains("illegal memory access");
        }
    }

    @Test
    void isDownOnceTheContextIsClosed() {
        GpuContext gpu = GpuContext.builder().backend(BackendKind.CPU).build();
        gpu.close();
        assertThat(new GpuHealthIndicator(gpu).health().block().getStatus()).isEqualTo(Status.DOWN);
    }

    @Test
    void isNotDownWhileEveryStreamIsBusy() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU, builder -> builder.streams(1))) {
            CompletableFuture<Void> entered = new CompletableFuture<>();
            CompletableFuture<Void> leave = new CompletableFuture<>();
            ArrowFunction slow = (input, step) -> {
                entered.complete(null);
                leave.join();
                return input;
            };
            CompletableFuture<Long> job = Flux.just(Numbers.table(rig, 0, 1))
                    .transform(GpuFlux.map(() -> slow))
                    .as(GpuFlux.rows())
                    .count()
                    .toFuture();
            entered.get();
            try {
                assertThat(new GpuHealthIndicator(rig.gpu).health().block().getStatus())
                        .isEqualTo(Status.UNKNOWN);
            } finally {
                leave.complete(null);
            }
            assertThat(job.get()).isOne();
        }
    }
}
