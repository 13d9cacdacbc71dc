package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives each row the state of all rows up to it in its run of equal keys, from nothing but the state columns' update and merge.
 * Immutable.
 */
final class RunningReducer {
    private static final TermBuilder T = new TermBuilder("a running aggregate");
    private static final Term TWO = Literal.of(2);

    private final List<Symbol> keys;
    private final RowType keysAndState;
    private final Map<Symbol, Term> updates = new HashMap<>();

    /** The merges that the backend's running reductions compute. */
    private final Map<Symbol, Term> plainMerges = new LinkedHashMap<>();

    private final Map<Term.Reduce, Symbol> reductions = new LinkedHashMap<>();

    /** The other merges, and the columns that they read, for two rows side by side. */
    private final Map<Symbol, Term> pairMerges = new LinkedHashMap<>();

    private final Map<Symbol, Symbol> earlier = new LinkedHashMap<>();

    RunningReducer(List<Symbol> keys, List<StateColumn> state) {
        this.keys = keys;
        keysAndState = RowType.of(Lists.concat(keys, StateColumn.symbols(state)));
        Set<Symbol> inPairs = new HashSet<>();
        // A merge reads only its own column and earlier ones.
        for (int i = state.size() - 1; i >= 0; i--) {
            StateColumn column = state.get(i);
            if (inPairs.contains(column.symbol()) || !isPlain(column.merge())) {
                inPairs.add(column.symbol());
                inPairs.addAll(column.merge().symbols());
            }
        }
        Lists.concat(keys, Lists.filter(StateColumn.symbols(state), inPairs::contains))
                .forEach(column -> earlier.put(column, Symbol.scratch("earlier", column.type())));
        Term sameRun = T.and(keys.stream()
                .map(key -> T.same(key, requireNonNull(earlier.get(key))))
                .toList());
        for (StateColumn column : state) {
            updates.put(column.symbol(), StateTerms.ofOneRow(column.update()));
            if (inPairs.contains(column.symbol())) {
                pairMerges.put(
                        column.symbol(),
                        T.choose(sameRun, StateTerms.ofPair(column.merge(), earlier), column.symbol()));
            } else {
                plainMerges.put(
                        column.symbol(),
                        column.merge()
                                .rewrite(term -> term instanceof Term.Reduce reduce
                                        ? reductions.computeIfAbsent(
                                                reduce, unused -> Symbol.scratch("running", reduce.type()))
                                        : null));
            }
        }
    }

    /** cuDF's running minimum and maximum of text give nulls if all of it is empty. */
    private static boolean isPlain(Term merge) {
        return !GroupReducer.isNested(merge)
                && !merge.contains(
                        term -> term instanceof Term.Reduce && term.type().width() == 0);
    }

    /** Merging in pairs holds about five copies of its columns. Text among them is as long as the input's. */
    MemoryEstimate memory() {
        RowType paired = RowType.of(pairMerges.isEmpty() ? List.of() : earlier.keySet());
        boolean copiesText =
                paired.symbols().stream().anyMatch(column -> column.type().width() == 0);
        return MemoryEstimate.timesInput(copiesText ? 7 : 2)
                .plusPerRow(3 * keysAndState.rowBytes() + 5 * paired.rowBytes());
    }

    /** The keys of each row, and the state of that row alone. */
    Columns update(Columns rows) {
        return rows.project(keysAndState.symbols(), updates).as(keysAndState);
    }

    /** Takes and gives rows of keys and state. There must be some. */
    Columns merge(Columns states) {
        KernelContext step = states.step();
        Columns keyColumns = states.select(keys);
        Columns result = keyColumns;
        for (Map.Entry<Term.Reduce, Symbol> entry : reductions.entrySet()) {
            Term.Reduce reduce = entry.getKey();
            Columns operand = states.compute(entry.getValue(), StateTerms.ofOneValue(reduce, reduce.argument()));
            Reducer reducer = reduce.reducer() == Reducer.COUNT ? Reducer.SUM : reduce.reducer();
            result = result.beside(step.own(
                    step.kernels().runningReduce(keyColumns.batch(), operand.typed(), reducer),
                    RowType.of(entry.getValue())));
        }
        if (!pairMerges.isEmpty()) {
            result = result.beside(mergeInPairs(states.select(List.copyOf(earlier.keySet())))
                    .select(List.copyOf(pairMerges.keySet())));
        }
        return result.project(keysAndState.symbols(), plainMerges).as(keysAndState);
    }

    /** The results of the odd rows are those of the table of merged neighbours. Each even row then adds itself to the row before it. */
    private Columns mergeInPairs(Columns rows) {
        if (rows.rows() == 1) {
            return rows;
        }
        int pairs = rows.rows() / 2;
        int later = (rows.rows() - 1) / 2;
        KernelContext step = rows.step();
        Columns odd = step.freeingTemporaries(() -> mergeInPairs(step.freeingTemporaries(
                () -> mergeRows(Gathers.everySecond(rows, 0, pairs), Gathers.everySecond(rows, 1, pairs)))));
        List<Columns> results = new ArrayList<>(List.of(odd, rows.slice(0, 1)));
        if (later > 0) {
            results.add(
                    step.freeingTemporaries(() -> mergeRows(odd.slice(0, later), Gathers.everySecond(rows, 2, later))));
        }
        Term evenRowsStart = T.multiply(T.remainder(T.add(Columns.ROW_NUMBER, Literal.of(1)), TWO), Literal.of(pairs));
        return Gathers.at(
                step.concatenate(results), rows.rows(), T.add(T.divide(Columns.ROW_NUMBER, TWO), evenRowsStart));
    }

    private Columns mergeRows(Columns first, Columns second) {
        return second.beside(first.as(RowType.of(earlier.values())))
                .project(second.type().symbols(), pairMerges);
    }
}
