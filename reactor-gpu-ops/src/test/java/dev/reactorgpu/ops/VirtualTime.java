package dev.reactorgpu.ops;

import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Puts Reactor's schedulers on virtual time for each test, so that a stream is quiet only when the test says so. */
final class VirtualTime implements BeforeEachCallback, AfterEachCallback {
    private VirtualTimeScheduler clock;

    @Override
    public void beforeEach(ExtensionContext context) {
        clock = VirtualTimeScheduler.getOrSet();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        VirtualTimeScheduler.reset();
    }

    /** Stages begin to wait on threads of their own, so time goes on in steps. */
    void advanceUntil(String what, Duration step, BooleanSupplier condition) {
        Rig.await(what, () -> {
            clock.advanceTimeBy(step);
            return condition.getAsBoolean();
        });
    }

    void advance(Duration time) {
        clock.advanceTimeBy(time);
    }

    Duration elapsed() {
        return Duration.ofMillis(clock.now(TimeUnit.MILLISECONDS));
    }
}
