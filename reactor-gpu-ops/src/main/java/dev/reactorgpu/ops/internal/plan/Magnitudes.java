package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.ArithmeticFunctions;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Bounds how far exact values can be from zero, by their types and by the sources' statistics. For one thread. */
public final class Magnitudes {
    private final Map<Plan, Map<Symbol, BigDecimal>> known = new HashMap<>();

    /** For an exact term over the plan's columns. */
    public BigDecimal of(Term term, Plan plan) {
        BigDecimal ofType = term.type().smallest().abs().max(term.type().largest());
        if (Placeholder.is(term)) {
            return ofType;
        } else if (term instanceof Literal literal) {
            return literal.value() == null
                    ? BigDecimal.ZERO
                    : Values.exact(literal.value()).abs();
        } else if (term instanceof Term.Call call) {
            return ofCall(call, plan, ofType).min(ofType);
        }
        Symbol column = (Symbol) term;
        Map<Symbol, BigDecimal> columns = known.computeIfAbsent(plan, unused -> new HashMap<>());
        BigDecimal bound = columns.get(column);
        if (bound == null) {
            bound = plan.accept(new OfColumn(column, ofType));
            columns.put(column, bound);
        }
        return bound;
    }

    private BigDecimal ofCall(Term.Call call, Plan plan, BigDecimal ofType) {
        IntFunction<BigDecimal> argument = index -> of(call.argument(index), plan);
        ValueType from = call.argument(0).type();
        if (call.is(ArithmeticFunctions.ADD) || call.is(ArithmeticFunctions.SUBTRACT)) {
            return argument.apply(0).add(argument.apply(1));
        } else if (call.is(ArithmeticFunctions.MULTIPLY)) {
            return argument.apply(0).multiply(argument.apply(1));
        } else if (call.is(ConditionalFunctions.IF)) {
            return argument.apply(1).max(argument.apply(2));
        } else if (call.is(ConditionalFunctions.COALESCE)) {
            return argument.apply(0).max(argument.apply(1));
        }
        boolean neverGrows = Stream.of(
                                ArithmeticFunctions.NEGATE,
                                ArithmeticFunctions.ABS,
                                ArithmeticFunctions.REMAINDER,
                                ArithmeticFunctions.QUOTIENT)
                        .anyMatch(call::is)
                || (call.is(CastFunctions.CAST)
                        && from.isExact()
                        && from.scale() <= call.type().scale());
        return neverGrows ? argument.apply(0) : ofType;
    }

    private final class OfColumn implements PropertyVisitor<BigDecimal> {
        private final Symbol column;
        private final BigDecimal ofType;

        OfColumn(Symbol column, BigDecimal ofType) {
            this.column = column;
            this.ofType = ofType;
        }

        @Override
        public BigDecimal visitScan(ScanNode node, Plan plan) {
            TableStatistics.Range range = node.table().statistics().ranges().get(column.label());
            int scale = column.type().scale();
            return range == null
                    ? ofType
                    : BigDecimal.valueOf(range.min(), scale)
                            .abs()
                            .max(BigDecimal.valueOf(range.max(), scale).abs());
        }

        @Override
        public BigDecimal visitShared(SharedNode node, Plan plan) {
            return ofType;
        }

        @Override
        public BigDecimal visitUnion(UnionNode node, Plan plan) {
            return plan.inputs().stream()
                    .map(input -> of(column, input))
                    .reduce(BigDecimal::max)
                    .orElseThrow();
        }

        @Override
        public BigDecimal visitJoin(JoinNode node, Plan plan) {
            return of(column, plan.input(plan.input(0).output().contains(column) ? 0 : 1));
        }

        @Override
        public BigDecimal visitProject(ProjectNode node, Plan plan) {
            return of(node.definition(column), plan.input(0));
        }

        @Override
        public BigDecimal visitUnary(UnaryNode node, Plan plan) {
            Symbol source = node.sourceOf(column, plan.input(0).output());
            return source == null ? ofType : of(source, plan.input(0));
        }
    }
}
