package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import java.util.List;

/**
 * A join as its operators see it, with one side to build a hash table of and one to look up in it.
 *
 * @param ordered whether the probe side must stream past the other one, and keep its order
 */
record JoinSpec(
        Side build, Side probe, boolean pairs, boolean nullsMatch, boolean ordered, Term condition, RowType output) {
    record Side(String name, RowType columns, List<Symbol> keys, JoinKind.Keep keep) {
        Side keeping(JoinKind.Keep other) {
            return new Side(name, columns, keys, other);
        }
    }

    JoinSpec swapped() {
        return new JoinSpec(probe, build, pairs, nullsMatch, ordered, condition, output);
    }

    JoinSpec inOrder() {
        return new JoinSpec(build, probe, pairs, nullsMatch, true, condition, output);
    }

    /** Leaves out the rows that the probe side contributes on its own, and perhaps the pairs too. */
    JoinSpec withoutProbeRows(boolean withPairs) {
        return new JoinSpec(
                build, probe.keeping(JoinKind.Keep.NONE), withPairs, nullsMatch, ordered, condition, output);
    }

    /** Whether rows with equal keys may still not match. */
    boolean hasCondition() {
        return !condition.equals(Term.Literal.TRUE);
    }
}
