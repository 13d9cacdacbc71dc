package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** An expression as the user wrote it. Its {@code toString} is its text, without the middle if that is long. */
public sealed interface Syntax {
    record Name(String column) implements Syntax {
        @Override
        public String toString() {
            return column;
        }
    }

    /**
     * A function of its arguments. Nothing that it does walks them, since an expression from a loop can be of any depth.
     */
    final class Apply implements Syntax {
        private static final int LONGEST_TEXT = 400;

        final List<Syntax> arguments;
        final BiFunction<Terms, List<Term>, Term> typing;
        private final String text;
        private final List<Draft> drafts;

        public Apply(String text, List<Syntax> arguments, BiFunction<Terms, List<Term>, Term> typing) {
            this.text = text.length() <= LONGEST_TEXT ? text : abridged(text);
            this.arguments = arguments;
            this.typing = typing;
            drafts = arguments.stream().flatMap(Syntax::drafts).distinct().toList();
        }

        private static String abridged(String text) {
            return text.substring(0, boundary(text, LONGEST_TEXT / 2)) + " ... "
                    + text.substring(boundary(text, text.length() - LONGEST_TEXT / 2));
        }

        private static int boundary(String text, int near) {
            return Character.isLowSurrogate(text.charAt(near)) ? near + 1 : near;
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** The typings of AND and OR. A chain of either counts as one function of all its operands, however long it is. */
    enum Junction implements BiFunction<Terms, List<Term>, Term> {
        AND,
        OR;

        @Override
        public Term apply(Terms terms, List<Term> conditions) {
            return terms.join(this == AND ? Op.AND : Op.OR, conditions);
        }
    }

    /** The one value of a plan with one column and at most one row. */
    record Subplan(Draft draft) implements Syntax {
        @Override
        public String toString() {
            return "(subplan)";
        }
    }

    /** An expression that makes a column. */
    record Output(String name, Syntax value) {}

    record SortKey(Syntax value, Kernels.Order order) {}

    default Stream<Draft> drafts() {
        if (this instanceof Apply apply) {
            return apply.drafts.stream();
        }
        return this instanceof Subplan subplan ? Stream.of(subplan.draft()) : Stream.empty();
    }
}
