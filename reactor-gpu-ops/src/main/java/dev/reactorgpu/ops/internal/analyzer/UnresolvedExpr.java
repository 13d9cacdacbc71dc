package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.stream.Stream;

/** An expression as the user wrote it. Its {@code toString} is its text, without the middle if that is long. */
public sealed interface UnresolvedExpr {
    /** The plans of its subqueries. */
    default Stream<UnresolvedPlan> subqueries() {
        return Stream.empty();
    }

    record Name(String column) implements UnresolvedExpr {
        @Override
        public String toString() {
            return column;
        }
    }

    record Constant(Literal literal, String text) implements UnresolvedExpr {
        @Override
        public String toString() {
            return abridged(text);
        }
    }

    /** A term over the step's input, for a front end that resolves names itself. */
    record Resolved(Term term) implements UnresolvedExpr {
        @Override
        public String toString() {
            return abridged(term instanceof Term.Call call ? call.source() : term.toString());
        }
    }

    record Parameter(String name, ValueType type) implements UnresolvedExpr {
        @Override
        public String toString() {
            return ":" + name;
        }
    }

    /** A call of a registered function. Nothing that it does walks the arguments, since an expression from a loop can be of any depth. */
    final class Call implements UnresolvedExpr {
        public final String function;
        final List<UnresolvedExpr> arguments;
        private final String text;
        private final List<UnresolvedPlan> subqueries;

        public Call(String function, List<UnresolvedExpr> arguments, String text) {
            this.function = function;
            this.arguments = arguments;
            this.text = abridged(text);
            subqueries = arguments.stream()
                    .flatMap(UnresolvedExpr::subqueries)
                    .distinct()
                    .toList();
        }

        @Override
        public Stream<UnresolvedPlan> subqueries() {
            return subqueries.stream();
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** The one value of a plan with one column and at most one row. */
    record Subquery(UnresolvedPlan plan) implements UnresolvedExpr {
        static final String TEXT = "(subplan)";

        @Override
        public Stream<UnresolvedPlan> subqueries() {
            return Stream.of(plan);
        }

        @Override
        public String toString() {
            return TEXT;
        }
    }

    /** An expression that makes a column. */
    record Aliased(String name, UnresolvedExpr value) {}

    record Sorted(UnresolvedExpr value, SortOrder order) {
        @Override
        public String toString() {
            return value + (order.descending() ? " desc" : "") + (order.nullsFirst() ? " nulls first" : "");
        }
    }

    private static String abridged(String text) {
        int half = 200;
        return text.length() <= 2 * half
                ? text
                : text.substring(0, boundary(text, half)) + " ... "
                        + text.substring(boundary(text, text.length() - half));
    }

    private static int boundary(String text, int near) {
        return Character.isLowSurrogate(text.charAt(near)) ? near + 1 : near;
    }
}
