package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.CheckpointOrder;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.internal.commit.CommitInfo.StreamUpdate;
import org.jspecify.annotations.Nullable;

/** Follows the checkpoints of a write's tables, and refuses whatever would make a restart lose or repeat rows. Thread-safe. */
final class PositionTracker {
    private final WriteSpec spec;
    private final CheckpointOrder order;
    private Progress stored = Progress.START;

    /** The progress at the last commit, or at the first checkpoint. */
    private @Nullable Progress settled;

    private @Nullable Progress reached;
    private boolean hasRowsBeyond;

    PositionTracker(WriteSpec spec) {
        this.spec = spec;
        order = new CheckpointOrder(name());
    }

    /** Borrows each table, in order. It blocks at the first checkpoint. */
    synchronized void accept(TableHandle table) {
        Checkpoint checkpoint = table.checkpoint();
        if (checkpoint == null) {
            hasRowsBeyond |= table.rows() > 0;
            return;
        }
        order.require(checkpoint);
        if (checkpoint.isFirst()) {
            begin(checkpoint);
        }
        reached = checkpoint.progress();
        hasRowsBeyond = false;
    }

    private void begin(Checkpoint first) {
        if (hasRowsBeyond) {
            throw uncovered("before the first position");
        }
        stored = spec.storedProgress();
        Progress from = first.origin().resumedFrom();
        if (!stored.equals(Progress.START) && !stored.equals(from) && spec.mode() != WriteSpec.Mode.OVERWRITE) {
            throw new DatasetException(name() + " got a stream that starts at " + from.encode() + ", but stream \""
                    + spec.streamId() + "\" has come to " + stored.encode()
                    + " there, so rows would be repeated or lost. Start the source from sink.position() at each subscription, or give"
                    + " another stream its own streamId.");
        } else if (!first.unclaimed().isEmpty()) {
            throw new DatasetException(name() + " got a stream whose position was stored with the step "
                    + first.unclaimed().get(0).step()
                    + ", which the pipeline no longer has. Put it back, or start anew with another streamId.");
        }
        settled = first.progress();
    }

    /** Whether a commit without rows would still save a restart some work. */
    synchronized boolean hasMoved() {
        return reached != null && !reached.equals(settled);
    }

    /** What the commit of all rows so far must store, or null if the tables have no positions. The write ends if that commit fails. */
    synchronized @Nullable StreamUpdate takeUpdate() {
        if (reached == null) {
            return null;
        } else if (hasRowsBeyond) {
            throw uncovered("after the last position");
        }
        StreamUpdate update = new StreamUpdate(spec.streamId(), stored, reached);
        stored = reached;
        settled = reached;
        return update;
    }

    private DatasetException uncovered(String where) {
        return new DatasetException(name() + " got rows " + where
                + " of its input, which a restart would write again. Do not add other tables to a flux with positions, or cut it short"
                + " between two positions. To stop a rolling write, use CommitTrigger.until.");
    }

    private String name() {
        return "The write to " + spec.root();
    }
}
