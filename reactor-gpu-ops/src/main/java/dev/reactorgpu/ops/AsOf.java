package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.AsOfAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.JoinAnalyzer;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.time.Duration;
import java.util.List;

/**
 * Which right row is the match of a left one in {@link Frame#asOfJoin}. Immutable.
 *
 * <p>The time can be of any type that has an order. A null time or key matches nothing. A time or key that has one name on both sides
 * comes out once, with the left value.
 */
public final class AsOf {
    final AsOfAnalyzer.Match match;

    private AsOf(AsOfAnalyzer.Match match) {
        this.match = match;
    }

    /** The right row with the latest time that is not after the left one's. */
    public static AsOf backward(String leftTime, String rightTime) {
        return new AsOf(new AsOfAnalyzer.Match(List.of(), key(leftTime, rightTime), false, false, null));
    }

    public static AsOf backward(String time) {
        return backward(time, time);
    }

    /** The right row with the earliest time that is not before the left one's. */
    public static AsOf forward(String leftTime, String rightTime) {
        return new AsOf(new AsOfAnalyzer.Match(List.of(), key(leftTime, rightTime), true, false, null));
    }

    public static AsOf forward(String time) {
        return forward(time, time);
    }

    private static JoinAnalyzer.Key key(String left, String right) {
        return new JoinAnalyzer.Key(Expr.col(left).unresolved, Expr.col(right).unresolved);
    }

    /** Adds a key, which must be equal on both sides. */
    public AsOf by(String leftKey, String rightKey) {
        List<JoinAnalyzer.Key> keys = Lists.concat(match.keys(), List.of(key(leftKey, rightKey)));
        return new AsOf(new AsOfAnalyzer.Match(keys, match.time(), match.forward(), match.strict(), match.tolerance()));
    }

    public AsOf by(String key) {
        return by(key, key);
    }

    /** A row with the very same time is no match. */
    public AsOf strictly() {
        return new AsOf(new AsOfAnalyzer.Match(match.keys(), match.time(), match.forward(), true, match.tolerance()));
    }

    /** For dates and timestamps: a row that is further away than this is no match. */
    public AsOf within(Duration tolerance) {
        return within(tolerance, !tolerance.isNegative());
    }

    /** The same for times that are numbers. */
    public AsOf within(Number tolerance) {
        return within(tolerance, tolerance.doubleValue() >= 0 && Double.isFinite(tolerance.doubleValue()));
    }

    private AsOf within(Object tolerance, boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException(
                    "A tolerance must be finite and not negative, but is " + tolerance + ".");
        }
        return new AsOf(new AsOfAnalyzer.Match(
                match.keys(), match.time(), match.forward(), match.strict(), Expr.lit(tolerance).unresolved));
    }

    @Override
    public String toString() {
        return (match.strict() ? "strictly " : "") + (match.forward() ? "forward" : "backward") + " on " + match.time()
                + (match.keys().isEmpty() ? "" : " by " + match.keys())
                + (match.tolerance() == null ? "" : " within " + match.tolerance());
    }
}
