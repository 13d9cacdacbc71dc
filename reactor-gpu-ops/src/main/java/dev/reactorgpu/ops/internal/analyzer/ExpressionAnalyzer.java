package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Turns one expression into a term, unless it is so large that planning it would overflow the stack or never end. */
final class ExpressionAnalyzer {
    private static final int DEEPEST = 2_000;

    /** A chain of one of these counts as one call on all its operands, however long it is. */
    private static final Set<String> CHAINED = Set.of(LogicFunctions.AND.name(), LogicFunctions.OR.name());

    private final UnresolvedExpr whole;
    private final Function<String, Term> columns;
    private final Function<UnresolvedPlan, Term> subqueries;
    private final Parameters parameters;
    private final OperationCount sizes = new OperationCount();
    private int written;

    private ExpressionAnalyzer(
            UnresolvedExpr whole,
            Function<String, Term> columns,
            Function<UnresolvedPlan, Term> subqueries,
            Parameters parameters) {
        this.parameters = parameters;
        this.whole = whole;
        this.columns = columns;
        this.subqueries = subqueries;
    }

    /** Takes what the names, subqueries and parameters in the expression stand for. */
    static Term analyze(
            UnresolvedExpr expression,
            Function<String, Term> columns,
            Function<UnresolvedPlan, Term> subqueries,
            Parameters parameters) {
        return new ExpressionAnalyzer(expression, columns, subqueries, parameters).term(expression, 0);
    }

    private Term term(UnresolvedExpr expression, int depth) {
        if (expression instanceof UnresolvedExpr.Name name) {
            return columns.apply(name.column());
        } else if (expression instanceof UnresolvedExpr.Resolved resolved) {
            return resolved.term();
        } else if (expression instanceof UnresolvedExpr.Subquery subquery) {
            return subqueries.apply(subquery.plan());
        } else if (depth > DEEPEST) {
            throw tooLarge("it is nested more than " + DEEPEST + " deep");
        } else if (expression instanceof UnresolvedExpr.Constant constant) {
            return constant.literal();
        } else if (expression instanceof UnresolvedExpr.Parameter parameter) {
            return parameters.resolve(parameter);
        }
        UnresolvedExpr.Call call = (UnresolvedExpr.Call) expression;
        List<Term> arguments = new ArrayList<>();
        for (UnresolvedExpr operand : operands(call)) {
            arguments.add(term(operand, depth + 1));
        }
        Term term = FunctionRegistry.scalar(call.function).resolve(new TermBuilder(call.toString()), arguments);
        requireFew(sizes.of(term));
        return term;
    }

    private List<UnresolvedExpr> operands(UnresolvedExpr.Call call) {
        List<UnresolvedExpr> operands = new ArrayList<>();
        Deque<UnresolvedExpr> rest = new ArrayDeque<>();
        open(call, rest);
        while (!rest.isEmpty()) {
            UnresolvedExpr next = rest.pop();
            if (next instanceof UnresolvedExpr.Call inner
                    && CHAINED.contains(inner.function)
                    && inner.function.equals(call.function)) {
                open(inner, rest);
            } else {
                operands.add(next);
            }
        }
        return operands;
    }

    private void open(UnresolvedExpr.Call call, Deque<UnresolvedExpr> rest) {
        requireFew(++written);
        for (int i = call.arguments.size() - 1; i >= 0; i--) {
            rest.push(call.arguments.get(i));
        }
    }

    private void requireFew(int operations) {
        if (operations > OperationCount.MOST) {
            throw tooLarge("it takes more than " + OperationCount.MOST
                    + " operations, where a part counts each time that it is used");
        }
    }

    private RuntimeException tooLarge(String problem) {
        return new TermBuilder(whole.toString()).error(problem + ". Make columns of its parts with Frame.with");
    }
}
