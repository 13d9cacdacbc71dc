package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** What {@link GpuFlux#map} should know about a function. Immutable. */
public final class MapOptions {
    private static final MapOptions DEFAULTS = new MapOptions(null, (bytes, rows) -> bytes, false, true);

    final @Nullable String name;
    final LongBinaryOperator scratch;
    final boolean retryable;
    final boolean ordered;

    private MapOptions(@Nullable String name, LongBinaryOperator scratch, boolean retryable, boolean ordered) {
        this.name = name;
        this.scratch = scratch;
        this.retryable = retryable;
        this.ordered = ordered;
    }

    /** Keeps the order, never retries, and reserves as much scratch as the input is large. */
    public static MapOptions defaults() {
        return DEFAULTS;
    }

    /** Names the step in errors and leak reports, instead of the line that made it. */
    public MapOptions named(String stepName) {
        return new MapOptions(requireNonNull(stepName), scratch, retryable, ordered);
    }

    /**
     * Declares the device bytes that one call needs besides its input and an output of the same size, from the input's
     * bytes and rows. They are reserved before the call.
     */
    public MapOptions scratch(LongBinaryOperator bytesForInputBytesAndRows) {
        return new MapOptions(name, requireNonNull(bytesForInputBytesAndRows), retryable, ordered);
    }

    /** Says that after an allocation failure the function may be called again, on the same rows or on halves of them. */
    public MapOptions retryable() {
        return new MapOptions(name, scratch, true, ordered);
    }

    /** Emits results as they finish. */
    public MapOptions unordered() {
        return new MapOptions(name, scratch, retryable, false);
    }
}
