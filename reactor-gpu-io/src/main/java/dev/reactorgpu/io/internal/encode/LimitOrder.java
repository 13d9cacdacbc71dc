package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.Type;

/** The order of a leaf's logical type, for values as {@link Limits} hold them. */
final class LimitOrder {
    private LimitOrder() {}

    static Comparator<byte[]> of(SchemaWriter.LeafPath leaf) {
        ArrowType type = leaf.field().getType();
        Type physical = leaf.element().type;
        if (type instanceof ArrowType.FloatingPoint) {
            return Comparator.comparingLong(LimitOrder::rankOfFloat);
        } else if (physical == Type.BYTE_ARRAY || physical == Type.FIXED_LEN_BYTE_ARRAY) {
            return type instanceof ArrowType.Decimal ? Comparator.comparing(BigInteger::new) : Arrays::compareUnsigned;
        } else if (type instanceof ArrowType.Int integer && !integer.getIsSigned()) {
            return (a, b) -> Long.compareUnsigned(leftAligned(a), leftAligned(b));
        }
        return Comparator.comparingLong(LimitOrder::leftAligned);
    }

    /** A float of any width is a sign and a magnitude. */
    private static long rankOfFloat(byte[] number) {
        long bits = leftAligned(number);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    /** A little-endian number of up to 8 bytes in the highest bits, so that its sign is the result's. */
    static long leftAligned(byte[] number) {
        long bits = 0;
        for (byte next : number) {
            bits = bits >>> 8 | (long) next << 56;
        }
        return bits;
    }
}
