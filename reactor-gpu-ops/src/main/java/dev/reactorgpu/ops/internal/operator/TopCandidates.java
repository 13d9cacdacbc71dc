package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.Threshold;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;

/** Drops the rows of each table that cannot be among a top's. It can tell scans how good a row must be by now. */
final class TopCandidates {
    private static final int LEAST_SAMPLE = 4096;

    /** A sample has so many rows for each of the top's, and is taken of tables that have so many for each of its own. */
    private static final int THINNING = 16;

    private final OperatorContext context;
    private final SortNode node;
    private final Symbol key;
    private final SortOrder order;

    /** The best rows of a table, with their first keys. */
    private record Best(PartitionedTable table, List<Term.Literal> keys) implements Resource {
        @Override
        public void close() {
            table.close();
        }
    }

    TopCandidates(OperatorContext context, SortNode node) {
        this.context = context;
        this.node = node;
        key = node.order().keys().get(0);
        order = node.order().orders().get(0);
    }

    Flux<PartitionedTable> of(Flux<PartitionedTable> input) {
        return context.unordered(
                input,
                table -> List.of(
                        table.rows() <= node.limit()
                                ? OperatorContext.passing(table)
                                : context.mapping(
                                        table,
                                        MemoryEstimate.REORDERING,
                                        (step, rows, partition) -> step.emit(best(rows), null))));
    }

    /** The same, with a threshold for the listener after each table. A step may run twice, so keys count only once they are emitted. */
    Flux<PartitionedTable> of(Flux<PartitionedTable> input, Consumer<Threshold> listener) {
        context.stats().chose("passed its threshold to a scan");
        PriorityQueue<Term.Literal> worstFirst = new PriorityQueue<>(keyOrder().reversed());
        return context.<Best>unordered(
                        input,
                        table -> List.of(context.mapping(table, MemoryEstimate.REORDERING, (step, rows, partition) -> {
                            Columns best = best(rows);
                            List<Term.Literal> keys =
                                    Lists.filter(best.select(List.of(key)).literals(), TopCandidates::isUsable);
                            return List.of(new Best(step.keep(best, null), keys));
                        })))
                .map(best -> {
                    worstFirst.addAll(best.keys);
                    while (worstFirst.size() > node.limit()) {
                        worstFirst.remove();
                    }
                    if (worstFirst.size() == node.limit()) {
                        listener.accept(new Threshold(
                                worstFirst.element(), order, node.order().keys().size() > 1));
                    }
                    return best.table;
                });
    }

    private Comparator<Term.Literal> keyOrder() {
        return (left, right) -> {
            Object a = left.value();
            Object b = right.value();
            if (a == null || b == null) {
                return Boolean.compare(a == null, b == null) * (order.nullsFirst() ? -1 : 1);
            }
            return order.descending() ? Values.compare(b, a) : Values.compare(a, b);
        };
    }

    /** Passing over a key only makes the threshold weaker. */
    private static boolean isUsable(Term.Literal key) {
        return Values.suitsAsBound(key.value());
    }

    private Columns best(Columns all) {
        if (all.rows() <= node.limit()) {
            return all;
        }
        Columns rows = thinned(all);
        return rows.gather(
                rows.sortOrder(node.order().keys(), node.order().orders()).slice(0, (int) node.limit()));
    }

    /** Comparing every row with the threshold of a sample costs far less than sorting them. */
    private Columns thinned(Columns rows) {
        long sampled = Math.max(LEAST_SAMPLE, THINNING * node.limit());
        if (node.limit() == 0 || rows.rows() < THINNING * sampled || !Threshold.suits(key.type())) {
            return rows;
        }
        Columns sample = rows.select(List.of(key)).take(RowRanges.evenly(rows.rows(), (int) sampled));
        Columns last = sample.sortOrder(List.of(key), List.of(order)).slice((int) node.limit() - 1, (int) node.limit());
        Term.Literal value = sample.gather(last).literals().get(0);
        return new Threshold(value, order, true)
                .on(key)
                .filter(unused -> isUsable(value))
                .map(condition -> rows.filter(rows.compute(Columns.MASK, condition)))
                .orElse(rows);
    }
}
