package dev.reactorgpu.ops.internal.operator;

import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** One input of a join while the strategy is chosen: the tables that have been read ahead, and what is known about the rest. */
final class JoinSide {
    /** Why a side must be the one that streams, from the weakest reason to the strongest. */
    enum Mark {
        NONE,
        PUNCTUATION,
        POSITIONS,
        ENDLESS
    }

    final JoinOperator.Input input;
    final SpillableBuffer<PartitionedTable> buffer;

    /** Holds the tables before their stages have run. The other buffer reads it, unless this side streams without having been measured. */
    private final SpillableBuffer<PendingTable> pending;

    /** The most bytes that can be built on. */
    final long limit;

    private final long batchBytes;
    private volatile Mark mark = Mark.NONE;
    private volatile Runnable onMark = () -> {};
    private volatile boolean streaming;

    JoinSide(OperatorContext context, JoinOperator.Input input, long limit) {
        this.input = input;
        this.limit = limit;
        batchBytes = context.query().batchBytes();
        pending = new SpillableBuffer<>(context.query().scope(), input.tables(), 1);
        Flux<PartitionedTable> tables = input.finish().apply(pending.read());
        EndlessMark endless = input.live();
        if (endless != null) {
            endless.listen(() -> raise(Mark.ENDLESS));
            tables = tables.doOnNext(table -> {
                if (table.isMarker()) {
                    raise(Markers.isPosition(table.checkpoint()) ? Mark.POSITIONS : Mark.PUNCTUATION);
                }
            });
        }
        buffer = new SpillableBuffer<>(
                context.query().scope(), SmallTables.merge(context, tables, () -> streaming ? 0 : Long.MAX_VALUE), 1);
    }

    /** The listener may go on with the join, so it runs without a lock. */
    private void raise(Mark to) {
        synchronized (this) {
            if (mark.compareTo(to) >= 0) {
                return;
            }
            mark = to;
        }
        onMark.run();
    }

    Mark mark() {
        return mark;
    }

    /** Completes at the next change of the mark. A later call takes this one's place. */
    Mono<Void> nextMark() {
        Sinks.Empty<Void> changed = Sinks.empty();
        onMark = changed::tryEmitEmpty;
        return changed.asMono();
    }

    boolean mayBeLive() {
        return input.live() != null;
    }

    boolean hasEnded() {
        return buffer.isWithin(Long.MAX_VALUE);
    }

    boolean fits() {
        return buffer.isWithin(limit);
    }

    boolean isTooLarge() {
        return buffer.bytes() > limit;
    }

    /** Whether it may yet prove to fit. */
    boolean isUndecided() {
        return !hasEnded() && !isTooLarge();
    }

    Mono<Void> readAhead(long bytes) {
        return buffer.watch(bytes, batchBytes);
    }

    /** Lets it begin its own builds and its first reads. Only a side that may be live runs its stages too, which shows its markers. */
    Mono<Void> start(long bytes) {
        return mayBeLive() ? buffer.prefetch(bytes, batchBytes) : pending.prefetch(bytes, batchBytes);
    }

    void abandon() {
        buffer.abandon();
        pending.abandon();
    }

    /** As {@link #stream}, but the stages are still to run if nothing has been read ahead. */
    Flux<PendingTable> pendingStream() {
        return buffer.isConnected() ? Pipelines.of(stream()) : pending.read();
    }

    /** Its tables with their markers, none held back. */
    Flux<PartitionedTable> stream() {
        return buffer.read().doFirst(() -> streaming = true);
    }

    /** Its rows alone, to be held until their end. */
    Flux<PartitionedTable> rows() {
        return Boundaries.withRows(buffer.read());
    }
}
