package dev.reactorgpu;

import java.io.Serializable;
import java.util.function.Supplier;

/**
 * A user's function from one table to another, for {@link GpuFlux#map}. Implement {@link ArrowFunction}, which works on
 * both backends, or {@code dev.reactorgpu.cudf.CudfFunction}, which works on the GPU's own memory.
 *
 * <p>Each stream gets an instance of its own and calls it on its own thread, so an instance needs no locks.
 */
public interface TableFunction extends AutoCloseable {
    /** Makes an instance, on the stream's thread that will call it. It is {@code Serializable} as a {@link TableOperator} is. */
    @FunctionalInterface
    interface Factory extends Supplier<TableFunction>, Serializable {}

    /** Borrows {@code input}, and returns a table that the library then owns. The two kinds of function implement it. */
    GpuTable applyTo(GpuTable input, Step step) throws Exception;

    /**
     * Called once when the pipeline ends for any reason, after the instance's last step and before the terminal signal,
     * on a thread that may block.
     */
    @Override
    default void close() {}
}
