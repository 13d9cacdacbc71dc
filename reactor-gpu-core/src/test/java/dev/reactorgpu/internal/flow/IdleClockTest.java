package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

class IdleClockTest {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final VirtualTimeScheduler clock = VirtualTimeScheduler.getOrSet();
    private final Sinks.Many<Resource> input = Sinks.many().unicast().onBackpressureBuffer();

    /** Emits, for each input, how long it has waited so far. */
    private static final class Waiting implements Operator<Resource, Waited> {
        private long total;

        @Override
        public List<Task<Waited>> accept(Resource item) {
            return List.of(new PassingTask<>(new Waited(Duration.ofNanos(total))));
        }

        @Override
        public long patience() {
            return PATIENCE.toNanos();
        }

        @Override
        public List<Task<Waited>> waited(long nanos) {
            total += nanos;
            return List.of();
        }
    }

    private record Waited(Duration total) implements Resource {
        @Override
        public void close() {}
    }

    @AfterEach
    void useRealTime() {
        VirtualTimeScheduler.reset();
    }

    @Test
    void onlyTimeWithDemandCountsAsWaiting() {
        StepVerifier.create(Stages.apply(input.asFlux(), Stages.Options.named("waiting"), Waiting::new), 0)
                .then(() -> clock.advanceTimeBy(Duration.ofDays(1)))
                .thenRequest(1)
                .then(() -> Rig.await("the stage waits", () -> clock.getScheduledTaskCount() > 0))
                .then(() -> clock.advanceTimeBy(Duration.ofSeconds(3)))
                .then(() -> input.tryEmitNext(() -> {}).orThrow())
                .expectNext(new Waited(Duration.ofSeconds(3)))
                .then(() -> clock.advanceTimeBy(Duration.ofDays(1)))
                .then(() -> input.tryEmitNext(() -> {}).orThrow())
                .thenRequest(1)
                .expectNext(new Waited(Duration.ofSeconds(3)))
                .thenCancel()
                .verify();
    }
}
