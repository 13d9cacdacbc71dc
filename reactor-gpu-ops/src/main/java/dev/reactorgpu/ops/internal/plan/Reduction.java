package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One column of an aggregate's state. States of parts of a group are rows that reduce to the state of the whole.
 *
 * @param spread if set, the column is a sum of squared distances from a mean, and must be moved to the new mean first
 */
public record Reduction(
        Kernels.Fold fold,
        String input,
        String output,
        @Nullable Spread spread) implements Serializable {
    /** The two sums of the same aggregate whose quotient is the mean, by their outputs. */
    public record Spread(String count, String sum) implements Serializable {}

    /** The reduction that combines this one's results. */
    public Reduction merging() {
        return new Reduction(fold == Kernels.Fold.COUNT ? Kernels.Fold.SUM : fold, output, output, spread);
    }

    public static Schema schema(List<Reduction> reductions, Schema input) {
        return new Schema(reductions.stream()
                .map(reduction -> reduction
                        .fold
                        .result(Term.Column.of(input, reduction.input).type())
                        .field(reduction.output))
                .toList());
    }

    @Override
    public String toString() {
        return (spread != null ? "spread" : fold.name().toLowerCase(Locale.ROOT)) + "(" + input + ") as " + output;
    }
}
