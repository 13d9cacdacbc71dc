package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.Map;
import reactor.core.publisher.Flux;

/** The steps of k-means, each on the tables of one task of a cluster. They take over the tables. */
public final class KMeansTasks {
    private static final String NAME = "k-means";
    private static final Symbol WIDTH = Symbol.scratch("width", ValueType.INT32);

    /** A {@link Matrix}. */
    public static final RowType VECTORS = RowType.of(Matrices.VECTORS);

    /** The same, and then the width of its vectors. */
    public static final RowType MEASURED_VECTORS = RowType.of(Matrices.VECTORS, WIDTH);

    public static final RowType SUMS = KMeansSteps.SUMS;

    private KMeansTasks() {}

    /** Gives {@link #MEASURED_VECTORS} for this share of the rows. */
    public static Flux<GpuTable> unitVectors(Flux<GpuTable> tables, String column, double share, long seed) {
        return QueryExecution.transform(
                tables, NAME + "(" + column + ")", MEASURED_VECTORS, (context, rows, columns) -> {
                    KMeansSteps steps = new KMeansSteps(context, 0);
                    return context.map(
                            steps.unitVectors(RowSample.share(context, rows, share, seed), columns, column),
                            MemoryEstimate.NONE.plusPerRow(Integer.BYTES),
                            (step, vectors, partition) -> step.emit(
                                    vectors.with(
                                            Map.of(WIDTH, new Term.Literal((long) steps.width(), ValueType.INT32))),
                                    null));
                });
    }

    /** Keeps this share of some {@link #VECTORS}. */
    public static Flux<GpuTable> sample(Flux<GpuTable> tables, double share, long seed) {
        return QueryExecution.transform(
                tables,
                NAME,
                VECTORS,
                (context, rows, columns) -> RowSample.share(
                        context, rows.map(table -> new PartitionedTable(table.handle(), VECTORS, null)), share, seed));
    }

    /** Chooses the first centroids among some {@link #VECTORS}, and gives them as such. */
    public static Flux<GpuTable> start(Flux<GpuTable> tables, int width, int clusters, long seed) {
        return QueryExecution.transform(
                tables,
                NAME,
                VECTORS,
                (context, rows, columns) -> new KMeansSteps(context, width)
                        .start(rows, clusters, seed, ~seed)
                        .map(centroids -> Matrices.adopt(context, centroids))
                        .flux());
    }

    /** Gives one table of {@link #SUMS}. */
    public static Flux<GpuTable> sums(Flux<GpuTable> tables, HostMatrix centroids) {
        return QueryExecution.transform(
                tables,
                NAME,
                SUMS,
                (context, rows, columns) -> new KMeansSteps(context, centroids.width())
                        .sums(rows, centroids)
                        .flux());
    }
}
