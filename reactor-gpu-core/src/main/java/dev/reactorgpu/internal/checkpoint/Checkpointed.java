package dev.reactorgpu.internal.checkpoint;

import org.jspecify.annotations.Nullable;

/** An item that may carry a checkpoint. A stage that gets one keeps its output in order from then on. */
public interface Checkpointed {
    @Nullable
    Checkpoint checkpoint();
}
