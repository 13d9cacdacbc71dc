package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.HashFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Draws a number for each row from only its values and a seed, so that nothing about a run can change a sample. */
public final class SampleAnalyzer {
    private static final TermBuilder T = new TermBuilder("a sample");
    private static final BigDecimal DRAWS = new BigDecimal(BigInteger.ONE.shiftLeft(Long.SIZE));

    private SampleAnalyzer() {}

    /** Keeps the rows whose draw, on a scale from 0 to 1, is at least {@code from} and below {@code to}. */
    public static Plan analyze(PlanBuilder rows, List<String> keys, long seed, double from, double to) {
        Term draw = keys.isEmpty() ? drawOfEachCopy(rows, seed) : hash(rows, rows.keys(keys), seed);
        List<Term> conditions = new ArrayList<>();
        if (from > 0) {
            conditions.add(from < 1 ? T.lessOrEqual(threshold(from), draw) : Literal.FALSE);
        }
        if (to < 1) {
            conditions.add(T.less(draw, threshold(to)));
        }
        return rows.plan().filter(conditions).select(rows.visible());
    }

    /** Equal rows are numbered, or they would all be kept or all be dropped. */
    private static Term drawOfEachCopy(PlanBuilder rows, long seed) {
        for (Symbol column : rows.visible()) {
            if (!column.type().isComparable()) {
                throw new GpuException("Column \"" + column + "\" is " + column.type()
                        + ", by which rows cannot be told apart. Name the key columns to draw by, such as an id.");
            }
        }
        List<Symbol> columns = rows.keys(rows.names());
        Symbol hash = hash(rows, columns, seed);
        // With the hash first, the sort seldom compares anything else.
        return rows.column(HashFunctions.hash(T, rows.rowNumber(Lists.concat(List.of(hash), columns)), hash));
    }

    private static Symbol hash(PlanBuilder rows, List<Symbol> keys, long seed) {
        // The keys must be columns before another can be computed from them.
        rows.plan();
        return rows.column(HashFunctions.hashRow(T, keys, Literal.of(seed)));
    }

    /** The int64 that has this fraction of all of them below it. The fraction is below 1. */
    private static Term threshold(double fraction) {
        return Literal.of(new BigDecimal(fraction).multiply(DRAWS).longValue() + Long.MIN_VALUE);
    }
}
