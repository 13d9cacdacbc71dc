package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * Compares the rows of each sorted table with each other. If its first cluster began in earlier tables, those rows then meet
 * each earlier part in a step of its own, so a cluster may be far larger than the device. For one subscription.
 */
public final class EarlierMatchOperator {
    private static final int NO_CLUSTER = -1;
    private static final Symbol MATCH_ROW = Symbol.scratch("match", ValueType.INT32);
    private static final Symbol OWN_ROW = Symbol.scratch("own", ValueType.INT32);
    private static final Term ZERO = new Term.Literal(0.0, ValueType.FLOAT32);

    private final OperatorContext context;
    private final EarlierMatchNode node;
    private final TermBuilder t = new TermBuilder("the most similar earlier vector");

    /** The vectors and ids of the latest cluster's parts so far. */
    private final List<PartitionedTable> history = new ArrayList<>();

    private int latest = NO_CLUSTER;

    private EarlierMatchOperator(OperatorContext context, EarlierMatchNode node) {
        this.context = context;
        this.node = node;
    }

    /** One cluster's rows in a table, as their vectors and ids. */
    private record Part(int cluster, PartitionedTable rows) {}

    /** The results within one table: those of its first part, and those of the other rows if there are any. */
    private record Scored(Part first, Part last, List<PartitionedTable> results) implements Resource {
        @Override
        public void close() {
            Owned.closeAll(Lists.concat(List.of(first.rows, last.rows), results));
        }
    }

    public static Flux<PartitionedTable> apply(
            OperatorContext context, Flux<PartitionedTable> input, EarlierMatchNode node) {
        EarlierMatchOperator operator = new EarlierMatchOperator(context, node);
        Flux<Scored> scored = context.map(
                Batching.coalesce(context, input, context.query().batchBytes()),
                MemoryEstimate.timesInput(2).plusPerRow(64),
                (step, rows, partition) -> List.of(operator.score(rows)));
        return context.inOrder(scored, operator::withHistory).doOnComplete(operator::forget);
    }

    private Scored score(Columns rows) {
        KernelContext step = rows.step();
        int[] clusters = clusters(rows);
        int count = clusters.length;
        int[] starts = new int[count];
        for (int row = 1; row < count; row++) {
            starts[row] = clusters[row] != NO_CLUSTER && clusters[row] == clusters[row - 1] ? starts[row - 1] : row;
        }
        Columns vectors = rows.select(List.of(node.vectors(), node.id()));
        Columns matches = step.own(step.kernels().vectors().nearestEarlier(matrix(vectors), starts), Matrices.MATCHES);
        Columns ids = rows.select(List.of(node.id()));
        Columns chosen = matches.beside(rows.select(List.of(node.cluster())))
                .beside(step.rowNumbers(count).as(RowType.of(OWN_ROW)))
                .compute(choice(
                        t.less(ZERO, cosine()),
                        Columns.ROW_NUMBER,
                        t.choose(t.isNull(node.cluster()), Term.Literal.nullOf(ValueType.FLOAT32), ZERO)));
        Columns results = results(ids, ids, chosen);

        int firstRows =
                (int) IntStream.of(starts).takeWhile(start -> start == 0).count();
        PartitionedTable first = step.keep(vectors.slice(0, firstRows), null);
        PartitionedTable last = firstRows == count ? null : step.keep(vectors.slice(starts[count - 1], count), null);
        List<PartitionedTable> kept = List.copyOf(
                step.split(results, new int[] {0, firstRows, count}, i -> null).values());
        return new Scored(
                new Part(clusters[0], first),
                new Part(clusters[count - 1], last == null ? context.query().share(first) : last),
                kept);
    }

    private int[] clusters(Columns rows) {
        try (HostTable host = rows.select(List.of(node.cluster())).download()) {
            HostColumn column = host.column(0);
            return IntStream.range(0, host.rows())
                    .map(row -> column.isNull(row) ? NO_CLUSTER : (int) column.getLong(row))
                    .toArray();
        }
    }

    private Matrix matrix(Columns vectors) {
        return new Matrix(vectors.batch(), node.width());
    }

    private Term cosine() {
        return t.cast(t.add(Matrices.SCORE, Term.Literal.of(1.0)), ValueType.FLOAT32);
    }

    /** The row number and the cosine of the new match where that is better, and else the row's own number and the old cosine. */
    private Map<Symbol, Term> choice(Term isBetter, Term matchRow, Term oldCosine) {
        Map<Symbol, Term> terms = new LinkedHashMap<>();
        terms.put(MATCH_ROW, t.cast(t.choose(isBetter, matchRow, OWN_ROW), ValueType.INT32));
        terms.put(node.cosine(), t.cast(t.choose(isBetter, cosine(), oldCosine), ValueType.FLOAT32));
        return terms;
    }

    private Columns results(Columns ids, Columns candidates, Columns chosen) {
        return ids.beside(candidates.gather(chosen.select(List.of(MATCH_ROW))).as(RowType.of(node.match())))
                .beside(chosen.select(List.of(node.cosine())))
                .as(RowType.of(node.id(), node.match(), node.cosine()));
    }

    private List<Task<PartitionedTable>> withHistory(Scored scored) {
        if (scored.first.cluster != latest || latest == NO_CLUSTER) {
            forget();
        }
        List<Task<PartitionedTable>> tasks = new ArrayList<>();
        List<PartitionedTable> earlier =
                history.stream().map(context.query()::share).toList();
        if (earlier.isEmpty()) {
            scored.first.rows.close();
            tasks.add(OperatorContext.passing(scored.results.get(0)));
        } else {
            tasks.add(compare(scored.first.rows, scored.results.get(0), earlier, earlier.size() - 1));
        }
        scored.results.stream().skip(1).map(OperatorContext::passing).forEach(tasks::add);
        if (scored.last.cluster != latest) {
            forget();
        }
        latest = scored.last.cluster;
        history.add(scored.last.rows);
        return tasks;
    }

    private void forget() {
        Owned.closeAll(history);
        history.clear();
    }

    /** Goes back through the earlier parts, so that the earliest row wins a tie. */
    private Task<PartitionedTable> compare(
            PartitionedTable vectors, PartitionedTable known, List<PartitionedTable> earlier, int index) {
        PartitionedTable part = earlier.get(index);
        return context.task(
                List.of(vectors, known, part), Matrices.scratch(vectors, part) + 3 * known.bytes(), step -> {
                    Columns old = step.open(known);
                    Columns others = step.open(part);
                    Columns chosen = step.own(
                                    step.kernels().vectors().nearest(matrix(step.open(vectors)), matrix(others)),
                                    Matrices.MATCHES)
                            .beside(old.select(List.of(node.cosine())))
                            .beside(step.rowNumbers(old.rows()).as(RowType.of(OWN_ROW)));
                    Columns candidates = step.concatenate(
                            List.of(old.select(List.of(node.match())), others.select(List.of(node.id()))));
                    chosen = chosen.compute(choice(
                            t.and(t.less(ZERO, cosine()), t.lessOrEqual(node.cosine(), cosine())),
                            t.add(Columns.ROW_NUMBER, Term.Literal.of(old.rows())),
                            node.cosine()));
                    PartitionedTable better =
                            step.keep(results(old.select(List.of(node.id())), candidates, chosen), null);
                    return index == 0
                            ? Result.of(better)
                            : Result.then(compare(context.query().share(vectors), better, earlier, index - 1));
                });
    }
}
