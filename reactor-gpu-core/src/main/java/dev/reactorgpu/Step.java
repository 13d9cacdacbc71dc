package dev.reactorgpu;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import java.util.Map;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One call of a {@link TableFunction}. It is valid only during that call, and only on its thread. */
public final class Step {
    private final StepContext context;
    private final Schema inputSchema;
    private final FunctionRunner.Piece piece;
    private final Map<SharedState, TableHandle> states;
    private @Nullable BufferAllocator allocator;
    private boolean ended;

    Step(StepContext context, Schema inputSchema, FunctionRunner.Piece piece, Map<SharedState, TableHandle> states) {
        this.context = context;
        this.inputSchema = inputSchema;
        this.piece = piece;
        this.states = states;
    }

    public Schema inputSchema() {
        return inputSchema;
    }

    /** The position of an input column. An unknown name is an error that lists the columns. */
    public int columnIndex(String name) {
        return Types.indexOf(inputSchema, name);
    }

    /** Whether the input begins a group. It is false only for the later pieces of one, under {@link MapOptions#inPieces}. */
    public boolean startsGroup() {
        return piece.first();
    }

    /** Whether the input ends a group. It is false only if more pieces follow, under {@link MapOptions#inPieces}. */
    public boolean endsGroup() {
        return piece.last();
    }

    /** Host memory for Arrow vectors. The step fails if any of it is still in use when the step ends. */
    public BufferAllocator allocator() {
        if (allocator == null) {
            allocator = context().temporary(Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE));
        }
        return allocator;
    }

    /**
     * Allocates uninitialised memory inside the device budget, and returns its address: a device pointer on the GPU. It
     * is freed when the step's stream has finished. Declare it with {@link MapOptions#scratch}.
     */
    public long scratch(long bytes) {
        return context()
                .temporary(context.backend().allocate(Sizes.positive("The size of scratch", bytes)))
                .address();
    }

    /**
     * The address of a state's bytes, which must not be changed: a device pointer on the GPU. It is valid during this
     * call only, because the state may spill and come back elsewhere.
     *
     * @throws IllegalArgumentException if {@link MapOptions#sharing} did not declare the state
     */
    public long address(SharedState state) {
        return context().backend().address(batch(state));
    }

    Batch batch(SharedState state) {
        requireRunning();
        TableHandle table = states.get(state);
        if (table == null) {
            throw new IllegalArgumentException(
                    "The " + state + " is not in this function's options. Declare it with MapOptions.sharing.");
        }
        return table.cell().batch();
    }

    StepContext context() {
        requireRunning();
        return context;
    }

    private void requireRunning() {
        if (ended) {
            throw new IllegalStateException("This step has ended.");
        }
    }

    void end() {
        ended = true;
    }
}
