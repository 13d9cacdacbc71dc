package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.ops.internal.expr.RowType;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Emits one input after the other, or all that are left side by side once an input proves to be endless. */
public final class UnionOperator {
    private static final int AT_ONCE = 3;
    private static final int LEAST_BATCHES = 8;

    private UnionOperator() {}

    public static Flux<PartitionedTable> apply(List<Flux<PartitionedTable>> inputs, @Nullable EndlessMark endless) {
        if (endless == null) {
            return Flux.concat(inputs);
        }
        // Whichever way reaches an input first takes it.
        List<Flux<PartitionedTable>> unclaimed = inputs.stream()
                .map(input -> {
                    AtomicBoolean claimed = new AtomicBoolean();
                    return Flux.defer(() -> claimed.getAndSet(true) ? Flux.empty() : input);
                })
                .toList();
        Sinks.Empty<Void> startRest = Sinks.empty();
        endless.listen(startRest::tryEmitEmpty);
        return Flux.merge(
                1,
                Flux.concat(unclaimed).doOnComplete(startRest::tryEmitEmpty),
                startRest
                        .asMono()
                        .as(Concat.then(Flux.fromIterable(unclaimed).flatMap(input -> input, inputs.size(), 1))));
    }

    /** The same for inputs that end and take a while to give their first table. With memory to spare, the next ones start early. */
    public static Flux<PartitionedTable> overlapping(
            QueryContext query, List<Flux<PartitionedTable>> inputs, RowType columns) {
        long batchBytes = query.batchBytes();
        if (query.memoryLimit(columns) < LEAST_BATCHES * batchBytes) {
            return Flux.concat(inputs);
        }
        return Flux.defer(() -> {
            List<SpillableBuffer<PartitionedTable>> buffers = inputs.stream()
                    .map(input -> new SpillableBuffer<>(query.scope(), input, 1))
                    .toList();
            return Flux.range(0, buffers.size())
                    .concatMap(
                            i -> Flux.fromIterable(buffers.subList(i, Math.min(buffers.size(), i + AT_ONCE)))
                                    .concatMap(next -> next.prefetch(batchBytes, batchBytes))
                                    .then()
                                    .as(Concat.then(buffers.get(i).read())),
                            0)
                    .doOnCancel(() -> buffers.forEach(SpillableBuffer::abandon));
        });
    }
}
