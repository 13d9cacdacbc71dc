package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.StringFunctions;
import dev.reactorgpu.ops.internal.function.cudf.RegexFunctions;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;

/** Estimates the fraction of rows that meet a condition. Values count as evenly spread, and columns as independent. */
final class Selectivity {
    private static final double EQUALITY = 0.1;
    private static final double OTHER = 0.5;

    private Selectivity() {}

    static double of(Term condition, PlanEstimate input) {
        double fraction = 1;
        // What a lower and an upper bound on one column drop does not overlap.
        Map<Symbol, Cuts> cuts = new HashMap<>();
        for (Term conjunct : condition.flatten(LogicFunctions.AND)) {
            if (!addCut(conjunct, input, cuts)) {
                fraction *= ofConjunct(conjunct, input);
            }
        }
        for (Cuts cut : cuts.values()) {
            fraction *= Math.max(0, 1 - cut.below - cut.above);
        }
        return fraction;
    }

    /** The fractions of a column's range that are cut off at either end. */
    private record Cuts(double below, double above) {
        Cuts and(Cuts other) {
            return new Cuts(Math.max(below, other.below), Math.max(above, other.above));
        }
    }

    private static boolean addCut(Term conjunct, PlanEstimate input, Map<Symbol, Cuts> cuts) {
        if (!(conjunct instanceof Term.Call call)
                || !(call.is(ComparisonFunctions.LESS) || call.is(ComparisonFunctions.LESS_OR_EQUAL))) {
            return false;
        }
        boolean upper = call.argument(0) instanceof Symbol;
        if (!(call.argument(upper ? 0 : 1) instanceof Symbol column)) {
            return false;
        }
        TableStatistics.Range range = input.domain(column).range();
        OptionalDouble bound = stored(call.argument(upper ? 1 : 0), column);
        if (range == null || bound.isEmpty()) {
            return false;
        }
        double beyond = upper ? (double) range.max() - bound.getAsDouble() : bound.getAsDouble() - (double) range.min();
        double cut = Math.max(0, (beyond + (call.is(ComparisonFunctions.LESS) ? 1 : 0)) / range.count());
        cuts.merge(column, upper ? new Cuts(0, cut) : new Cuts(cut, 0), Cuts::and);
        return true;
    }

    /** A literal in the units of the column's range. */
    private static OptionalDouble stored(Term term, Symbol column) {
        Object value = Placeholder.firstValue(term) instanceof Literal literal ? literal.value() : null;
        if (value instanceof BigDecimal decimal) {
            return OptionalDouble.of(
                    decimal.scaleByPowerOfTen(column.type().scale()).doubleValue());
        }
        return value instanceof Long whole ? OptionalDouble.of(whole.doubleValue()) : OptionalDouble.empty();
    }

    private static double ofConjunct(Term conjunct, PlanEstimate input) {
        if (!(conjunct instanceof Term.Call call)) {
            return Placeholder.firstValue(conjunct) instanceof Literal literal
                    ? (Boolean.TRUE.equals(literal.value()) ? 1 : 0)
                    : OTHER;
        } else if (call.is(LogicFunctions.OR)) {
            return 1 - (1 - of(call.argument(0), input)) * (1 - of(call.argument(1), input));
        } else if (call.is(LogicFunctions.NOT)) {
            return 1 - of(call.argument(0), input);
        } else if (call.is(ComparisonFunctions.EQUAL)) {
            return Math.min(ofOneValue(call.argument(0), input), ofOneValue(call.argument(1), input));
        } else if (call.is(ComparisonFunctions.IN_SORTED)) {
            return Math.min(OTHER, (call.arguments().size() - 1) * ofOneValue(call.argument(0), input));
        }
        return call.is(ConditionalFunctions.IS_NULL) || call.is(StringFunctions.LIKE) || call.is(RegexFunctions.MATCHES)
                ? EQUALITY
                : OTHER;
    }

    private static double ofOneValue(Term term, PlanEstimate input) {
        if (term instanceof Symbol column && (input.domain(column).range() != null || input.hasFewTexts(column))) {
            // Decimals that are compared for equality tend to be whole.
            return 1
                    / Math.max(
                            1,
                            input.domain(column).values()
                                    / Math.pow(10, column.type().scale()));
        }

        return term instanceof Literal ? 1 : EQUALITY;
    }
}
