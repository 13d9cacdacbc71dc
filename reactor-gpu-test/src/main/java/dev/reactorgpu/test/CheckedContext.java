package dev.reactorgpu.test;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A test's context. Closing it fails if anything of it is still open, or was lost while it was open. */
record CheckedContext(GpuContext gpu, Duration patience) implements AutoCloseable {
    @Override
    public void close() throws InterruptedException {
        try (gpu) {
            Engine engine = Internals.engine(gpu);
            long deadline = System.nanoTime() + patience.toNanos();
            while (!isQuiet(engine) && deadline - System.nanoTime() > 0) {
                Thread.sleep(1);
            }
            List<String> leaks = leaksOf(engine);
            if (!leaks.isEmpty()) {
                throw new AssertionError("The test leaked. " + String.join(" ", leaks));
            }
        }
    }

    private static boolean isQuiet(Engine engine) {
        return engine.isIdle() && engine.monitor().running().isEmpty();
    }

    private List<String> leaksOf(Engine engine) {
        List<String> leaks = new ArrayList<>();
        engine.monitor()
                .running()
                .forEach(pipeline -> leaks.add("The pipeline of " + pipeline.source() + " is still running."));
        int tables = engine.semaphore().tables();
        if (tables > 0) {
            leaks.add("Tables still open: " + tables + ", with "
                    + engine.semaphore().largestHolders() + ".");
        }
        if (leaks.isEmpty() && !engine.isIdle()) {
            leaks.add("A borrowed stream is still open.");
        }
        long lost = gpu.stats().leakedHandles();
        if (lost > 0) {
            leaks.add(
                    "Handles that the garbage collector found open: " + lost + ". The log says where they were made.");
        }
        return leaks;
    }
}
