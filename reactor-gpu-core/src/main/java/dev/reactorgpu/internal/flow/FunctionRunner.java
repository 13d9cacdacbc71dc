package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Resource;
import java.io.Serializable;
import java.util.Collection;
import java.util.function.Supplier;

/** A user's function with its options, for one subscription. Closing it closes the function's instances. */
public interface FunctionRunner extends Resource {
    /** Makes one for each subscription, without blocking. */
    interface Factory extends Supplier<FunctionRunner>, Serializable {}

    /** Which part of a group a table is. */
    record Piece(boolean first, boolean last) {
        public static final Piece WHOLE = new Piece(true, true);

        public boolean isWhole() {
            return first && last;
        }
    }

    /** How its stage runs, under this name unless the user chose one. */
    Stages.Options stage(String defaultName);

    boolean acceptsPieces();

    boolean isRetryable();

    /** The device bytes that one call allocates, for scratch and output together. */
    long estimate(long inputBytes, int rows);

    /** Loads the shared states, once. Only the stage waits for that, and it holds no stream or I/O thread meanwhile. */
    void prepare(Engine engine);

    /** The tables that must be on the device during a call, once they are prepared. They are borrowed. */
    Collection<TableHandle> state(Engine engine);

    /**
     * Borrows {@code input}, which is on the device, and the caller owns the result. All pieces that are not whole groups go to one
     * instance, so they must come one at a time.
     */
    TableHandle call(TableHandle input, Piece piece, StepContext step) throws Exception;
}
