package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.Shuffle;
import dev.reactorgpu.ops.internal.operator.SortOperator;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import java.util.List;
import reactor.core.publisher.Flux;

/**
 * Hashes clusters into buckets, which can spill, and sorts and scores each bucket in one step. One that is too large for that
 * is split again, and if that does not help, it is sorted outside of the device and streams.
 */
public final class EarlierMatchOperator {
    private static final int LEAST_BUCKETS = 16;
    private static final int MOST_BUCKETS = 64;

    /** Each bucket's part of a table has a fixed cost, so there are only as many as it takes to hold this. */
    private static final long FIRST_BUCKETS_HOLD = 32 * Sizes.GIB;

    private final OperatorContext context;
    private final EarlierMatchNode node;
    private final EarlierMatchScorer scorer;
    private final long limit;

    private EarlierMatchOperator(OperatorContext context, EarlierMatchNode node) {
        this.context = context;
        this.node = node;
        scorer = new EarlierMatchScorer(node);
        limit = Math.max(1, context.query().memoryLimit(RowType.of(node.vectors())));
    }

    private record Bucket(List<PartitionedTable> tables) implements Resource {
        long bytes() {
            return PartitionedTable.bytes(tables);
        }

        @Override
        public void close() {
            Owned.closeAll(tables);
        }
    }

    public static Flux<PartitionedTable> apply(
            OperatorContext context, Flux<PartitionedTable> input, EarlierMatchNode node) {
        EarlierMatchOperator operator = new EarlierMatchOperator(context, node);
        return operator.inBuckets(
                input, (int) Sizes.clamp(FIRST_BUCKETS_HOLD / operator.limit, LEAST_BUCKETS, MOST_BUCKETS), 0);
    }

    private Flux<PartitionedTable> inBuckets(Flux<PartitionedTable> input, int count, int level) {
        return new Shuffle(List.of(node.cluster()), count, level)
                .apply(context, input)
                .flatMapMany(lists -> {
                    List<Bucket> buckets = lists.stream()
                            .filter(tables -> !tables.isEmpty())
                            .map(Bucket::new)
                            .toList();
                    long total = buckets.stream().mapToLong(Bucket::bytes).sum();
                    Flux<PartitionedTable> large = Flux.fromIterable(buckets)
                            .filter(bucket -> bucket.bytes() > limit)
                            .concatMap(bucket -> bucket.bytes() > total / 2
                                    ? streamed(bucket)
                                    : inBuckets(
                                            Flux.fromIterable(bucket.tables),
                                            (int) Math.min(MOST_BUCKETS, 4 * bucket.bytes() / limit),
                                            level + 1));
                    List<Bucket> small = Lists.filter(buckets, bucket -> bucket.bytes() <= limit);
                    return context.inOrder(Flux.fromIterable(small), bucket -> List.of(atOnce(bucket)))
                            .transform(Concat.followedBy(large));
                });
    }

    private Task<PartitionedTable> atOnce(Bucket bucket) {
        long estimate = 3 * bucket.bytes() + 64 * PartitionedTable.rows(bucket.tables) + VectorKernels.LEAST_SCRATCH;
        return context.task(bucket.tables, estimate, step -> {
            Columns rows = step.open(bucket.tables);
            Columns sorted =
                    rows.gather(rows.sortOrder(node.order().keys(), node.order().orders()));
            return Result.of(
                    step.keep(scorer.within(sorted, EarlierMatchScorer.starts(scorer.clusters(sorted))), null));
        });
    }

    private Flux<PartitionedTable> streamed(Bucket bucket) {
        context.stats().chose("streamed a large cluster");
        Flux<PartitionedTable> sorted = SortOperator.apply(
                context,
                Flux.fromIterable(bucket.tables),
                new SortNode(node.order(), SortNode.ALL_ROWS),
                bucket.tables.get(0).columns(),
                null);
        return SortedEarlierMatches.apply(context, sorted, node);
    }
}
