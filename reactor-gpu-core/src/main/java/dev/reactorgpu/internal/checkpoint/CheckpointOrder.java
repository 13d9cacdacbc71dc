package dev.reactorgpu.internal.checkpoint;

import dev.reactorgpu.error.GpuException;
import org.jspecify.annotations.Nullable;

/** Checks that a user's operators have passed on every checkpoint of one stream, in order. It is for one thread at a time. */
public final class CheckpointOrder {
    private final String receiver;
    private @Nullable Checkpoint previous;

    /** Takes the name of the step that gets the tables. */
    public CheckpointOrder(String receiver) {
        this.receiver = receiver;
    }

    public void require(Checkpoint next) {
        boolean follows = previous == null
                ? next.isFirst()
                : next.origin().equals(previous.origin()) && next.sequence() == previous.sequence() + 1;
        if (!follows) {
            throw new GpuException(
                    receiver
                            + " got a table whose position does not follow the one before, so a restart could lose or repeat rows. Between a"
                            + " source with positions and its sink, do not drop tables (even empty ones), reorder them, retry, or mix in another such source.");
        }
        previous = next;
    }
}
