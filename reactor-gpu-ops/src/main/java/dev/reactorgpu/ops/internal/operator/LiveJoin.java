package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import reactor.core.publisher.Flux;

/** Joins a live side to one that has ended but is too large to build on. It builds on each batch of live rows, and passes the large side by. */
final class LiveJoin {
    /** An unmarked flux that fills so many batches in a row is taken for a large finite one, which partitions join far faster. */
    private static final int FULL_BATCHES = 8;

    private final OperatorContext context;
    private final JoinSpec spec;
    private final JoinSide live;
    private final List<PartitionedTable> large;
    private final List<PartitionedTable> rest = new ArrayList<>();
    private volatile long passNanos;
    private int fullBatches;

    /** The live side is the spec's build side. It takes ownership of the large side's tables. */
    LiveJoin(OperatorContext context, JoinSpec spec, JoinSide live, List<PartitionedTable> large) {
        this.context = context;
        this.spec = spec;
        this.live = live;
        this.large = large;
    }

    /** Takes the join for a finite rest of the live side and the large side. */
    Flux<PartitionedTable> run(BinaryOperator<Flux<PartitionedTable>> inPartitions) {
        context.stats().chose("live " + spec.build().name() + " in batches");
        return Stages.apply(
                        live.stream(),
                        Stages.Options.named(context.name()),
                        () -> new LiveBatches(context, live.limit, () -> passNanos))
                .concatMap(this::join, 0)
                .transform(Concat.followedBy(Flux.defer(() -> rest.isEmpty()
                        ? Flux.empty()
                        : inPartitions.apply(Flux.fromIterable(rest), Flux.fromIterable(large)))))
                .doOnComplete(() -> Owned.closeAll(large));
    }

    private Flux<PartitionedTable> join(PartitionedTable batch) {
        if (batch.isMarker()) {
            return Flux.just(batch);
        } else if (fullBatches == FULL_BATCHES) {
            rest.add(batch);
            return Flux.empty();
        }
        boolean full = live.mark() == JoinSide.Mark.NONE && batch.bytes() > live.limit / 2;
        fullBatches = full ? fullBatches + 1 : 0;
        long start = System.nanoTime();
        return HashJoin.apply(
                        context, spec, List.of(batch), Flux.fromIterable(large).map(context.query()::share))
                .doOnComplete(() -> passNanos = System.nanoTime() - start);
    }
}
