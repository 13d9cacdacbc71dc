package dev.reactorgpu.internal.checkpoint;

import java.util.List;

/**
 * Says that the table which carries it and all before are the whole output of a stream up to some progress. The tables after it belong to
 * the next checkpoint, which follows without waiting for more input.
 *
 * <p>A stream that has checkpoints begins with a table without rows that carries its {@link #first}. So every step knows of them before
 * it sees a row.
 *
 * @param origin with {@code sequence}, lets a {@link CheckpointOrder} notice one that was dropped or overtaken
 * @param progress what a sink stores with these rows
 * @param read how far the source has really come, which is beyond the progress while a step holds rows
 * @param unclaimed in the first one, the stored parts that no step has taken yet
 */
public record Checkpoint(Origin origin, long sequence, Progress progress, Offsets read, List<StepProgress> unclaimed) {

    /** One subscription to a source. It equals no other. */
    public static final class Origin {
        private final Progress resumedFrom;

        private Origin(Progress resumedFrom) {
            this.resumedFrom = resumedFrom;
        }

        /** Lets a sink check that the stream goes on from what it has stored. */
        public Progress resumedFrom() {
            return resumedFrom;
        }
    }

    /** The first of a source that resumes from stored progress, or from {@link Progress#START}. */
    public static Checkpoint first(Progress stored) {
        return new Checkpoint(
                new Origin(stored), 0, new Progress(stored.offsets(), List.of()), stored.offsets(), stored.steps());
    }

    public boolean isFirst() {
        return sequence == 0;
    }

    /** The first one, after a step has taken the next stored part, or has made its own if none is left. */
    public Checkpoint claiming(StepProgress stored) {
        return new Checkpoint(
                origin,
                sequence,
                progress.then(stored),
                read,
                unclaimed.stream().skip(1).toList());
    }

    /** A source's next one. */
    public Checkpoint next(Offsets reached) {
        return next(new Progress(reached, List.of()), reached);
    }

    /** The next one of a step that makes its own. */
    public Checkpoint next(Progress reached, Offsets readBySource) {
        return new Checkpoint(origin, sequence + 1, reached, readBySource, List.of());
    }
}
