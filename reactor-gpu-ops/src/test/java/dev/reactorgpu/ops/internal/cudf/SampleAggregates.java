package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.ops.SampleCalls;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.AggregateState;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;

/** The terms that an aggregate function needs generated kernels for. */
final class SampleAggregates {
    private SampleAggregates() {}

    /** The updates, merges and finishes, with a column in the place of each reduction, and the reductions' arguments. */
    static List<Term> rowTerms(AggregateFunction function) {
        SymbolAllocator symbols = new SymbolAllocator();
        SampleCalls.COLUMNS.symbols().forEach(column -> symbols.hidden(column.type()));
        Deque<Term> pending = new ArrayDeque<>();
        AggregateState state = new AggregateState() {
            @Override
            public Symbol column(Term update, UnaryOperator<Term> merge) {
                Symbol column = symbols.hidden(update.type());
                pending.addAll(List.of(update, merge.apply(column)));
                return column;
            }

            @Override
            public BigDecimal magnitude(Term decimal) {
                return decimal.type().largest();
            }
        };
        TermBuilder t = new TermBuilder(function.signature().name());
        List<List<Term>> calls = SampleCalls.arguments(function.signature());
        for (int i = 0; i < calls.size(); i += 1 + calls.size() / 16) {
            pending.add(
                    function.definition().declare(t, state, function.signature().coerce(t, calls.get(i))));
        }
        List<Term> terms = new ArrayList<>();
        while (!pending.isEmpty()) {
            terms.add(pending.remove().rewrite(term -> {
                if (term instanceof Term.Reduce reduce) {
                    pending.add(reduce.argument());
                    return symbols.hidden(term.type());
                }
                return null;
            }));
        }
        return terms;
    }
}
