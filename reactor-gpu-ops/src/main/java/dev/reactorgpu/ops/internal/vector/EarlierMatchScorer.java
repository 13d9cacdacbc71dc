package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Computes the results of an {@link EarlierMatchNode} within one step. */
final class EarlierMatchScorer {
    static final int NO_CLUSTER = -1;

    private static final Symbol MATCH_ROW = Symbol.scratch("match", ValueType.INT32);
    private static final Symbol OWN_ROW = Symbol.scratch("own", ValueType.INT32);
    private static final Term ZERO = new Term.Literal(0.0, ValueType.FLOAT32);

    private final EarlierMatchNode node;
    private final TermBuilder t = new TermBuilder("the most similar earlier vector");

    EarlierMatchScorer(EarlierMatchNode node) {
        this.node = node;
    }

    /** Each row's cluster. It waits for the stream. */
    int[] clusters(Columns rows) {
        try (HostTable host = rows.select(List.of(node.cluster())).download()) {
            HostColumn column = host.column(0);
            return IntStream.range(0, host.rows())
                    .map(row -> column.isNull(row) ? NO_CLUSTER : (int) column.getLong(row))
                    .toArray();
        }
    }

    /** Where each row's cluster begins. A row without one is alone. */
    static int[] starts(int[] clusters) {
        int[] starts = new int[clusters.length];
        for (int row = 1; row < starts.length; row++) {
            starts[row] = clusters[row] != NO_CLUSTER && clusters[row] == clusters[row - 1] ? starts[row - 1] : row;
        }
        return starts;
    }

    /** The results of sorted rows among themselves. */
    Columns within(Columns rows, int[] starts) {
        KernelContext step = rows.step();
        Columns ids = rows.select(List.of(node.id()));
        Columns chosen = step.own(step.kernels().vectors().nearestEarlier(matrix(rows), starts), Matrices.MATCHES)
                .beside(rows.select(List.of(node.cluster())));
        Term none = t.choose(t.isNull(node.cluster()), Term.Literal.nullOf(ValueType.FLOAT32), ZERO);
        return results(ids, ids, choose(chosen, t.less(ZERO, cosine()), Columns.ROW_NUMBER, none));
    }

    /** Improves the rows' known results with other rows of their cluster, which come before all that they have met. */
    Columns against(Columns rows, Columns known, Columns earlier) {
        KernelContext step = rows.step();
        Columns matches = step.own(step.kernels().vectors().nearest(matrix(rows), matrix(earlier)), Matrices.MATCHES);
        Columns chosen = choose(
                matches.beside(known.select(List.of(node.cosine()))),
                t.and(t.less(ZERO, cosine()), t.lessOrEqual(node.cosine(), cosine())),
                t.add(Columns.ROW_NUMBER, Term.Literal.of(known.rows())),
                node.cosine());
        Columns candidates =
                step.concatenate(List.of(known.select(List.of(node.match())), earlier.select(List.of(node.id()))));
        return results(known.select(List.of(node.id())), candidates, chosen);
    }

    private Matrix matrix(Columns rows) {
        return new Matrix(rows.select(List.of(node.vectors())).batch(), node.width());
    }

    private Term cosine() {
        return t.cast(t.add(Matrices.SCORE, Term.Literal.of(1.0)), ValueType.FLOAT32);
    }

    /** The row number and the cosine of the new match where that is better, and else the row's own number and the old cosine. */
    private Columns choose(Columns matches, Term isBetter, Term matchRow, Term oldCosine) {
        Map<Symbol, Term> terms = new LinkedHashMap<>();
        terms.put(MATCH_ROW, t.cast(t.choose(isBetter, matchRow, OWN_ROW), ValueType.INT32));
        terms.put(node.cosine(), t.cast(t.choose(isBetter, cosine(), oldCosine), ValueType.FLOAT32));
        return matches.beside(matches.step().rowNumbers(matches.rows()).as(RowType.of(OWN_ROW)))
                .compute(terms);
    }

    private Columns results(Columns ids, Columns candidates, Columns chosen) {
        return ids.beside(candidates.gather(chosen.select(List.of(MATCH_ROW))).as(RowType.of(node.match())))
                .beside(chosen.select(List.of(node.cosine())))
                .as(RowType.of(node.id(), node.match(), node.cosine()));
    }
}
