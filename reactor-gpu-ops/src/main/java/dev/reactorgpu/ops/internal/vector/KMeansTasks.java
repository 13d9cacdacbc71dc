package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.Map;
import reactor.core.publisher.Flux;

/** The steps of k-means, each on the one column of the tables that a task of a cluster has. They take over the tables. */
public final class KMeansTasks {

    private static final Symbol WIDTH = Symbol.scratch("width", ValueType.INT32);

    /** A {@link Matrix}. */
    public static final RowType VECTORS = RowType.of(Matrices.VECTORS);

    /** The same, and then the width of its vectors. */
    public static final RowType MEASURED_VECTORS = RowType.of(Matrices.VECTORS, WIDTH);

    public static final RowType SUMS = KMeansSteps.SUMS;

    private KMeansTasks() {}

    /** Gives {@link #MEASURED_VECTORS} for this share of the rows. */
    public static Flux<PartitionedTable> unitVectors(
            OperatorContext context, Flux<PartitionedTable> rows, RowType columns, double share, long seed) {
        KMeansSteps steps = new KMeansSteps(context, 0);
        return context.map(
                steps.unitVectors(
                        RowSample.share(context, rows, share, seed),
                        columns,
                        columns.symbols().get(0).label()),
                MemoryEstimate.NONE.plusPerRow(Integer.BYTES),
                (step, vectors, partition) -> step.emit(
                        vectors.with(Map.of(WIDTH, new Term.Literal((long) steps.width(), ValueType.INT32))), null));
    }

    /** Keeps this share of some {@link #VECTORS}. */
    public static Flux<PartitionedTable> sample(
            OperatorContext context, Flux<PartitionedTable> rows, double share, long seed) {
        return RowSample.share(
                context, rows.map(table -> new PartitionedTable(table.handle(), VECTORS, null)), share, seed);
    }

    /** Chooses the first centroids among some {@link #VECTORS}, and gives them as such. */
    public static Flux<PartitionedTable> start(
            OperatorContext context, Flux<PartitionedTable> rows, int width, int clusters, long seed) {
        return new KMeansSteps(context, width)
                .start(rows, clusters, seed, ~seed)
                .map(centroids -> Matrices.adopt(context, centroids))
                .flux();
    }

    /** Gives one table of {@link #SUMS}. */
    public static Flux<PartitionedTable> sums(
            OperatorContext context, Flux<PartitionedTable> rows, HostMatrix centroids) {
        return new KMeansSteps(context, centroids.width()).sums(rows, centroids).flux();
    }
}
