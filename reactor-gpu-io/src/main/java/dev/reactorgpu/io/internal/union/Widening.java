package dev.reactorgpu.io.internal.union;

import dev.reactorgpu.internal.host.Types;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The type that holds every value of two others exactly. */
public final class Widening {
    private static final int MAX_PRECISION = 76;

    private Widening() {}

    /** Whether values mean the same in both types. Instants do, whichever zone they are shown in. */
    public static boolean isSame(ArrowType a, ArrowType b) {
        if (a instanceof ArrowType.Timestamp left && b instanceof ArrowType.Timestamp right) {
            return left.getUnit() == right.getUnit() && (left.getTimezone() == null) == (right.getTimezone() == null);
        }
        return a.equals(b);
    }

    /** Returns null if there is none. Takes types without children. */
    public static @Nullable ArrowType common(ArrowType a, ArrowType b) {
        if (isSame(a, b) || b instanceof ArrowType.Null) {
            return a;
        } else if (a instanceof ArrowType.Null) {
            return b;
        } else if (a instanceof ArrowType.Int left && b instanceof ArrowType.Int right) {
            boolean signed = left.getIsSigned() || right.getIsSigned();
            int bits = Math.max(bitsFor(left, signed), bitsFor(right, signed));
            return bits > 64 ? null : new ArrowType.Int(bits, signed);
        } else if (a instanceof ArrowType.FloatingPoint left && b instanceof ArrowType.FloatingPoint right) {
            return left.getPrecision().compareTo(right.getPrecision()) > 0 ? a : b;
        } else if (a instanceof ArrowType.Int integer && b instanceof ArrowType.FloatingPoint) {
            return integer.getBitWidth() > 32 ? null : new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
        } else if (a instanceof ArrowType.FloatingPoint && b instanceof ArrowType.Int) {
            return common(b, a);
        } else if (a instanceof ArrowType.Decimal left && b instanceof ArrowType.Decimal right) {
            int scale = Math.max(left.getScale(), right.getScale());
            int precision =
                    scale + Math.max(left.getPrecision() - left.getScale(), right.getPrecision() - right.getScale());
            return precision > MAX_PRECISION ? null : Types.decimal(precision, scale);
        } else if (a instanceof ArrowType.Timestamp left
                && b instanceof ArrowType.Timestamp right
                && (left.getTimezone() == null) == (right.getTimezone() == null)) {
            TimeUnit unit = left.getUnit().compareTo(right.getUnit()) > 0 ? left.getUnit() : right.getUnit();
            return new ArrowType.Timestamp(unit, left.getTimezone());
        }
        return null;
    }

    private static int bitsFor(ArrowType.Int type, boolean signed) {
        return signed && !type.getIsSigned() ? 2 * type.getBitWidth() : type.getBitWidth();
    }
}
