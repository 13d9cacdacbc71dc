package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.ops.Expr.col;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.SortKey;
import dev.reactorgpu.ops.internal.analyzer.VectorAnalyzer;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Semantic de-duplication, by NeMo Curator's rule. Rows are assigned to their nearest centroids, and ranked within each
 * cluster. A row's score is its greatest cosine with any earlier row of its cluster, dropped ones included, and at least 0.
 * Immutable.
 */
public final class Deduplication {
    private static final String ID = "id";
    private static final String MAX_ID = "max_id";
    private static final String SCORE = "cosine_sim_score";

    private final String vectorColumn;
    private final String idColumn;
    private final Centroids centroids;
    private final Keep keep;
    private final List<SortKey> keys;

    /** Which of several similar rows ranks first, and so survives. */
    public enum Keep {
        /** The one at the greatest cosine distance from the centroid, and then the one with the greatest id. */
        HARD,
        /** The one at the least distance, and then the one with the least id. */
        EASY
    }

    private Deduplication(String vectorColumn, String idColumn, Centroids centroids, Keep keep, List<SortKey> keys) {
        this.vectorColumn = requireNonNull(vectorColumn);
        this.idColumn = requireNonNull(idColumn);
        this.centroids = requireNonNull(centroids);
        this.keep = requireNonNull(keep);
        this.keys = keys;
    }

    /** Keeps {@link Keep#HARD} rows. An id that is null or repeated is an error. */
    public static Deduplication of(String vectorColumn, String idColumn, Centroids centroids) {
        return new Deduplication(vectorColumn, idColumn, centroids, Keep.HARD, List.of());
    }

    /** Replaces any earlier {@link #rankBy}. */
    public Deduplication keep(Keep rule) {
        return new Deduplication(vectorColumn, idColumn, centroids, rule, List.of());
    }

    /** Ranks by these keys instead, and then by ascending id. */
    public Deduplication rankBy(SortKey... order) {
        if (order.length == 0) {
            throw new IllegalArgumentException("There must be at least one key to rank by.");
        }
        return new Deduplication(vectorColumn, idColumn, centroids, Keep.EASY, List.of(order));
    }

    /**
     * Gives {@code id}, {@code max_id} and the float32 {@code cosine_sim_score} of each row, in any order. {@code max_id} is
     * the earliest row that has that cosine, or the row itself if the score is 0. A row without a direction has a null score.
     */
    public Frame scores(Frame rows) {
        Frame scores = OpsInternals.named(
                OpsInternals.then(
                        rows,
                        keys,
                        (input, order) -> VectorAnalyzer.earlierMatches(
                                input,
                                vectorColumn,
                                idColumn,
                                centroids.assignment,
                                new VectorAnalyzer.Ranking(order, keep == Keep.HARD),
                                List.of(ID, MAX_ID, SCORE))),
                "Deduplication.scores");
        return requireDistinctIds(scores).union(scores);
    }

    /** A frame like the scores, which has no rows or fails. */
    private Frame requireDistinctIds(Frame scores) {
        Frame bad = scores.groupBy(ID)
                .aggregate(Aggregate.count().as("rows"))
                .filter(col("rows").gt(1).or(col(ID).isNull()))
                .limit(1)
                .select(
                        col(ID),
                        col(ID).as(MAX_ID),
                        Expr.lit(null).cast(ValueType.FLOAT32.arrow()).as(SCORE));
        String name = idColumn;
        TableOperator refuse = tables -> tables.as(GpuFlux.rows())
                .handle((row, sink) -> sink.error(new GpuException("Column \"" + name + "\" has "
                        + (row.get(ID) == null ? "a null id" : "the id " + shown(row.get(ID)) + " more than once")
                        + ", but each row needs an id of its own.")));
        return OpsInternals.then(bad, List.of(), (input, order) -> VectorAnalyzer.inspect(input, refuse));
    }

    private static @Nullable Object shown(@Nullable Object id) {
        return id instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : id;
    }

    /** The rows whose score is below {@code 1 - eps} or null, with all their columns unchanged. {@code eps} is from 0 to 1. */
    public Frame survivors(Frame rows, double eps) {
        return survivors(rows, scores(rows), eps);
    }

    /** The same with scores that were saved, so that another {@code eps} costs only a join. */
    public Frame survivors(Frame rows, Frame scores, double eps) {
        if (!(eps >= 0 && eps <= 1)) {
            throw new IllegalArgumentException("eps must be from 0 to 1, but is " + eps + ".");
        }
        String step = "Deduplication.survivors";
        Frame duplicates = OpsInternals.named(scores.filter(col(SCORE).ge(1 - eps)), step);
        Frame ids = OpsInternals.named(duplicates.select(col(ID).as(idColumn)), step);
        return OpsInternals.named(rows.join(ids, JoinType.ANTI, JoinOn.on(idColumn)), step);
    }
}
