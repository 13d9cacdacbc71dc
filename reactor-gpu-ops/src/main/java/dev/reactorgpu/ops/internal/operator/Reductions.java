package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.exec.Columns;
import dev.reactorgpu.ops.internal.exec.Work;
import dev.reactorgpu.ops.internal.expr.Arithmetic;
import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.Reduction;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reduces the rows of one table to a row for each key. */
final class Reductions {
    private static final Terms TERMS = new Terms("an aggregate");
    private static final String PLACE = "$place";
    private static final String TOTAL = "$total";

    private Reductions() {}

    static Columns reduce(Columns rows, List<String> keys, List<Reduction> reductions) {
        Columns keyColumns = rows.select(keys);
        Columns values = operands(rows, reductions);
        if (reductions.stream().anyMatch(reduction -> reduction.spread() != null)) {
            values = movedToGroupMeans(keyColumns, values, reductions);
        }
        return fold(keyColumns, values, reductions);
    }

    /** The input of each reduction, under the name of its output. */
    static Columns operands(Columns rows, List<Reduction> reductions) {
        return rows.project(reductions.stream()
                .map(reduction -> new Named(reduction.output(), rows.column(reduction.input())))
                .toList());
    }

    private static List<Kernels.Fold> folds(List<Reduction> reductions) {
        return reductions.stream().map(Reduction::fold).toList();
    }

    /** Folds each of the operands from the start of each run of equal keys up to every row. */
    static Columns running(Columns keys, Columns values, List<Reduction> reductions) {
        return reductions.stream()
                .map(reduction -> {
                    Columns column = values.select(List.of(reduction.output()));
                    return column.column(reduction.output()).type().width() == 0
                            ? runningText(keys, column, reduction.fold())
                            : accumulate(keys, column, reduction.fold());
                })
                .reduce(Columns::beside)
                .orElseThrow();
    }

    private static Columns accumulate(Columns keys, Columns column, Kernels.Fold fold) {
        Work work = keys.work();
        return work.own(work.kernels().accumulate(keys.batch(), column.typed(), fold), column.schema());
    }

    /** Folds each value's place in sorted order instead. cuDF's fold of text gives nulls if all of it is empty. */
    private static Columns runningText(Columns keys, Columns text, Kernels.Fold fold) {
        List<Kernels.Order> nullsFirst = List.of(new Kernels.Order(false, true));
        Columns order = text.sortOrder(text.names(), nullsFirst);
        Columns placed = text.beside(order.sortOrder(order.names(), nullsFirst));
        Term place = TERMS.choose(
                TERMS.isNull(text.column(text.names().get(0))),
                new Term.Literal(null, ValueType.INT32),
                placed.column(order.names().get(0)));
        Columns folded = accumulate(keys, placed.compute(PLACE, place), fold);
        // A fold is null only if some text is, and then the first place has a null.
        Term chosen = TERMS.coalesce(folded.column(PLACE), new Term.Literal(0L, ValueType.INT32));
        return text.gather(order.gather(folded.compute(PLACE, chosen)));
    }

    private static Columns fold(Columns keys, Columns values, List<Reduction> reductions) {
        Schema results = new Schema(reductions.stream()
                .map(reduction -> reduction
                        .fold()
                        .result(values.column(reduction.output()).type())
                        .field(reduction.output()))
                .toList());
        Work work = keys.work();
        return work.own(
                work.kernels().aggregate(keys.batch(), values.typed(), folds(reductions)),
                Schemas.concat(keys.schema(), results));
    }

    /** Sums of squares would cancel, so each row's spread is moved to its group's mean, and can then simply be added. */
    private static Columns movedToGroupMeans(Columns keys, Columns values, List<Reduction> reductions) {
        List<Reduction> sums = reductions.stream()
                .filter(sum -> reductions.stream()
                        .map(Reduction::spread)
                        .anyMatch(spread -> spread != null
                                && List.of(spread.count(), spread.sum()).contains(sum.output())))
                .toList();
        List<String> names = sums.stream().map(Reduction::output).toList();
        Columns totals = fold(keys, values.select(names), sums);
        Columns groups = totals.select(keys.names());
        Work work = keys.work();
        Columns groupOfRow = work.own(
                work.kernels().find(groups.index().batch(), groups.batch(), keys.batch(), true), Columns.ROW_NUMBERS);
        Columns both = values.beside(totals.project(names.stream()
                        .map(name -> new Named(TOTAL + name, totals.column(name)))
                        .toList())
                .gather(groupOfRow));
        return both.project(reductions.stream()
                .map(reduction -> new Named(reduction.output(), moved(both, reduction)))
                .toList());
    }

    private static Term moved(Columns both, Reduction reduction) {
        Term own = both.column(reduction.output());
        Reduction.Spread spread = reduction.spread();
        if (spread == null) {
            return own;
        }
        Arithmetic math = TERMS.arithmetic();
        Term count = both.column(spread.count());
        Term distance = math.subtract(
                math.divide(both.column(spread.sum()), count),
                math.divide(both.column(TOTAL + spread.sum()), both.column(TOTAL + spread.count())));
        return math.add(own, math.multiply(count, math.multiply(distance, distance)));
    }
}
