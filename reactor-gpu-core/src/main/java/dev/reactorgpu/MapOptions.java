package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link GpuFlux#map} should know about a function. Immutable. */
public final class MapOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final MapOptions DEFAULTS = new MapOptions(null, (bytes, rows) -> bytes, false, true, List.of());

    final @Nullable String name;
    final Scratch scratch;
    final boolean retryable;
    final boolean ordered;
    final List<SharedState> states;

    /** Gives the device bytes of scratch for an input. It runs on any thread, and must not block. */
    @FunctionalInterface
    public interface Scratch extends Serializable {
        long bytesFor(long inputBytes, long rows);
    }

    private MapOptions(
            @Nullable String name, Scratch scratch, boolean retryable, boolean ordered, List<SharedState> states) {
        this.name = name;
        this.scratch = scratch;
        this.retryable = retryable;
        this.ordered = ordered;
        this.states = states;
    }

    /** Keeps the order, never retries, and reserves as much scratch as the input is large. */
    public static MapOptions defaults() {
        return DEFAULTS;
    }

    /** Names the step in errors and leak reports, instead of the line that made it. */
    public MapOptions named(String stepName) {
        return new MapOptions(requireNonNull(stepName), scratch, retryable, ordered, states);
    }

    /**
     * Declares the device bytes that one call needs besides its input and an output of the same size, from the input's
     * bytes and rows. They are reserved before the call.
     */
    public MapOptions scratch(Scratch bytes) {
        return new MapOptions(name, requireNonNull(bytes), retryable, ordered, states);
    }

    /**
     * Says that the function may be called again, on the same rows or on halves of them: after an allocation failure, and
     * after it has left its stream while one of its kernels was compiled.
     */
    public MapOptions retryable() {
        return new MapOptions(name, scratch, true, ordered, states);
    }

    /** Emits results as they finish. */
    public MapOptions unordered() {
        return new MapOptions(name, scratch, retryable, false, states);
    }

    /** Has the state on the device during every call, where {@link Step#address} finds it. Call it once for each state. */
    public MapOptions sharing(SharedState state) {
        List<SharedState> all = Stream.concat(states.stream(), Stream.of(requireNonNull(state)))
                .distinct()
                .toList();
        return new MapOptions(name, scratch, retryable, ordered, all);
    }
}
