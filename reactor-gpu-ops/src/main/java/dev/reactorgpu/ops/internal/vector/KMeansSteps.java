package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The work of k-means on the vectors that one context holds. For one subscription. */
final class KMeansSteps {
    static final RowType SUMS = RowType.of(Symbol.scratch("sums", ValueType.INT64));

    private final OperatorContext context;
    private final AtomicInteger width;

    /** The width is 0 if the first vectors are to tell it. */
    KMeansSteps(OperatorContext context, int width) {
        this.context = context;
        this.width = new AtomicInteger(width);
    }

    int width() {
        return width.get();
    }

    /** The column's vectors that have a direction, as matrices of unit vectors. */
    Flux<PartitionedTable> unitVectors(Flux<PartitionedTable> input, RowType columns, String name) {
        int index = Types.indexOf(columns.schema(), name);
        Field field = columns.schema().getFields().get(index);
        VectorColumn.requireVectors(field);
        return context.map(
                input,
                MemoryEstimate.timesInput(2),
                (step, rows, partition) -> unitVectors(rows, columns.symbols().get(index), field));
    }

    private List<PartitionedTable> unitVectors(Columns rows, Symbol lists, Field field) {
        KernelContext step = rows.step();
        if (width.get() == 0) {
            int longest =
                    step.kernels().vectors().longest(rows.select(List.of(lists)).batch());
            if (longest == 0) {
                return List.of();
            }
            width.compareAndSet(0, longest);
        }
        VectorColumn column = new VectorColumn(field, width.get(), "others", true);
        return step.emitBounded(Matrices.usable(rows, lists, column, List.of()), null);
    }

    Flux<PartitionedTable> shared(List<PartitionedTable> tables) {
        return Flux.fromIterable(tables).map(context.query()::share);
    }

    /** What a step has computed on the host. */
    private record Computed<T>(T value) implements Resource {
        @Override
        public void close() {}
    }

    /** Runs one step, which owns the tables. */
    <T> Mono<T> compute(List<PartitionedTable> tables, long estimate, Function<KernelContext, T> body) {
        return context.source(() -> context.task(tables, estimate, step -> Result.of(new Computed<>(body.apply(step)))))
                .single()
                .map(Computed::value);
    }

    /** Chooses the first centroids from a sample of the vectors, which it owns. */
    Mono<HostMatrix> start(Flux<PartitionedTable> vectors, int clusters, long seed, long sampleSeed) {
        long rowBytes = Matrix.rowBytes(width.get());
        long fitting = context.query().memoryLimit(RowType.of(Matrices.VECTORS)) / rowBytes;
        if (fitting < clusters) {
            throw new DeviceMemoryException(
                    clusters + " centroids of " + width + " elements take " + Sizes.format(clusters * rowBytes)
                            + ", but k-means has room for " + Sizes.format(fitting * rowBytes)
                            + ": an eighth of deviceMemory, and under 2 GiB. Ask for fewer clusters, or raise deviceMemory.",
                    null);
        }
        return RowSample.of(context, vectors, Math.min(fitting, Lloyd.startRows(clusters)), sampleSeed)
                .collectList()
                .flatMap(sample -> compute(
                        sample,
                        2 * PartitionedTable.bytes(sample)
                                + 3L * Integer.BYTES * KMeansStart.PAIRS_FOR_ROW * PartitionedTable.rows(sample),
                        step -> KMeansStart.choose(step.open(sample), width.get(), clusters, seed)));
    }

    /** Adds each of the vectors, which it owns, to the {@link #SUMS} of its nearest centroid. The subscriber owns those. */
    Mono<PartitionedTable> sums(Flux<PartitionedTable> vectors, HostMatrix previous) {
        int length = previous.rows() * (Matrix.stride(previous.width()) + 1);
        return context.source(() -> context.task(
                        List.of(),
                        (long) Long.BYTES * length,
                        step -> Result.of(
                                step.keep(step.own(step.kernels().vectors().emptySums(length), SUMS), null))))
                .single()
                .flatMap(sums -> {
                    PartitionedTable centroids = Matrices.adopt(context, previous);
                    return context.unordered(vectors, table -> List.of(addUp(table, centroids, sums)))
                            .doOnComplete(centroids::close)
                            .then(Mono.just(sums));
                });
    }

    private Task<PartitionedTable> addUp(PartitionedTable table, PartitionedTable centroids, PartitionedTable sums) {
        List<PartitionedTable> inputs =
                List.of(table, context.query().share(centroids), context.query().share(sums));
        return context.task(inputs, Matrices.scratch(table, centroids) + 32L * table.rows(), step -> {
            VectorKernels kernels = step.kernels().vectors();
            Matrix rows = new Matrix(step.open(table).batch(), width.get());
            Columns nearest = step.own(
                    kernels.nearest(rows, new Matrix(step.open(inputs.get(1)).batch(), width.get())), Matrices.MATCHES);
            kernels.addToClusters(
                    rows, nearest.batch(), step.open(inputs.get(2)).batch());
            return Result.nothing();
        });
    }
}
