package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.util.Resource;

/**
 * A piece of work that may produce items and further tasks.
 *
 * <p>The driver closes every task once: after it has run, or instead of running it. A task that hands something on to
 * a later task must therefore give it a reference of its own.
 */
public sealed interface Task<O extends Resource> extends Resource permits DeviceTask, HostTask {
    /**
     * Claims the host memory that the task needs, or returns false to be asked again when its stage has moved on.
     *
     * @param first whether it is the first in its stage's order, in which case it must agree
     */
    default boolean tryStart(boolean first) {
        return true;
    }

    /** Whether it only prepares other tasks, and so may run without demand once it is first in its stage's order. */
    default boolean isPlanning() {
        return false;
    }

    @Override
    default void close() {}
}
