package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.Map;

/** Turns the updates and merges of an aggregate's state, which reduce whole groups, into terms over one row or two. */
final class StateTerms {
    private static final TermBuilder T = new TermBuilder("a window's aggregate");

    private StateTerms() {}

    /** The state of a row alone. */
    static Term ofOneRow(Term update) {
        return update.rewrite(
                term -> term instanceof Term.Reduce reduce ? ofOneValue(reduce, ofOneRow(reduce.argument())) : null);
    }

    static Term ofOneValue(Term.Reduce reduce, Term value) {
        return reduce.reducer() == Reducer.COUNT
                ? T.choose(T.isNull(value), Literal.of(0), Literal.of(1))
                : T.cast(value, reduce.type());
    }

    /** The merge of two states in one row, of which one is in the state's own columns and one in {@code others}. */
    static Term ofPair(Term merge, Map<Symbol, Symbol> others) {
        return merge.rewrite(term -> term instanceof Term.Reduce reduce ? reducePair(reduce, others) : null);
    }

    private static Term reducePair(Term.Reduce reduce, Map<Symbol, Symbol> others) {
        Term a = ofOneValue(
                reduce,
                reduce.argument()
                        .rewrite(term -> term instanceof Term.Reduce inner
                                ? reducePair(inner, others)
                                : term instanceof Symbol column ? requireNonNull(others.get(column)) : null));
        Term b = ofOneValue(reduce, ofPair(reduce.argument(), others));
        return switch (reduce.reducer()) {
            case COUNT, SUM -> T.coalesce(T.add(a, b), a, b);
            case MIN -> T.choose(T.less(b, a), b, T.coalesce(a, b));
            case MAX -> T.choose(T.less(a, b), b, T.coalesce(a, b));
        };
    }
}
