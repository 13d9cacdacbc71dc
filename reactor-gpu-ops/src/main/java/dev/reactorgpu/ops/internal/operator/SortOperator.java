package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.Threshold;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sorts in one step what fits. More is cut into ranges at sampled keys, and each range is sorted in the same way. Rows
 * that equal a sampled key get a range of their own, which needs no sorting, so hot keys only help.
 */
public final class SortOperator {
    private static final int SAMPLES_IN_TABLE = 32;
    private static final int MOST_CUTS = 63;

    private final OperatorContext context;
    private final SortNode node;
    private final long memoryLimit;

    private SortOperator(OperatorContext context, SortNode node, RowType columns) {
        this.context = context;
        this.node = node;
        memoryLimit = context.query().memoryLimit(columns);
    }

    /** The listener, if there is one, hears how good a row must be to get into a top, while the input runs */
    public static Flux<PartitionedTable> apply(
            OperatorContext context,
            Flux<PartitionedTable> input,
            SortNode node,
            RowType columns,
            @Nullable Consumer<Threshold> thresholds) {
        SortOperator sorting = new SortOperator(context, node, columns);
        if (node.limit() == SortNode.ALL_ROWS) {
            return sorting.sort(input);
        }
        TopCandidates best = new TopCandidates(context, node);
        Flux<PartitionedTable> candidates = best.of(Batching.coalesce(
                context,
                thresholds == null ? best.of(input) : best.of(input, thresholds),
                context.query().batchBytes()));
        return RowOperators.limit(context, sorting.sort(candidates), node.limit());
    }

    private Columns order(Columns rows) {
        return rows.sortOrder(node.order().keys(), node.order().orders());
    }

    private Flux<PartitionedTable> sort(Flux<PartitionedTable> input) {
        SpillableBuffer<PartitionedTable> buffer =
                new SpillableBuffer<>(context.query().scope(), SmallTables.merge(context, input), 1);
        return buffer.fill(memoryLimit, context.query().batchBytes()).as(Concat.then(Flux.defer(() -> {
            context.stats().chose(buffer.isWithin(memoryLimit) ? "in memory" : "external");
            return buffer.isWithin(memoryLimit)
                    ? buffer.read().collectList().flatMapMany(this::sortAll)
                    : inRanges(buffer.read());
        })));
    }

    private Flux<PartitionedTable> sortAll(List<PartitionedTable> tables) {
        return tables.isEmpty()
                ? Flux.empty()
                : context.once(tables, MemoryEstimate.timesInput(4), step -> {
                    Columns rows = step.open(tables);
                    return step.emitBounded(rows.gather(order(rows)), null);
                });
    }

    /** Samples each table as it arrives, while it is still on the device. */
    private Flux<PartitionedTable> inRanges(Flux<PartitionedTable> input) {
        Flux<Shuffle.Routed> sampled = context.map(
                Batching.coalesce(context, input, context.query().batchBytes()),
                MemoryEstimate.NONE,
                (step, rows, partition) -> List.of(
                        new Shuffle.Routed(0, step.keep(rows, null)),
                        new Shuffle.Routed(
                                1,
                                step.keep(
                                        rows.select(node.order().keys())
                                                .take(RowRanges.evenly(rows.rows(), SAMPLES_IN_TABLE)),
                                        null))));
        return Shuffle.Routed.collect(sampled, 2).flatMapMany(lists -> {
            List<PartitionedTable> tables = lists.get(0);
            return cuts(lists.get(1), (int) Math.min(MOST_CUTS, 2 * PartitionedTable.bytes(tables) / memoryLimit + 1))
                    .flatMapMany(cuts -> cutAndSort(tables, cuts));
        });
    }

    private Mono<PartitionedTable> cuts(List<PartitionedTable> samples, int count) {
        long every = PartitionedTable.bytes(samples) / memoryLimit + 1;
        Map<Boolean, List<PartitionedTable>> used = IntStream.range(0, samples.size())
                .boxed()
                .collect(Collectors.partitioningBy(
                        i -> i % every == 0, Collectors.mapping(samples::get, Collectors.toList())));
        Owned.closeAll(requireNonNull(used.get(false)));
        List<PartitionedTable> chosen = requireNonNull(used.get(true));
        return context.once(chosen, MemoryEstimate.timesInput(3), step -> {
                    Columns keys = step.open(chosen);
                    return step.emit(keys.gather(order(keys).take(RowRanges.evenly(keys.rows(), count))), null);
                })
                .single();
    }

    private Flux<PartitionedTable> cutAndSort(List<PartitionedTable> tables, PartitionedTable cuts) {
        Flux<Shuffle.Routed> routed = context.unordered(Flux.fromIterable(tables), table -> {
            PartitionedTable own = context.query().share(cuts);
            return List.of(context.task(
                    List.of(table, own),
                    3 * table.bytes(),
                    step -> new Result<>(cut(step.open(table), step.open(own)), List.of())));
        });
        int count = 2 * cuts.rows() + 1;
        return Shuffle.Routed.collect(routed.doOnComplete(cuts::close), count)
                .flatMapMany(ranges -> Flux.range(0, count).concatMap(i -> {
                    List<PartitionedTable> range = ranges.get(i);
                    if (i % 2 == 1) {
                        return Batching.replay(context, range);
                    }
                    return PartitionedTable.bytes(range) <= memoryLimit
                            ? sortAll(range)
                            : inRanges(Flux.fromIterable(range));
                }));
    }

    /** The ranges with odd numbers hold the rows that equal a cut. */
    private List<Shuffle.Routed> cut(Columns rows, Columns cuts) {
        KernelContext step = rows.step();
        Columns sorted = rows.gather(order(rows));
        Kernels.Typed keys = sorted.select(node.order().keys()).typed();
        int[] before = step.kernels().search(keys, cuts.batch(), node.order().orders(), false);
        int[] after = step.kernels().search(keys, cuts.batch(), node.order().orders(), true);
        int[] bounds = new int[2 * before.length + 2];
        for (int i = 0; i < before.length; i++) {
            bounds[2 * i + 1] = Math.max(bounds[2 * i], before[i]);
            bounds[2 * i + 2] = after[i];
        }
        bounds[bounds.length - 1] = rows.rows();
        return Shuffle.Routed.all(step.split(sorted, bounds, i -> null));
    }
}
