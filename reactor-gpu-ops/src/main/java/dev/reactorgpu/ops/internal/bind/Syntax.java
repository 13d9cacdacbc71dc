package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** An expression as the user wrote it. Its {@code toString} is its text. */
public sealed interface Syntax {
    record Name(String column) implements Syntax {
        @Override
        public String toString() {
            return column;
        }
    }

    record Apply(String text, List<Syntax> arguments, BiFunction<Terms, List<Term>, Term> typing) implements Syntax {
        @Override
        public String toString() {
            return text;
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
            return apply.arguments().stream().flatMap(Syntax::drafts);
        }
        return this instanceof Subplan subplan ? Stream.of(subplan.draft()) : Stream.empty();
    }
}
