package dev.reactorgpu.jmh.job;

import java.util.OptionalDouble;
import java.util.function.Supplier;

/**
 * One way to do the job.
 *
 * @param run writes the output folder, and returns its own time in seconds if that leaves out a start that should not count
 * @param check throws if the output is wrong
 * @param repeated whether it is quick enough for warm-up runs and a median
 */
record Contender(String name, boolean repeated, Supplier<OptionalDouble> run, Runnable check) {
    static Contender of(String name, boolean repeated, Runnable run, Runnable check) {
        return new Contender(
                name,
                repeated,
                () -> {
                    run.run();
                    return OptionalDouble.empty();
                },
                check);
    }
}
