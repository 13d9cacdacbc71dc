package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.TermBuilder;

/** Times that are a whole number of steps from an origin. {@link #NONE} is before all times, and stays so whatever is added. */
record TimeGrid(long origin, long step) {
    static final long NONE = Long.MIN_VALUE;
    static final TermBuilder T = new TermBuilder("an event time");

    /** Stops at the ends of the range. */
    static long plus(long time, long length) {
        long sum = time + length;
        if (time == NONE || (length < 0 && sum > time)) {
            return NONE;
        }
        return length > 0 && sum < time ? Long.MAX_VALUE : sum;
    }

    /** The last point that is not after the time. */
    long floor(long time) {
        return plus(time, -Math.floorMod(Math.floorMod(time, step) - Math.floorMod(origin, step), step));
    }

    Term floor(Term time) {
        Term rest = T.remainder(T.subtract(time, Literal.of(Math.floorMod(origin, step))), Literal.of(step));
        return T.subtract(
                T.subtract(time, rest), T.choose(T.less(rest, Literal.of(0)), Literal.of(step), Literal.of(0)));
    }
}
