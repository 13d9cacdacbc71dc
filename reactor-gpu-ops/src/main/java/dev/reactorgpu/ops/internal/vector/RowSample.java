package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongToDoubleFunction;
import java.util.stream.DoubleStream;
import reactor.core.publisher.Flux;

/**
 * Draws rows of a stream of unknown length, in one pass: those whose positions have the least hashes. So the sample does not
 * depend on where tables end. For one subscription.
 */
final class RowSample {
    private final OperatorContext context;
    private final long size;
    private final long seed;
    private long seen;

    private RowSample(OperatorContext context, long size, long seed) {
        this.context = context;
        this.size = size;
        this.seed = seed;
    }

    /** Rows that may be in the sample, with their hashes. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Candidates(PartitionedTable rows, double[] hashes) implements Resource {
        @Override
        public void close() {
            rows.close();
        }
    }

    /** So many of the rows, or all if there are no more, in their order. */
    static Flux<PartitionedTable> of(OperatorContext context, Flux<PartitionedTable> input, long size, long seed) {
        RowSample sample = new RowSample(context, size, seed);
        return context.inOrder(input, table -> sample.candidates(table, sample::ceiling))
                .collectList()
                .flatMapMany(sample::choose);
    }

    /** Each row with this probability, in their order. */
    static Flux<PartitionedTable> share(
            OperatorContext context, Flux<PartitionedTable> input, double share, long seed) {
        RowSample sample = new RowSample(context, 0, seed);
        return share >= 1
                ? input
                : context.inOrder(input, table -> sample.candidates(table, rows -> share))
                        .map(Candidates::rows);
    }

    /** A number from 0 to 1. */
    private double hash(long position) {
        return new SplittableRandom(seed + position).nextDouble();
    }

    /** Among so many rows, eight standard deviations more than the sample's size are expected below this hash. */
    private double ceiling(long rows) {
        return (size + 8 * Math.sqrt((double) size) + 32) / rows;
    }

    private List<Task<Candidates>> candidates(PartitionedTable table, LongToDoubleFunction ceilingAmong) {
        long first = seen;
        seen += table.rows();
        double ceiling = ceilingAmong.applyAsDouble(seen);
        return List.of(context.task(List.of(table), (long) (Math.min(1, ceiling) * table.bytes()), step -> {
            RowRanges rows = new RowRanges();
            DoubleStream.Builder hashes = DoubleStream.builder();
            for (int row = 0; row < table.rows(); row++) {
                double hash = hash(first + row);
                if (hash < ceiling) {
                    rows.add(row, row + 1);
                    hashes.add(hash);
                }
            }
            return rows.rows() == 0
                    ? Result.nothing()
                    : Result.of(new Candidates(
                            step.keep(take(step.open(table), rows), null),
                            hashes.build().toArray()));
        }));
    }

    private static Columns take(Columns all, RowRanges rows) {
        return rows.rows() == all.rows() ? all : all.take(rows);
    }

    private Flux<PartitionedTable> choose(List<Candidates> all) {
        double ceiling = ceiling(seen);
        double greatest = seen <= size
                ? 1
                : all.stream()
                        .flatMapToDouble(candidates -> DoubleStream.of(candidates.hashes))
                        .filter(hash -> hash < ceiling)
                        .sorted()
                        .skip(size - 1)
                        .findFirst()
                        .orElse(ceiling);
        return context.inOrder(
                Flux.fromIterable(all),
                candidates -> List.of(context.task(List.of(candidates.rows), candidates.rows.bytes(), step -> {
                    RowRanges rows = new RowRanges();
                    for (int row = 0; row < candidates.hashes.length; row++) {
                        rows.add(row, candidates.hashes[row] <= greatest ? row + 1 : row);
                    }
                    return new Result<>(step.emit(take(step.open(candidates.rows), rows), null), List.of());
                })));
    }
}
