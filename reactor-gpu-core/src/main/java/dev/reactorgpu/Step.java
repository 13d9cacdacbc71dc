package dev.reactorgpu;

import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One call of a {@link TableFunction}. It is valid only during that call, and only on its thread. */
public final class Step {
    private final StepContext context;
    private final Schema inputSchema;
    private @Nullable BufferAllocator allocator;
    private boolean ended;

    Step(StepContext context, Schema inputSchema) {
        this.context = context;
        this.inputSchema = inputSchema;
    }

    public Schema inputSchema() {
        return inputSchema;
    }

    /** The position of an input column. An unknown name is an error that lists the columns. */
    public int columnIndex(String name) {
        return Types.indexOf(inputSchema, name);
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

    StepContext context() {
        if (ended) {
            throw new IllegalStateException("This step has ended.");
        }
        return context;
    }

    void end() {
        ended = true;
    }
}
