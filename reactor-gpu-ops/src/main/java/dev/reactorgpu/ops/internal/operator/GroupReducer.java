package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reduces the rows of one table to a row for each key, by the updates of some state columns. Reductions inside others take a pass of
 * their own first, whose results go back to the rows of each group. Immutable.
 */
public final class GroupReducer {
    private final List<Symbol> keys;
    private final List<Pass> innerPasses = new ArrayList<>();
    private final Pass lastPass = new Pass();
    private final List<Symbol> output;
    private final Map<Symbol, Term> results = new HashMap<>();

    public GroupReducer(List<Symbol> keys, List<StateColumn> state) {
        this.keys = keys;
        output = Lists.concat(keys, StateColumn.symbols(state));
        List<Term> updates = state.stream().map(StateColumn::update).toList();
        while (updates.stream().anyMatch(GroupReducer::isNested)) {
            Pass pass = new Pass();
            innerPasses.add(pass);
            updates = updates.stream()
                    .map(update -> update.rewrite(
                            term -> term instanceof Term.Reduce outer ? pass.withoutInnermost(outer) : null))
                    .toList();
        }
        for (int i = 0; i < updates.size(); i++) {
            results.put(
                    state.get(i).symbol(),
                    updates.get(i).rewrite(term -> term instanceof Term.Reduce reduce ? lastPass.add(reduce) : null));
        }
    }

    /** The state of all the rows as one group, without a key. */
    public static Columns reduceAll(Columns rows, List<StateColumn> state) {
        return new GroupReducer(List.of(Columns.ONE_GROUP), state)
                .reduce(rows.inOneGroup())
                .select(StateColumn.symbols(state));
    }

    static boolean isNested(Term update) {
        return update.contains(
                term -> term instanceof Term.Reduce reduce && reduce.argument().hasReduce());
    }

    /** There must be rows. */
    public Columns reduce(Columns input) {
        KernelContext step = input.step();
        Columns rows = input;
        for (Pass pass : innerPasses) {
            Columns totals = pass.run(rows);
            Columns groups = totals.select(keys);
            Batch groupOfRow = step.kernels()
                    .find(
                            groups.index().batch(),
                            groups.batch(),
                            input.select(keys).batch(),
                            true);
            Columns positions = step.own(groupOfRow, Columns.ROW_NUMBERS);
            rows = rows.beside(totals.select(List.copyOf(pass.results.values())).gather(positions));
        }
        return lastPass.run(rows).project(output, results);
    }

    /** The same for the rows that a run gives, which have these columns and may be none. */
    Columns reduce(PipelineRun run, List<Symbol> columns) {
        if (innerPasses.isEmpty()) {
            return run.groups(keys, lastPass.results).project(output, results);
        }
        Columns rows = run.rows(columns);
        return rows.rows() == 0 ? rows : reduce(rows);
    }

    /** The reductions that one call of the kernel computes. */
    private final class Pass {
        private final Map<Term.Reduce, Symbol> results = new LinkedHashMap<>();

        Symbol add(Term.Reduce reduce) {
            return results.computeIfAbsent(reduce, unused -> Symbol.scratch("reduced", reduce.type()));
        }

        Term withoutInnermost(Term.Reduce outer) {
            return new Term.Reduce(
                    outer.reducer(),
                    outer.argument()
                            .rewrite(term -> term instanceof Term.Reduce inner
                                            && !inner.argument().hasReduce()
                                    ? add(inner)
                                    : null));
        }

        Columns run(Columns rows) {
            return PipelineRun.of(rows, List.of()).groups(keys, results);
        }
    }
}
