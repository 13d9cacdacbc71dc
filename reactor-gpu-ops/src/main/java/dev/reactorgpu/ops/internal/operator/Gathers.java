package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.List;

/** Picks rows at computed positions, inside a running step. */
final class Gathers {
    private static final TermBuilder T = new TermBuilder("a row's position");

    private Gathers() {}

    /** So many rows, at a term of {@link Columns#ROW_NUMBER}. */
    static Columns at(Columns rows, int count, Term position) {
        return rows.gather(
                rows.step().rowNumbers(count).compute(Columns.ROW_NUMBER, T.cast(position, ValueType.INT32)));
    }

    static Columns everySecond(Columns rows, int first, int count) {
        return at(rows, count, T.add(T.multiply(Columns.ROW_NUMBER, Literal.of(2)), Literal.of(first)));
    }

    /** For each row of {@code from}, the row at its position if the condition holds for it, and otherwise nulls. */
    static Columns orNull(Columns rows, Columns from, Term condition, Term position) {
        KernelContext step = rows.step();
        return step.freeingTemporaries(() -> step.concatenate(List.of(rows, step.nulls(rows.type(), 1)))
                .gather(from.compute(
                        Columns.ROW_NUMBER,
                        T.cast(T.choose(condition, position, Literal.of(rows.rows())), ValueType.INT32))));
    }
}
