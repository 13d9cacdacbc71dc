package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AsOfNode;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Passes once over the sorted rows of both sides. It carries only the last right row along, so a key can have any number of rows. */
public final class AsOfOperator {
    private static final TermBuilder T = new TermBuilder("an as-of join");
    private static final MemoryEstimate MEMORY = MemoryEstimate.timesInput(3).plusPerRow(32);
    private static final Symbol RIGHT_ROWS = Symbol.scratch("rightRows", ValueType.INT64);

    /** The candidates for a table's matches are a row of nulls, the carried row, and then its own right rows. */
    private static final Term NO_MATCH = new Literal(0L, ValueType.INT32);

    private static final Term CANDIDATE = T.cast(T.add(RIGHT_ROWS, Literal.of(1)), ValueType.INT32);

    private AsOfOperator() {}

    public static Flux<PartitionedTable> apply(OperatorContext context, Flux<PartitionedTable> input, AsOfNode node) {
        return new CarryingStage(context, MEMORY)
                .apply(Batching.toFit(context, input, MEMORY), (carry, rows) -> advance(node, carry, rows), null);
    }

    private static CarryingStage.Advanced advance(AsOfNode node, @Nullable Columns carry, Columns rows) {
        KernelContext step = rows.step();
        Columns right = rows.project(node.match().columns(), node.match().assignments())
                .filter(rows.select(List.of(node.isRight())));
        Columns nulls = step.nulls(right.type(), 1);
        Columns candidates = step.concatenate(List.of(nulls, carry == null ? nulls : carry, right));

        Set<Symbol> tested = node.condition().symbols();
        Columns left = rows.among(column -> node.columns().contains(column) || tested.contains(column))
                .beside(candidateOfEach(rows, node.isRight()))
                .filter(rows.compute(Columns.MASK, T.not(node.isRight())));
        return new CarryingStage.Advanced(
                left.rows() == 0 ? step.nulls(node.columns(), 0) : joined(node, left, candidates),
                candidates.slice(candidates.rows() - 1, candidates.rows()));
    }

    private static Columns candidateOfEach(Columns rows, Symbol isRight) {
        KernelContext step = rows.step();
        Columns ones = rows.compute(RIGHT_ROWS, T.cast(isRight, ValueType.INT64));
        Columns oneGroup = rows.compute(Columns.ONE_GROUP, Literal.TRUE);
        return step.own(
                        step.kernels().runningReduce(oneGroup.batch(), ones.typed(), Reducer.SUM),
                        RowType.of(RIGHT_ROWS))
                .compute(Columns.ROW_NUMBER, CANDIDATE);
    }

    private static Columns joined(AsOfNode node, Columns left, Columns candidates) {
        Columns pairs = left.beside(candidates
                .among(node.condition().symbols()::contains)
                .gather(left.select(List.of(Columns.ROW_NUMBER))));
        Columns matches = pairs.compute(Columns.ROW_NUMBER, T.choose(node.condition(), Columns.ROW_NUMBER, NO_MATCH));
        Columns all = left.beside(candidates.among(node.columns()::contains).gather(matches))
                .conform(node.columns());
        return node.outer() ? all : all.filter(matches.compute(Columns.MASK, T.less(NO_MATCH, Columns.ROW_NUMBER)));
    }
}
