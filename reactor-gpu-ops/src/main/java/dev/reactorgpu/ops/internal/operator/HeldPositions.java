package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Takes the positions of a stream whose rows go into a step that waits for their end. The plan's output then begins with the first and ends
 * with the last, since nothing between them is true of it.
 */
public final class HeldPositions {
    private @Nullable Checkpoint first;
    private @Nullable Checkpoint last;

    public synchronized void hold(Checkpoint checkpoint) {
        if (first != null && !first.origin().equals(checkpoint.origin())) {
            throw twoStreams();
        }
        first = first == null ? checkpoint : first;
        last = checkpoint;
    }

    static GpuException twoStreams() {
        return new GpuException(
                "Two inputs of a plan have positions, but its output can carry those of only one. Read the other without offsets.");
    }

    private synchronized @Nullable Checkpoint first() {
        return first;
    }

    private synchronized @Nullable Checkpoint end() {
        return first == null || last == null || last.isFirst() ? null : first.next(last.progress(), last.read());
    }

    public Flux<PartitionedTable> addTo(OperatorContext context, Flux<PartitionedTable> output) {
        return Stages.apply(output, Stages.Options.named(context.name()), () -> new Adding(new Markers(context)));
    }

    private final class Adding implements Operator<PartitionedTable, PartitionedTable> {
        private final Markers markers;
        private boolean begun;
        private boolean streamed;

        Adding(Markers markers) {
            this.markers = markers;
        }

        @Override
        public List<Task<PartitionedTable>> accept(PartitionedTable table) {
            streamed |= table.isMarker();
            return Lists.concat(begin(), List.of(OperatorContext.passing(table)));
        }

        private List<Task<PartitionedTable>> begin() {
            Checkpoint start = first();
            if (start == null || begun) {
                return List.of();
            } else if (streamed) {
                throw twoStreams();
            }
            begun = true;
            return List.of(markers.passing(start));
        }

        @Override
        public List<Task<PartitionedTable>> finish() {
            Checkpoint end = end();
            return Lists.concat(begin(), end == null ? List.of() : List.of(markers.passing(end)));
        }
    }
}
