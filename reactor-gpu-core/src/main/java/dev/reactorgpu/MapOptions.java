package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link GpuFlux#map}, or a frame's {@code mapGroups}, should know about a function. Immutable. */
public final class MapOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final MapOptions DEFAULTS =
            new MapOptions(null, (bytes, rows) -> bytes, false, true, false, List.of());

    final @Nullable String name;
    final Scratch scratch;
    final boolean retryable;
    final boolean ordered;
    final boolean inPieces;
    final List<SharedState> states;

    /** Gives the device bytes of scratch for an input. It runs on any thread, and must not block. */
    @FunctionalInterface
    public interface Scratch extends Serializable {
        long bytesFor(long inputBytes, long rows);
    }

    private MapOptions(
            @Nullable String name,
            Scratch scratch,
            boolean retryable,
            boolean ordered,
            boolean inPieces,
            List<SharedState> states) {
        this.name = name;
        this.scratch = scratch;
        this.retryable = retryable;
        this.ordered = ordered;
        this.inPieces = inPieces;
        this.states = states;
    }

    /** Keeps the order, never retries, and reserves as much scratch as the input is large. */
    public static MapOptions defaults() {
        return DEFAULTS;
    }

    /** Names the step in errors and leak reports, instead of the line that made it. */
    public MapOptions named(String stepName) {
        return new MapOptions(requireNonNull(stepName), scratch, retryable, ordered, inPieces, states);
    }

    /**
     * Declares the device bytes that one call needs besides its input and an output of the same size, from the input's
     * bytes and rows. They are reserved before the call.
     */
    public MapOptions scratch(Scratch bytes) {
        return new MapOptions(name, requireNonNull(bytes), retryable, ordered, inPieces, states);
    }

    /**
     * Says that the function may be called again, on the same rows or on halves of them: after an allocation failure, and
     * after it has left its stream while one of its kernels was compiled.
     */
    public MapOptions retryable() {
        return new MapOptions(name, scratch, true, ordered, inPieces, states);
    }

    /** Emits results as they finish. */
    public MapOptions unordered() {
        return new MapOptions(name, scratch, retryable, false, inPieces, states);
    }

    /**
     * Lets a function over groups get a group that is too large in pieces, which is otherwise an error. One instance gets them, in order
     * and with no other call between them, but on any stream's thread. See {@link Step#startsGroup} and {@link Step#endsGroup}.
     */
    @Experimental
    public MapOptions inPieces() {
        return new MapOptions(name, scratch, retryable, ordered, true, states);
    }

    /** Has the state on the device during every call, where {@link Step#address} finds it. Call it once for each state. */
    @Experimental
    public MapOptions sharing(SharedState state) {
        List<SharedState> all = Stream.concat(states.stream(), Stream.of(requireNonNull(state)))
                .distinct()
                .toList();
        return new MapOptions(name, scratch, retryable, ordered, inPieces, all);
    }

    @Override
    public String toString() {
        return "MapOptions[" + (name == null ? "" : name + ": ") + (ordered ? "ordered" : "unordered")
                + (retryable ? ", retryable" : "") + (inPieces ? ", in pieces" : "")
                + (states.isEmpty() ? "" : ", sharing " + states) + "]";
    }
}
