package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns inputs into tasks, for one subscription. The driver calls one method at a time, on a thread that may block, and
 * owns the tasks that come back.
 */
public interface Operator<I extends Resource, O extends Resource> extends Resource {
    /** Takes ownership of the input, also when it throws. */
    List<Task<O>> accept(I input);

    /** Called when the input has completed. Earlier tasks may still be running. */
    default List<Task<O>> finish() {
        return List.of();
    }

    /** After how many more nanoseconds without input it wants to be woken, or {@link Long#MAX_VALUE} to have no time measured. */
    default long patience() {
        return Long.MAX_VALUE;
    }

    /** Tells it of time in which its stage had asked for input and got none. Time under backpressure does not count. */
    default List<Task<O>> waited(long nanos) {
        return List.of();
    }

    /** The context of a source. Other operators work in that of their tables. */
    default @Nullable Engine sourceEngine() {
        return null;
    }

    /** Called once, however the stage ends, when none of its tasks is left and before the terminal signal. */
    @Override
    default void close() {}
}
