package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.List;

/**
 * A window function as the user wrote it.
 *
 * @param name that of the column that it makes
 */
public record WindowCall(Form form, String name) {
    public sealed interface Form {
        default List<UnresolvedExpr> arguments() {
            return List.of();
        }
    }

    public record Ranking(WindowNode.Rank rank) implements Form {}

    /** The value so many rows later, or earlier if that is negative. */
    public record Shifted(UnresolvedExpr value, int rows, String text) implements Form {
        @Override
        public List<UnresolvedExpr> arguments() {
            return List.of(value);
        }
    }

    /** The row's place in its partition, from 0 to 1. */
    public record PercentRank() implements Form {}

    /** The number of the row's bucket, if the partition is cut into so many. */
    public record Ntile(long buckets) implements Form {}

    /** The value in one row of the frame, as {@link SlidingFrame.Pick} counts them. */
    public record Picked(UnresolvedExpr value, int row, UnresolvedFrame frame, String text) implements Form {
        @Override
        public List<UnresolvedExpr> arguments() {
            return List.of(value);
        }
    }

    public record Aggregated(AggregateCall call, UnresolvedFrame frame) implements Form {
        @Override
        public List<UnresolvedExpr> arguments() {
            return call.arguments();
        }
    }
}
