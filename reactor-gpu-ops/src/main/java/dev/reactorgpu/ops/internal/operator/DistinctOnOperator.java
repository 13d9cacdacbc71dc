package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.plan.DistinctOnNode;
import java.util.List;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/** Runs as an aggregate whose state is a whole row, since the first of each table's first rows is the first of all. */
public final class DistinctOnOperator {
    private DistinctOnOperator() {}

    public static Flux<PartitionedTable> apply(
            OperatorContext context, Flux<PartitionedTable> input, DistinctOnNode node, RowType output) {
        UnaryOperator<Columns> reduce = rows -> rows.gather(firstRows(rows, node));
        return AggregateOperator.apply(context, input, node.keys(), reduce, output);
    }

    private static Columns firstRows(Columns rows, DistinctOnNode node) {
        Columns keys = rows.select(node.keys());
        if (node.order().keys().isEmpty()) {
            return firstOfEach(keys);
        }
        Columns sorted = rows.sortOrder(node.order().keys(), node.order().orders());
        return sorted.gather(firstOfEach(keys.gather(sorted)));
    }

    /** The number of the first row that has each key. */
    private static Columns firstOfEach(Columns keys) {
        KernelContext step = keys.step();
        return step.own(
                        step.kernels()
                                .aggregate(
                                        keys.batch(),
                                        step.rowNumbers(keys.rows()).typed(),
                                        List.of(Reducer.MIN)),
                        keys.type().concat(Columns.ROW_NUMBERS))
                .select(List.of(Columns.ROW_NUMBER));
    }
}
