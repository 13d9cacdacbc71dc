package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.io.internal.filter.Limits;
import dev.reactorgpu.ops.internal.expr.Conversions;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** Bounds how far exact values can be from zero, by their types and by the limits in the footers. For one thread. */
public final class Magnitudes {
    private final IdentityHashMap<Plan, Map<String, BigDecimal>> known = new IdentityHashMap<>();

    /** For an exact term over the plan's columns. */
    public BigDecimal of(Term term, Plan plan) {
        BigDecimal ofType = term.type().smallest().abs().max(term.type().largest());
        if (term instanceof Term.Literal literal) {
            return literal.value() == null
                    ? BigDecimal.ZERO
                    : Conversions.exact(literal.value()).abs();
        } else if (term instanceof Term.Call call) {
            return ofCall(call, plan, ofType).min(ofType);
        }
        Term.Column column = (Term.Column) term;
        Map<String, BigDecimal> columns = known.computeIfAbsent(plan, unused -> new HashMap<>());
        BigDecimal bound = columns.get(column.name());
        if (bound == null) {
            bound = ofColumn(column, plan, ofType);
            columns.put(column.name(), bound);
        }
        return bound;
    }

    private BigDecimal ofCall(Term.Call call, Plan plan, BigDecimal ofType) {
        return switch (call.op()) {
            case ADD, SUBTRACT -> of(call.argument(0), plan).add(of(call.argument(1), plan));
            case MULTIPLY -> of(call.argument(0), plan).multiply(of(call.argument(1), plan));
            case NEGATE, ABS, REMAINDER, QUOTIENT -> of(call.argument(0), plan);
            case IF -> of(call.argument(1), plan).max(of(call.argument(2), plan));
            case COALESCE -> of(call.argument(0), plan).max(of(call.argument(1), plan));
            case CAST -> {
                ValueType from = call.argument(0).type();
                yield from.isExact() && from.scale() <= call.type().scale() ? of(call.argument(0), plan) : ofType;
            }
            default -> ofType;
        };
    }

    private BigDecimal ofColumn(Term.Column column, Plan plan, BigDecimal ofType) {
        Node node = plan.node();
        if (node instanceof Node.Scan scan) {
            Limits limits = scan.footers().statistics().limits().get(column.name());
            int scale = column.type().scale();
            return limits == null
                    ? ofType
                    : BigDecimal.valueOf(limits.min(), scale)
                            .abs()
                            .max(BigDecimal.valueOf(limits.max(), scale).abs());
        } else if (node instanceof Node.Project) {
            return of(plan.projected(column.name()), plan.input(0));
        }
        boolean passed = node instanceof Node.Filter
                || node instanceof Node.Join
                || node instanceof Node.Union
                || node instanceof Node.Sort
                || node instanceof Node.Limit
                || node instanceof Node.Repartition
                || node instanceof Node.Rebatch;
        return plan.inputs().stream()
                .filter(input -> passed && Schemas.has(input.schema(), column.name()))
                .map(input -> of(column, input))
                .reduce(BigDecimal::max)
                .orElse(ofType);
    }
}
