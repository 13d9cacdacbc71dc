package dev.reactorgpu.internal.flow;

import dev.reactorgpu.error.GpuException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** Turns whatever a task throws into something that Reactor delivers. */
public final class Failures {
    private Failures() {}

    /** Reactor rethrows fatal errors instead of signalling them, which would leave the subscriber waiting. */
    public static Throwable deliverable(String stage, Throwable failure) {
        return Exceptions.isFatal(failure) ? failure(stage, failure) : failure;
    }

    /** Runs work inside one of Reactor's own operators, and throws only what that delivers. */
    public static <T extends @Nullable Object> T guarded(String stage, Supplier<T> work) {
        try {
            return work.get();
        } catch (VirtualMachineError | LinkageError e) {
            throw failure(stage, e);
        }
    }

    /** The same for work without a result. */
    public static void guard(String stage, Runnable work) {
        guarded(stage, () -> {
            work.run();
            return true;
        });
    }

    private static GpuException failure(String stage, Throwable cause) {
        return new GpuException(stage + " failed: " + cause, cause);
    }
}
