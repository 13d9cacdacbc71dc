package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.ops.Expr.col;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.Window;
import dev.reactorgpu.ops.WindowFunction;
import dev.reactorgpu.ops.internal.analyzer.VectorAnalyzer;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.List;

/** An exact search for each query's best matches, in one pass over any number of vectors. Immutable. */
public final class VectorSearch {
    private static final String QUERY = "query";
    private static final String RANK = "rank";
    private static final String SCORE = "score";
    private static final String PLACE = "place";
    private static final String ID = "id";

    private final String vectorColumn;
    private final String idColumn;
    private final Queries queries;
    private final int k;
    private final Metric metric;

    /** What the score is. */
    public enum Metric {
        /** The greatest is the best. A vector of zeros matches nothing. */
        COSINE,
        /** The greatest is the best. */
        DOT,
        /** The Euclidean distance. The least is the best. */
        L2
    }

    private VectorSearch(String vectorColumn, String idColumn, Queries queries, int k, Metric metric) {
        this.vectorColumn = requireNonNull(vectorColumn);
        this.idColumn = requireNonNull(idColumn);
        this.queries = requireNonNull(queries);
        this.k = k;
        this.metric = requireNonNull(metric);
    }

    /** Searches by cosine, for from 1 to 1,000 matches of each query. */
    public static VectorSearch of(String vectorColumn, String idColumn, Queries queries, int k) {
        if (k < 1 || k > VectorKernels.MOST_MATCHES) {
            throw new IllegalArgumentException("A search gives from 1 to " + VectorKernels.MOST_MATCHES
                    + " matches for each query, not " + k + ".");
        } else if (List.of(QUERY, RANK, SCORE).contains(idColumn)) {
            throw new IllegalArgumentException("The id column cannot be \"" + idColumn
                    + "\", because a search adds a column of that name. Rename it.");
        }
        return new VectorSearch(vectorColumn, idColumn, queries, k, Metric.COSINE);
    }

    public VectorSearch metric(Metric score) {
        return new VectorSearch(vectorColumn, idColumn, queries, k, score);
    }

    /**
     * Gives {@code query}, {@code rank} from 1, the id column and the float32 {@code score}, sorted by the first two. In one
     * process, the earlier row wins a tie. Ids are only passed on, and so may repeat.
     *
     * <p>A vector that is null or empty, or has a NaN or an infinity, matches nothing. A null element, or a width other than
     * the queries', is an error.
     */
    public Frame nearest(Frame rows) {
        boolean unit = metric == Metric.COSINE;
        Frame found = OpsInternals.named(
                OpsInternals.then(
                        rows,
                        List.of(),
                        (input, keys) -> VectorAnalyzer.search(
                                input,
                                vectorColumn,
                                idColumn,
                                unit ? queries.withUnitLength() : queries.asGiven(),
                                k,
                                unit,
                                metric == Metric.DOT,
                                List.of(QUERY, PLACE, ID, SCORE))),
                "VectorSearch.nearest");
        Expr score = switch (metric) {
            case COSINE -> Expr.when(col(SCORE).lt(-2), -1, col(SCORE).plus(1));
            case DOT -> col(SCORE);
            case L2 -> col(SCORE).times(2).abs().sqrt();
        };
        // On a cluster, each task has found matches of its own.
        return found.window(
                        Window.partitionBy(QUERY)
                                .orderBy(col(SCORE).desc(), col(PLACE).asc()),
                        WindowFunction.rowNumber().as(RANK))
                .filter(col(RANK).le(k))
                .select(
                        col(QUERY),
                        col(RANK),
                        col(ID).as(idColumn),
                        score.cast(ValueType.FLOAT32.arrow()).as(SCORE))
                .sort(col(QUERY).asc(), col(RANK).asc());
    }
}
