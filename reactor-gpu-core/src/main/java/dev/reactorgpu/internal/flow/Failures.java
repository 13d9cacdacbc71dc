package dev.reactorgpu.internal.flow;

import dev.reactorgpu.error.GpuException;
import reactor.core.Exceptions;

/** Turns whatever a task throws into something that Reactor delivers. */
final class Failures {
    private Failures() {}

    /** Reactor rethrows fatal errors instead of signalling them, which would leave the subscriber waiting. */
    static Throwable deliverable(String stage, Throwable failure) {
        return Exceptions.isFatal(failure) ? new GpuException(stage + " failed: " + failure, failure) : failure;
    }
}
