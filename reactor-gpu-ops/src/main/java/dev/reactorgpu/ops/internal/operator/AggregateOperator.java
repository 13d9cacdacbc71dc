package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/**
 * Reduces each table, and then merges the results: in one step if they are small, in rounds for as long as merging
 * shrinks them, and otherwise in partitions. A hot key is one row of each result, so it needs no care.
 */
public final class AggregateOperator {
    private static final int MOST_LEVELS = 6;
    private static final int ROUNDS_AT_ONCE = 2;

    private final OperatorContext context;
    private final List<Symbol> keys;
    private final UnaryOperator<Columns> merge;
    private final long memoryLimit;
    /** Whether each table is still the result of one reduction, and so has each key once. */
    private volatile boolean reduced = true;

    private AggregateOperator(
            OperatorContext context, List<Symbol> keys, UnaryOperator<Columns> merge, RowType output) {
        this.context = context;
        this.keys = keys;
        this.merge = merge;
        memoryLimit = context.query().memoryLimit(output);
    }

    public static Flux<PartitionedTable> apply(
            OperatorContext context, Flux<PendingTable> input, AggregateNode node, RowType output) {
        List<Symbol> keys = List.copyOf(node.keys());
        return new AggregateOperator(
                        context, keys, new GroupReducer(keys, node.merging().state())::reduce, output)
                .combine(Pipelines.reduce(context, input, new GroupReducer(keys, node.state())), 0, () -> true);
    }

    /** The function gives a row for each key, with the output's columns, from input rows as well as from such results. */
    static Flux<PartitionedTable> apply(
            OperatorContext context,
            Flux<PartitionedTable> input,
            List<Symbol> keys,
            UnaryOperator<Columns> merge,
            RowType output) {
        Flux<PartitionedTable> partials = context.map(
                input,
                MemoryEstimate.timesInput(4),
                (step, rows, partition) -> step.emit(merge.apply(rows), partition));
        return new AggregateOperator(context, keys, merge, output).combine(partials, 0, () -> true);
    }

    /** Takes a test for whether another round of merging is worthwhile, which is asked when the partials prove large. */
    private Flux<PartitionedTable> combine(Flux<PartitionedTable> partials, int level, BooleanSupplier shrinks) {
        SpillableBuffer<PartitionedTable> buffer =
                new SpillableBuffer<>(context.query().scope(), SmallTables.merge(context, partials), 1);
        return buffer.fill(memoryLimit, context.query().batchBytes()).as(Concat.then(Flux.defer(() -> {
            if (buffer.isWithin(memoryLimit) || level == MOST_LEVELS) {
                if (level == 0) {
                    context.stats().chose("merged");
                }
                return buffer.read().collectList().flatMapMany(this::mergeAll);
            }
            reduced = false;
            return shrinks.getAsBoolean()
                            && Shuffle.firstPartition(buffer, level).isEmpty()
                    ? mergeInRounds(buffer.read(), level)
                    : partition(buffer, level);
        })));
    }

    private Flux<PartitionedTable> mergeAll(List<PartitionedTable> tables) {

        if (tables.size() < (reduced ? 2 : 1)) {
            return Flux.fromIterable(tables);
        }
        HashPartition partition = PartitionedTable.commonPartition(tables);
        return context.once(
                tables,
                MemoryEstimate.timesInput(4),
                step -> step.emitBounded(merge.apply(step.open(tables)), partition));
    }

    private Flux<PartitionedTable> mergeInRounds(Flux<PartitionedTable> partials, int level) {
        AtomicLong before = new AtomicLong();
        AtomicLong after = new AtomicLong();
        AtomicBoolean useless = new AtomicBoolean();
        Flux<PartitionedTable> merged = context.inOrder(
                Batching.coalesce(context, partials, memoryLimit),
                ROUNDS_AT_ONCE,
                table -> List.of(
                        useless.get()
                                ? OperatorContext.passing(table)
                                : context.mapping(table, MemoryEstimate.timesInput(3), (step, rows, partition) -> {
                                    Columns result = merge.apply(rows);
                                    before.addAndGet(rows.rows());
                                    after.addAndGet(result.rows());
                                    return step.emit(result, partition);
                                })));
        return combine(merged, level, () -> {
            useless.set(2 * after.get() > before.get());
            return !useless.get();
        });
    }

    private Flux<PartitionedTable> partition(SpillableBuffer<PartitionedTable> buffer, int level) {
        context.stats().chose("partitioned");
        Shuffle shuffle = Shuffle.firstPartition(buffer, level)
                .flatMap(partition ->
                        partition.keysAmong(keys).map(known -> new Shuffle(known, partition.count(), level)))
                .orElseGet(() -> new Shuffle(keys, Shuffle.USUAL_COUNT, level));
        return shuffle.apply(context, buffer.read())
                .flatMapMany(Flux::fromIterable)
                .concatMap(bucket -> PartitionedTable.bytes(bucket) <= memoryLimit
                        ? mergeAll(bucket)
                        : combine(Flux.fromIterable(bucket), level + 1, () -> true));
    }
}
