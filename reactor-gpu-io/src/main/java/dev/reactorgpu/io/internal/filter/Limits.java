package dev.reactorgpu.io.internal.filter;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.schema.Binding;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * The least and the greatest integer that a column stores: its values, days or ticks, or a decimal's digits. Unlike {@link
 * Bounds} it takes no buffer, so it is cheap enough to read for every chunk of a dataset.
 */
public record Limits(long min, long max) implements Serializable {
    /** Of rows that are all null. */
    public static final Limits NONE = new Limits(Long.MAX_VALUE, Long.MIN_VALUE);

    /** Returns null if the statistics do not say, or the column is of another kind. */
    public static @Nullable Limits of(Footer footer, Binding column, @Nullable Statistics statistics, long rows) {
        if (statistics == null
                || !column.node().isLeaf()
                || !column.isExact()
                || !isSigned(column.target().getType())) {
            return null;
        } else if (statistics.isSetNull_count() && statistics.null_count == rows) {
            return NONE;
        }
        byte[][] stored = Bounds.trustedLimits(footer, column.node(), statistics);
        Long min = stored.length == 0
                ? null
                : decode(stored[0], column.node().leaf().type());
        Long max = stored.length == 0
                ? null
                : decode(stored[1], column.node().leaf().type());
        return min == null || max == null || min > max ? null : new Limits(min, max);
    }

    private static boolean isSigned(ArrowType type) {
        return switch (type.getTypeID()) {
            case Int -> ((ArrowType.Int) type).getIsSigned();
            case Decimal, Date, Timestamp -> true;
            default -> false;
        };
    }

    private static @Nullable Long decode(byte[] bytes, Type type) {
        ByteBuffer plain = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (type == Type.INT32) {
            return bytes.length == Integer.BYTES ? Long.valueOf(plain.getInt()) : null;
        } else if (type == Type.INT64) {
            return bytes.length == Long.BYTES ? Long.valueOf(plain.getLong()) : null;
        }
        BigInteger digits = bytes.length == 0 ? null : new BigInteger(bytes);
        return digits != null && digits.bitLength() < Long.SIZE ? Long.valueOf(digits.longValue()) : null;
    }

    public Limits union(Limits other) {
        return new Limits(Math.min(min, other.min), Math.max(max, other.max));
    }

    /** How many integers lie within it. */
    public double count() {
        return Math.max(0, (double) max - (double) min + 1);
    }
}
