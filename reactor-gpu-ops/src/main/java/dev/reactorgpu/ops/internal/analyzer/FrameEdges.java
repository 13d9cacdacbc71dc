package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.SlidingFrame;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Resolves the ends of a frame against the window's sort keys. */
final class FrameEdges {
    private static final long SECONDS_IN_DAY = 86_400;

    private FrameEdges() {}

    static SlidingFrame.@Nullable Edge start(UnresolvedFrame frame, Ordering order, TermBuilder t) {
        return edge(frame, frame.start(), RoundingMode.CEILING, order, t);
    }

    static SlidingFrame.@Nullable Edge end(UnresolvedFrame frame, Ordering order, TermBuilder t) {
        return edge(frame, frame.end(), RoundingMode.FLOOR, order, t);
    }

    private static SlidingFrame.@Nullable Edge edge(
            UnresolvedFrame frame,
            UnresolvedFrame.@Nullable Distance distance,
            RoundingMode inwards,
            Ordering order,
            TermBuilder t) {
        if (distance == null) {
            return null;
        } else if (!frame.byKey()) {
            return new SlidingFrame.RowsAway(distance.amount().longValueExact());
        } else if (distance.amount().signum() == 0) {
            List<Term> keys = List.copyOf(order.keys());
            return new SlidingFrame.AtKeys(keys, order.orders(), keys);
        } else if (order.keys().size() != 1) {
            throw t.error("a range with a distance needs one sort key, but the window has "
                    + order.keys().size());
        }
        Symbol column = order.keys().get(0);
        Term amount = amount(distance, inwards, column.type(), t);
        Term key = column.type().isNumber() ? column : t.call(CastFunctions.RETYPE, ValueType.INT64, column);
        Term target = order.orders().get(0).descending() ? t.subtract(key, amount) : t.add(key, amount);
        return new SlidingFrame.AtKeys(List.of(t.cast(key, target.type())), order.orders(), List.of(t.key(target)));
    }

    /** The distance in the key's own units. */
    private static Term amount(UnresolvedFrame.Distance distance, RoundingMode inwards, ValueType key, TermBuilder t) {
        BigDecimal amount = distance.amount();
        if (distance.isTime()) {
            amount = key.is(Kind.DATE)
                    ? amount.divide(BigDecimal.valueOf(SECONDS_IN_DAY), 0, inwards)
                    : amount.multiply(BigDecimal.valueOf(Types.unitsPerSecond(unit(key, t))));
        } else if (!key.isNumber() && !key.is(Kind.DATE)) {
            throw t.error("the sort key is " + key + ", but a range of numbers needs a number or a date."
                    + " For a timestamp, give a Duration");
        }
        if (key.is(Kind.FLOAT)) {
            return Literal.of(amount.doubleValue());
        }
        BigDecimal rounded = amount.setScale(key.scale(), inwards);
        if (key.is(Kind.DECIMAL)
                ? rounded.precision() > ValueType.MAX_PRECISION
                : rounded.toBigInteger().bitLength() >= Long.SIZE) {
            throw t.error("the distance " + distance + " is too large for a sort key of " + key);
        }
        return key.is(Kind.DECIMAL) ? Literal.of(rounded) : Literal.of(rounded.longValueExact());
    }

    private static TimeUnit unit(ValueType key, TermBuilder t) {
        if (key.arrow() instanceof ArrowType.Timestamp timestamp) {
            return timestamp.getUnit();
        } else if (key.arrow() instanceof ArrowType.Duration duration) {
            return duration.getUnit();
        } else if (key.arrow() instanceof ArrowType.Time time) {
            return time.getUnit();
        }
        throw t.error("the sort key is " + key
                + ", but a range of elapsed time needs a date, a timestamp, a time or a duration");
    }
}
