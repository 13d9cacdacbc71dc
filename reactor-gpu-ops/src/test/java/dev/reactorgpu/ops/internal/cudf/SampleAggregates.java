package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.SampleCalls;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.AggregateState;
import dev.reactorgpu.ops.internal.function.SumAggregates;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;

/** The terms that an aggregate function needs generated kernels for. */
final class SampleAggregates implements AggregateState {
    private static final int MOST_CALLS = 16;

    /** The terms of several functions share a kernel, so no two of their columns may have the same id. */
    private static final SymbolAllocator SYMBOLS = new SymbolAllocator();

    static {
        SampleCalls.COLUMNS.symbols().forEach(column -> SYMBOLS.hidden(column.type()));
    }

    private final Deque<Term> pending = new ArrayDeque<>();

    private SampleAggregates() {}

    /** The updates, merges and finishes, with a column in the place of each reduction, and the reductions' arguments. */
    static List<Term> rowTerms(AggregateFunction function) {
        if (function.equals(SumAggregates.GROUPING)) {
            // Grouping sets put a constant in its place.
            return List.of(Literal.of(0));
        }
        TermBuilder t = new TermBuilder(function.signature().name());
        SampleAggregates state = new SampleAggregates();
        int accepted = 0;
        for (List<Term> arguments : SampleCalls.arguments(function.signature())) {
            try {
                state.pending.add(
                        state.declare(t, function.form(), function.signature().coerce(t, arguments)));
                accepted++;
            } catch (GpuException refused) {
                continue;
            }
            if (accepted == MOST_CALLS) {
                break;
            }
        }
        List<Term> terms = new ArrayList<>();
        while (!state.pending.isEmpty()) {
            terms.add(state.pending.remove().rewrite(term -> {
                if (term instanceof Term.Reduce reduce) {
                    state.pending.add(reduce.argument());
                    return SYMBOLS.hidden(term.type());
                }
                return null;
            }));
        }
        return terms;
    }

    private Term declare(TermBuilder t, AggregateFunction.Form form, List<Term> arguments) {
        if (form instanceof AggregateFunction.Definition definition) {
            return definition.declare(t, this, arguments);
        }
        Term value = arguments.get(0);
        if (form instanceof AggregateFunction.Ordered ordered) {
            return ordered.declare(
                    t, this, value, List.of(value, value), List.of(SortOrder.ASCENDING, new SortOrder(true, true)));
        } else if (form instanceof AggregateFunction.Binned binned) {
            Term key = binned.bin(t, value, false);
            Term count = SYMBOLS.hidden(ValueType.INT64);
            Term finish = binned.declare(
                            t, new Bins(this, SYMBOLS.hidden(key.type()), value, count, count, count), arguments)
                    .apply(this);
            pending.add(key);
            return finish;
        }
        return t.isNull(value);
    }

    private record Bins(AggregateState state, Term key, Term value, Term weight, Term runningWeight, Term totalWeight)
            implements AggregateFunction.Bins {}

    @Override
    public Symbol column(Term update, UnaryOperator<Term> merge) {
        Symbol column = SYMBOLS.hidden(update.type());
        pending.addAll(List.of(update, merge.apply(column)));
        return column;
    }

    @Override
    public BigDecimal magnitude(Term decimal) {
        return decimal.type().largest();
    }
}
