package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Concat;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Emits one input after the other, or all that are left side by side once an input proves to be endless. */
public final class UnionOperator {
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
}
