package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Gathers a stream's rows into tables that are worth the work that each causes, and waits only briefly for more. Markers follow the rows
 * that they cover. Those that fall inside a table are left out, and the rest numbered anew.
 */
final class LiveBatches extends Gathering {
    private static final long SHORTEST_WAIT = Duration.ofMillis(5).toNanos();

    private static final long SMALL_BYTES = 64 * Sizes.KIB;

    /** Rows wait for others for this part of the time that the last pass took. */
    private static final int WAITS_IN_PASS = 4;

    private final Markers markers;
    private final long limit;
    private final LongSupplier passNanos;
    private final Queue<Offsets> replayStops = new ArrayDeque<>();
    private @Nullable Checkpoint emitted;

    /** The latest checkpoint, if it covers all rows here and has not been emitted. */
    private @Nullable Checkpoint reached;

    private long held;
    private int leftAsTheyCome;

    LiveBatches(OperatorContext context, long limit, LongSupplier passNanos) {
        super(context);
        markers = new Markers(context);
        this.limit = limit;
        this.passNanos = passNanos;
    }

    /** For the input of a watermark, which costs several steps for each table. It begins once there have been many. */
    static Flux<PartitionedTable> ofSmallTables(OperatorContext context, Flux<PartitionedTable> input) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> {
            LiveBatches batches = new LiveBatches(
                    context, Math.min(SMALL_BYTES, context.query().batchBytes()), () -> 0);
            batches.leftAsTheyCome = SmallTables.PASSED;
            return batches;
        });
    }

    @Override
    public List<Task<PartitionedTable>> accept(PartitionedTable table) {
        Checkpoint checkpoint = table.checkpoint();
        if (checkpoint == null) {
            List<Task<PartitionedTable>> tasks = bytes() + table.bytes() > limit ? finish() : List.of();
            reached = null;
            add(table);
            return tasks;
        }
        table.close();
        reached = checkpoint;
        if (emitted == null) {
            replayStops.addAll(new Progress(
                            checkpoint.progress().offsets(),
                            Lists.concat(checkpoint.progress().steps(), checkpoint.unclaimed()))
                    .replayStops());
        }
        boolean atStop = replayStops.removeIf(checkpoint.read()::covers);
        if (leftAsTheyCome > 0) {
            leftAsTheyCome--;
            return finish();
        }
        return atStop || isEmpty() || bytes() > limit / 2 || held >= longestWait() ? finish() : List.of();
    }

    private long longestWait() {
        return Math.max(SHORTEST_WAIT, passNanos.getAsLong() / WAITS_IN_PASS);
    }

    /** In a stream with markers, one follows the rows without delay. */
    @Override
    public long patience() {
        return isEmpty() || (emitted != null && reached == null) ? Long.MAX_VALUE : longestWait() - held;
    }

    @Override
    public List<Task<PartitionedTable>> waited(long nanos) {
        held += nanos;
        return held >= longestWait() ? finish() : List.of();
    }

    @Override
    public List<Task<PartitionedTable>> finish() {
        held = 0;
        Checkpoint next = reached;
        if (next == null) {
            return flush();
        }
        reached = null;
        emitted = emitted == null || !Markers.isPosition(next) ? next : emitted.next(next.progress(), next.read());
        return flushBefore(markers.of(emitted));
    }
}
