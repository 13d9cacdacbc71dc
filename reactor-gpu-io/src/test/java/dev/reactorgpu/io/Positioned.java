package dev.reactorgpu.io;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.util.Map;
import reactor.core.publisher.Flux;

/** Makes the tables of one subscription to a stream of numbers, in which each number is its own offset. */
final class Positioned {
    private final Rig rig;
    private Checkpoint checkpoint;
    private long next;

    Positioned(Rig rig, StreamPosition from) {
        this.rig = rig;
        checkpoint = Checkpoint.first(Internals.progress(from));
        next = from.offset("p").orElse(-1) + 1;
    }

    static StreamPosition after(long offset) {
        return StreamPosition.after(Map.of("p", offset));
    }

    /** The first table, and then some that each have a position. */
    static Flux<GpuTable> tables(Rig rig, StreamPosition from, int count, int rows) {
        return Flux.defer(() -> {
            Positioned stream = new Positioned(rig, from);
            return Flux.range(0, count + 1).map(i -> i == 0 ? stream.first() : stream.withPosition(rows));
        });
    }

    GpuTable first() {
        return mark(withoutPosition(0));
    }

    GpuTable withoutPosition(int rows) {
        next += rows;
        return Numbers.table(rig, next - rows, rows);
    }

    GpuTable withPosition(int rows) {
        GpuTable table = withoutPosition(rows);
        checkpoint = checkpoint.next(new Offsets(Map.of("p", next - 1)));
        return mark(table);
    }

    /** As if a filter had dropped these rows. */
    GpuTable skipping(int rows) {
        next += rows;
        return withPosition(0);
    }

    private GpuTable mark(GpuTable table) {
        return Internals.publish(Internals.claim(table).claimWith(checkpoint));
    }
}
