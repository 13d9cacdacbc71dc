package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.RepartitionNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sorts tables into buckets by a hash of their keys. The buckets can spill.
 *
 * @param level the seed: 0 for an operator's input, and one more each time that a bucket is split again
 */
public record Shuffle(List<Symbol> keys, int count, int level) {
    static final int USUAL_COUNT = 16;

    /** A table on its way to a bucket. */
    record Routed(int bucket, PartitionedTable table) implements Resource {
        static List<Routed> all(Map<Integer, PartitionedTable> tables) {
            return tables.entrySet().stream()
                    .map(entry -> new Routed(entry.getKey(), entry.getValue()))
                    .toList();
        }

        static Mono<List<List<PartitionedTable>>> collect(Flux<Routed> routed, int count) {
            return routed.collect(
                    () -> Stream.<List<PartitionedTable>>generate(ArrayList::new)
                            .limit(count)
                            .toList(),
                    (buckets, next) -> buckets.get(next.bucket).add(next.table));
        }

        @Override
        public void close() {
            table.close();
        }
    }

    public static Flux<PartitionedTable> repartition(
            OperatorContext context, Flux<PartitionedTable> input, RepartitionNode node) {
        return new Shuffle(node.keys(), node.count(), 0)
                .apply(context, input)
                .flatMapMany(Flux::fromIterable)
                .concatMap(bucket -> Batching.replay(context, bucket));
    }

    /** The partition of the first table, if later ones may well be partitioned alike. */
    static Optional<HashPartition> firstPartition(SpillableBuffer<PartitionedTable> buffer, int level) {
        return Optional.ofNullable(level == 0 ? buffer.first() : null).map(PartitionedTable::partition);
    }

    public Mono<List<List<PartitionedTable>>> apply(OperatorContext context, Flux<PartitionedTable> input) {
        Flux<PartitionedTable> batches =
                Batching.coalesce(context, input, context.query().batchBytes());
        return Routed.collect(context.unordered(batches, table -> List.of(route(context, table))), count);
    }

    private Task<Routed> route(OperatorContext context, PartitionedTable table) {
        HashPartition known = table.partition();
        if (level == 0 && known != null && known.count() == count && known.isBy(keys)) {
            context.stats().chose("kept the input's partitions");
            return OperatorContext.passing(new Routed(known.index(), table));
        }
        context.stats().chose(level == 0 ? "shuffled" : "split partitions again");
        return context.mapping(table, MemoryEstimate.REORDERING, (step, rows, partition) -> {
            Columns.Bucketed buckets = rows.byHash(keys, count, level);
            return Routed.all(step.split(
                    buckets.rows(),
                    buckets.bounds(),
                    index -> level == 0 ? HashPartition.of(keys, count, index) : partition));
        });
    }
}
