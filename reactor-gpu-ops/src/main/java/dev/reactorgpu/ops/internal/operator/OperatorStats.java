package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.memory.TableCell;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import reactor.core.publisher.Flux;

/** What one operator has done in one query. Thread-safe. */
public final class OperatorStats implements TableCell.Watcher {
    private final Set<String> strategies = new LinkedHashSet<>();
    private long rows;
    private boolean fused;
    private long stepNanos;
    private long firstNanos;
    private long lastNanos;
    private long liveBytes;
    private long peakBytes;
    private long spilledBytes;

    /** The figures so far. */
    public record Reading(
            long rows,
            Duration elapsed,
            Duration stepTime,
            long peakBytes,
            long spilledBytes,
            String strategy,
            boolean fused) {}

    public synchronized Reading read() {
        return new Reading(
                rows,
                Duration.ofNanos(lastNanos - firstNanos),
                Duration.ofNanos(stepNanos),
                peakBytes,
                spilledBytes,
                String.join(", ", strategies),
                fused);
    }

    /** Counts the operator's output, and the time from the subscription to its last signal. */
    public Flux<PartitionedTable> measure(Flux<PartitionedTable> output) {
        return output.doFirst(this::started)
                .doOnNext(table -> emitted(table.rows()))
                .doOnTerminate(() -> emitted(0));
    }

    /** The same for an operator whose rows are known only once a later one has run their stages. */
    public Flux<PendingTable> measurePending(Flux<PendingTable> output) {
        return output.doFirst(this::started).map(table -> table.countedBy(this)).doOnTerminate(() -> emitted(0));
    }

    private synchronized void started() {
        firstNanos = System.nanoTime();
        lastNanos = firstNanos;
    }

    synchronized void emitted(long count, boolean inFusedKernel) {
        emitted(count);
        fused |= inFusedKernel;
    }

    synchronized void emitted(long count) {
        rows += count;
        lastNanos = System.nanoTime();
    }

    synchronized void stepped(long nanos) {
        stepNanos += nanos;
    }

    /** Counts a table as this operator's, unless another made it. */
    void made(TableHandle handle) {
        if (handle.cell().watch(this)) {
            synchronized (this) {
                liveBytes += handle.bytes();
                peakBytes = Math.max(peakBytes, liveBytes);
            }
        }
    }

    public synchronized void chose(String strategy) {
        strategies.add(strategy);
    }

    @Override
    public synchronized void spilled(long bytes) {
        spilledBytes += bytes;
    }

    @Override
    public synchronized void freed(long bytes) {
        liveBytes -= bytes;
    }
}
