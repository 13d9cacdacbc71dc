package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Chooses how to join from real sizes. It reads the side that was expected to be smaller until that outgrows its memory limit,
 * and then the other side up to the same size. A side that ends by then is built on, and the other streams past it.
 * Otherwise both are partitioned, and each partition is joined in the same way. A side that {@link LiveSideChoice} finds
 * to be live streams whatever the sizes are.
 */
public final class JoinOperator {
    /** Without keys, both sides get a constant one. */
    private static final Symbol LEFT_CONSTANT = Symbol.scratch("key", ValueType.BOOL);

    private static final Symbol RIGHT_CONSTANT = Symbol.scratch("key", ValueType.BOOL);
    private static final int MOST_LEVELS = 6;
    private static final int BATCHES_AHEAD = 4;
    /** Estimates are rough, so a side must be expected to be this many times larger to go unmeasured. */
    private static final int FAR_LARGER = 4;

    /** A partition that keeps more than this of its parent's rows consists of a few hot keys. */
    private static final double HOT = 0.75;

    private final OperatorContext context;
    private final QueryContext query;

    private JoinOperator(OperatorContext context) {
        this.context = context;
        query = context.query();
    }

    /**
     * One side's tables and their columns.
     *
     * @param finish runs the tables' stages
     * @param expectedBytes an estimate, or NaN
     * @param kept set if an index over this side may outlast the join
     * @param listeners by the key's position, the scans of this side that want to know the other side's keys
     * @param lookups the scans of this side that want the other side's hash table
     * @param waits whether this side should not start early, because those keys will soon be known
     * @param live set if this side could stream and comes from a flux that may never end
     */
    public record Input(
            Flux<PendingTable> tables,
            Function<Flux<PendingTable>, Flux<PartitionedTable>> finish,
            RowType columns,
            double expectedBytes,
            KeptIndexes.@Nullable Slot kept,
            Map<Integer, Consumer<KeySummary>> listeners,
            List<KeyLookup> lookups,
            boolean waits,
            @Nullable EndlessMark live) {}

    public static Flux<PendingTable> apply(
            OperatorContext context, Input left, Input right, JoinNode node, RowType output, boolean leftFirst) {
        if (node.leftKeys().isEmpty()) {
            JoinNode keyed = node.withKeys(List.of(LEFT_CONSTANT), List.of(RIGHT_CONSTANT));
            return apply(
                    context,
                    withConstant(left, LEFT_CONSTANT),
                    withConstant(right, RIGHT_CONSTANT),
                    keyed,
                    output,
                    leftFirst);
        }
        JoinSpec spec = new JoinSpec(
                new JoinSpec.Side(
                        "right", right.columns, node.rightKeys(), node.kind().right()),
                new JoinSpec.Side(
                        "left", left.columns, node.leftKeys(), node.kind().left()),
                node.kind().pairs(),
                node.nullsMatch(),
                node.keepsLeftOrder(),
                node.condition(),
                output);
        JoinOperator join = new JoinOperator(context);
        return leftFirst && !spec.ordered() ? join.choose(spec.swapped(), left, right) : join.choose(spec, right, left);
    }

    private static Input withConstant(Input input, Symbol key) {
        RowType columns = input.columns.concat(RowType.of(key));
        return new Input(
                RowOperators.project(
                        input.tables, new ProjectNode(columns.symbols(), Map.of(key, Literal.TRUE)), columns),
                input.finish,
                columns,
                input.expectedBytes,
                null,
                Map.of(),
                List.of(),
                false,
                input.live);
    }

    /** The hash table counts against the memory limit too. */
    private long memoryLimit(JoinSpec.Side side) {
        long rowBytes = side.columns().rowBytes();
        return query.memoryLimit(side.columns()) / (rowBytes + Kernels.INDEX.rowBytes() / 2) * rowBytes;
    }

    private Flux<PendingTable> choose(JoinSpec spec, Input firstInput, Input secondInput) {
        JoinSide first = new JoinSide(context, firstInput, memoryLimit(spec.build()));
        JoinSide second = new JoinSide(context, secondInput, memoryLimit(spec.probe()));
        Mono<Void> measure = measure(spec, first, second);
        Mono<JoinSide> live = !spec.ordered() && (first.mayBeLive() || second.mayBeLive())
                ? new LiveSideChoice(context, first, second, measure).find()
                : measure.then(Mono.empty());
        return live.map(side ->
                        side.equals(second) ? stream(spec, first, second) : stream(spec.swapped(), second, first))
                .switchIfEmpty(Mono.fromSupplier(() -> bySize(spec, first, second)))
                .doOnCancel(() -> Stream.of(first, second).forEach(JoinSide::abandon))
                .flatMapMany(tables -> tables);
    }

    private Mono<Void> measure(JoinSpec spec, JoinSide first, JoinSide second) {
        long batchBytes = query.batchBytes();
        Mono<Void> compare = Mono.defer(() -> spec.ordered() || first.buffer.isWithin(surelyBetterUpTo(first, second))
                ? Mono.empty()
                : second.readAhead(mostToBuildOn(second, first)));
        // With memory to spare, the second side's own builds and first reads overlap with the first side's.
        Mono<Void> overlap = !second.input.waits && second.limit >= 2 * BATCHES_AHEAD * batchBytes
                ? second.start(BATCHES_AHEAD * batchBytes)
                : Mono.empty();
        return first.buffer
                .prefetch(first.limit, batchBytes)
                .then(overlap)
                .then(first.readAhead(first.limit))
                .then(compare);
    }

    /** Up to this size, the first side is built on without a look at the second. */
    private long surelyBetterUpTo(JoinSide first, JoinSide second) {
        return Math.min(first.limit, Math.max(query.batchBytes(), (long) (second.input.expectedBytes / FAR_LARGER)));
    }

    /** Up to this size, the second side is the better one to build on. */
    private static long mostToBuildOn(JoinSide second, JoinSide first) {
        return first.fits() ? Math.min(first.buffer.bytes(), second.limit) : second.limit;
    }

    private Flux<PendingTable> bySize(JoinSpec spec, JoinSide first, JoinSide second) {
        if (spec.ordered()) {
            return broadcast(spec, first, second);
        } else if (second.buffer.isWithin(mostToBuildOn(second, first))) {
            return broadcast(spec.swapped(), second, first);
        }
        return first.fits()
                ? broadcast(spec, first, second)
                : Pipelines.of(partition(spec, first.buffer, second.buffer));
    }

    /** The live side is the spec's probe side, and the other has ended. */
    private Flux<PendingTable> stream(JoinSpec spec, JoinSide ended, JoinSide live) {
        if (ended.mark() == JoinSide.Mark.POSITIONS) {
            return Flux.error(new GpuException("The step join streams its "
                    + spec.probe().name() + " side, and so cannot carry the positions of its "
                    + spec.build().name() + " side. Read that without offsets."));
        } else if (ended.fits()) {
            return broadcast(spec, ended, live);
        }
        return Batching.coalesce(context, ended.rows(), query.batchBytes())
                .collectList()
                .flatMapMany(large -> new LiveJoin(context, spec.swapped(), live, large)
                        .run((rest, all) -> inPartitions(spec, all, rest, Shuffle.USUAL_COUNT, 0)))
                .as(Pipelines::of);
    }

    private Flux<PendingTable> broadcast(JoinSpec given, JoinSide build, JoinSide probe) {
        context.stats().chose("broadcast " + given.build().name());
        Input probeSide = probe.input;
        // A watermark further on would take rows that were overtaken for late ones.
        JoinSpec spec = probe.mayBeLive() ? given.inOrder() : given;
        return build.rows().collectList().flatMapMany(tables -> {
            if (tables.isEmpty()
                    && spec.probe().keep() != JoinKind.Keep.UNMATCHED
                    && probe.mark() != JoinSide.Mark.NONE) {
                // No row can match, but the stream goes on, and so must its position.
                return Pipelines.of(context.rowWise(probe.stream(), table -> {
                    table.close();
                    return List.of();
                }));
            }
            boolean announces = !tables.isEmpty() && !probeSide.listeners.isEmpty() && !probe.hasEnded();
            if (announces) {
                context.stats().chose("passed its keys to a scan");
            }
            return HashJoin.apply(
                    context,
                    spec,
                    tables,
                    new JoinBuild.Uses(build.input.kept, announces ? probeSide.listeners : Map.of()),
                    probe.pendingStream(),
                    probeSide.lookups);
        });
    }

    private Flux<PartitionedTable> partition(
            JoinSpec spec, SpillableBuffer<PartitionedTable> build, SpillableBuffer<PartitionedTable> probe) {
        context.stats().chose("partitioned");
        int count = Shuffle.firstPartition(build, 0)
                .filter(partition -> partition.isBy(spec.build().keys()))
                .or(() -> Shuffle.firstPartition(probe, 0)
                        .filter(partition -> partition.isBy(spec.probe().keys())))
                .map(HashPartition::count)
                .orElse(Shuffle.USUAL_COUNT);
        return inPartitions(spec, build.read(), probe.read(), count, 0);
    }

    private Flux<PartitionedTable> inPartitions(
            JoinSpec spec, Flux<PartitionedTable> build, Flux<PartitionedTable> probe, int count, int level) {
        return new Shuffle(spec.build().keys(), count, level)
                .apply(context, build)
                .zipWhen(unused -> new Shuffle(spec.probe().keys(), count, level).apply(context, probe))
                .flatMapMany(buckets -> {
                    long buildRows = buckets.getT1().stream()
                            .mapToLong(PartitionedTable::rows)
                            .sum();
                    long probeRows = buckets.getT2().stream()
                            .mapToLong(PartitionedTable::rows)
                            .sum();
                    return Flux.range(0, count).concatMap(i -> {
                        List<PartitionedTable> first = buckets.getT1().get(i);
                        List<PartitionedTable> second = buckets.getT2().get(i);
                        boolean hot = level > 0
                                && PartitionedTable.rows(first) > HOT * buildRows
                                && PartitionedTable.rows(second) > HOT * probeRows;
                        boolean firstSmaller = PartitionedTable.bytes(first) / (double) memoryLimit(spec.build())
                                <= PartitionedTable.bytes(second) / (double) memoryLimit(spec.probe());
                        return firstSmaller
                                ? joinPartition(spec, first, second, level, hot)
                                : joinPartition(spec.swapped(), second, first, level, hot);
                    });
                });
    }

    private Flux<PartitionedTable> joinPartition(
            JoinSpec spec, List<PartitionedTable> build, List<PartitionedTable> probe, int level, boolean hot) {
        if (PartitionedTable.bytes(build) <= memoryLimit(spec.build())) {
            return HashJoin.apply(context, spec, build, Batching.replay(context, probe))
                    .doOnComplete(() -> Owned.closeAll(probe));
        } else if (!hot && level < MOST_LEVELS) {
            return inPartitions(
                    spec, Flux.fromIterable(build), Flux.fromIterable(probe), Shuffle.USUAL_COUNT, level + 1);
        }
        context.stats().chose("hot keys in blocks");
        // A block sees the whole other side, so it knows which of its rows match. Each side may take a turn.
        return inBlocks(spec.withoutProbeRows(spec.pairs()), build, probe)
                .transform(Concat.followedBy(inBlocks(spec.swapped().withoutProbeRows(false), probe, build)))
                .doOnComplete(() -> Owned.closeAll(
                        Stream.concat(build.stream(), probe.stream()).toList()));
    }

    /** Borrows the tables. */
    private Flux<PartitionedTable> inBlocks(JoinSpec spec, List<PartitionedTable> build, List<PartitionedTable> probe) {
        if (!spec.pairs() && spec.build().keep() == JoinKind.Keep.NONE) {
            return Flux.empty();
        }
        return Batching.coalesce(context, Flux.fromIterable(build).map(query::share), memoryLimit(spec.build()))
                .concatMap(
                        block -> HashJoin.apply(
                                context,
                                spec,
                                List.of(block),
                                Flux.fromIterable(probe).map(query::share)),
                        0);
    }
}
