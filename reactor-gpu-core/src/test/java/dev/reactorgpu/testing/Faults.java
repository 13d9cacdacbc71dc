package dev.reactorgpu.testing;

import dev.reactorgpu.internal.backend.Backend;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.OutOfMemoryException;

/** Wraps a backend so that one chosen operation fails as an allocation would. */
public final class Faults implements UnaryOperator<Backend> {
    private static final Set<String> ALLOCATING =
            Set.of("allocate", "upload", "concatenate", "take", "gather", "repeat", "split", "group", "await");

    private final AtomicInteger countdown = new AtomicInteger(-1);

    /** Lets this many operations pass, and fails the next. */
    public void failAfter(int operations) {
        countdown.set(operations);
    }

    public boolean hasFired() {
        return countdown.get() < 0;
    }

    @Override
    public Backend apply(Backend real) {
        return Interceptor.wrap(Backend.class, real, method -> {
            if (ALLOCATING.contains(method) && countdown.getAndDecrement() == 0) {
                real.await();
                if (real.isGpu()) {
                    throw new OutOfMemoryError("Could not allocate native memory: injected");
                }
                throw new OutOfMemoryException("injected");
            }
        });
    }
}
