package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs a stage of a pipeline on its own, with kernels for whole tables. This is what a fused kernel must agree with. */
final class SingleStages {
    private static final TermBuilder T = new TermBuilder("a row's position");

    private SingleStages() {}

    /** Gives these columns. There must be rows, of which the first has this number in the source. */
    static Columns run(RowStage<Columns> stage, Columns rows, int firstRow, List<Symbol> columns) {
        if (stage instanceof RowStage.Filter<Columns> filter) {
            return rows.select(columns).filter(rows.compute(Columns.MASK, filter.condition()));
        } else if (stage instanceof RowStage.Project<Columns> project) {
            List<Symbol> computed = project.terms().stream().anyMatch(Term::canFail)
                    ? Lists.distinct(Lists.concat(project.adds(), columns))
                    : columns;
            return rows.project(computed, project.assignments()).select(columns);
        }
        Columns added;
        if (stage instanceof RowStage.Numbering<Columns> numbering) {
            added = rows.step()
                    .rowNumbers(rows.rows())
                    .compute(
                            numbering.column(),
                            T.cast(T.add(Columns.ROW_NUMBER, Term.Literal.of(firstRow)), ValueType.INT32));
        } else if (stage instanceof RowStage.Fetch<Columns> fetch) {
            added = fetch(fetch, rows.select(List.of(fetch.row())), Lists.filter(fetch.columns(), columns::contains));
        } else {
            added = find((RowStage.Find<Columns>) stage, rows);
        }
        return rows.among(column -> !added.type().contains(column))
                .beside(added)
                .select(columns);
    }

    private static Columns fetch(RowStage.Fetch<Columns> fetch, Columns numbers, List<Symbol> columns) {
        Columns table = fetch.table().select(columns);
        if (fetch.rows() != RowStage.Rows.OPTIONAL) {
            return table.gather(numbers);
        }
        Term absent = T.less(fetch.row(), Term.Literal.of(0));
        Map<Symbol, Term> orNull = new LinkedHashMap<>();
        columns.forEach(column -> orNull.put(
                column,
                T.call(ConditionalFunctions.IF, column.type(), absent, Term.Literal.nullOf(column.type()), column)));
        Term any = T.choose(absent, new Term.Literal(0L, ValueType.INT32), fetch.row());
        return table.gather(numbers.compute(Columns.ROW_NUMBER, any))
                .beside(numbers)
                .compute(orNull);
    }

    /** Only a backend without fused kernels gets here, and no join gives that a condition. */
    private static Columns find(RowStage.Find<Columns> find, Columns rows) {
        KernelContext step = rows.step();
        JoinIndex<Columns> index = find.index();
        Columns found = step.own(
                step.kernels()
                        .find(
                                index.runs().batch(),
                                index.rows().select(index.keys()).batch(),
                                rows.select(find.keys()).batch(),
                                index.layout().nullsMatch()),
                RowType.of(find.found()));
        Symbol flags = find.flags();
        if (flags != null) {
            step.kernels().mark(index.rows().select(List.of(flags)).batch(), found.batch());
        }
        return found;
    }
}
