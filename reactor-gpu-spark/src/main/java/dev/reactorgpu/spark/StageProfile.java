package dev.reactorgpu.spark;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.spark.internal.driver.Measured;
import java.time.Duration;
import java.util.Locale;

/** What one stage of a run did. */
@Experimental
public final class StageProfile {
    private final Measured measured;

    StageProfile(Measured measured) {
        this.measured = measured;
    }

    /** Its kinds of operator and where its rows went, for people to read. */
    public String description() {
        return measured.description();
    }

    public int tasks() {
        return measured.tasks();
    }

    /** The rows that it put out. */
    public long rowCount() {
        return measured.rows();
    }

    /** The bytes that it left for later stages or for the driver. */
    public long shuffledBytes() {
        return measured.shuffledBytes();
    }

    /** The bytes from earlier stages that every one of its tasks read, or 0 if it had only one task. */
    public long broadcastBytes() {
        return measured.broadcastBytes();
    }

    /** From its submission to its last task's end. */
    public Duration elapsed() {
        return measured.elapsed();
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s: %d tasks, %d rows, %s shuffled, %.3f s",
                description(),
                tasks(),
                rowCount(),
                Sizes.format(shuffledBytes()),
                elapsed().toNanos() / 1e9);
    }
}
