package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.io.internal.filter.Limits;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;

/** Guesses the share of rows that meet a condition. Values count as evenly spread, and columns as independent. */
final class Selectivity {
    private static final double EQUALITY = 0.1;
    private static final double OTHER = 0.5;

    private Selectivity() {}

    static double of(Term condition, Guess input) {
        double share = 1;
        // What a lower and an upper bound on one column drop does not overlap.
        Map<String, Cuts> cuts = new HashMap<>();
        for (Term part : condition.operands(Op.AND)) {
            if (!addCut(part, input, cuts)) {
                share *= ofPart(part, input);
            }
        }
        for (Cuts cut : cuts.values()) {
            share *= Math.max(0, 1 - cut.below - cut.above);
        }
        return share;
    }

    /** The shares of a column's range that are cut off at either end. */
    private record Cuts(double below, double above) {
        Cuts and(Cuts other) {
            return new Cuts(Math.max(below, other.below), Math.max(above, other.above));
        }
    }

    private static boolean addCut(Term part, Guess input, Map<String, Cuts> cuts) {
        if (!(part instanceof Term.Call call) || (call.op() != Op.LESS && call.op() != Op.LESS_OR_EQUAL)) {
            return false;
        }
        boolean upper = call.argument(0) instanceof Term.Column;
        if (!(call.argument(upper ? 0 : 1) instanceof Term.Column column)) {
            return false;
        }
        Limits limits = input.domain(column.name()).limits();
        OptionalDouble bound = stored(call.argument(upper ? 1 : 0), column);
        if (limits == null || bound.isEmpty()) {
            return false;
        }
        double beyond =
                upper ? (double) limits.max() - bound.getAsDouble() : bound.getAsDouble() - (double) limits.min();
        double cut = Math.max(0, (beyond + (call.op() == Op.LESS ? 1 : 0)) / limits.count());
        cuts.merge(column.name(), upper ? new Cuts(0, cut) : new Cuts(cut, 0), Cuts::and);
        return true;
    }

    /** A literal in the units of the column's limits. */
    private static OptionalDouble stored(Term term, Term.Column column) {
        Object value = term instanceof Term.Literal literal ? literal.value() : null;
        if (value instanceof BigDecimal decimal) {
            return OptionalDouble.of(
                    decimal.scaleByPowerOfTen(column.type().scale()).doubleValue());
        }
        return value instanceof Long whole ? OptionalDouble.of(whole.doubleValue()) : OptionalDouble.empty();
    }

    private static double ofPart(Term part, Guess input) {
        if (!(part instanceof Term.Call call)) {
            return part instanceof Term.Literal literal ? (Boolean.TRUE.equals(literal.value()) ? 1 : 0) : OTHER;
        }
        return switch (call.op()) {
            case OR -> 1 - (1 - of(call.argument(0), input)) * (1 - of(call.argument(1), input));
            case NOT -> 1 - of(call.argument(0), input);
            case EQUAL -> Math.min(ofOneValue(call.argument(0), input), ofOneValue(call.argument(1), input));
            case IN -> Math.min(OTHER, (call.arguments().size() - 1) * ofOneValue(call.argument(0), input));
            case IS_NULL, LIKE, MATCHES -> EQUALITY;
            default -> OTHER;
        };
    }

    private static double ofOneValue(Term term, Guess input) {
        if (term instanceof Term.Column column && input.domain(column.name()).limits() != null) {
            return 1 / Math.max(1, input.domain(column.name()).values());
        }
        return term instanceof Term.Literal ? 1 : EQUALITY;
    }
}
