package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.io.internal.format.NanCount;
import dev.reactorgpu.io.internal.format.NewerLogicalType;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** A lower and an upper bound of some values, none of them a NaN. They are plain values, and text has no length. */
@SuppressWarnings("ArrayRecordComponent") // Limits are never compared as a whole.
record Limits(byte[] min, byte[] max) {
    /** A longer limit is left out. */
    static final int LONGEST = 512;

    /** Takes over the arrays. Returns null if the leaf's values have no order. */
    static @Nullable Limits of(SchemaWriter.LeafPath leaf, byte[] min, byte[] max) {
        if (NewerLogicalType.isSpatial(leaf.element().logicalType)) {
            return null;
        } else if (isFloating(leaf)) {
            // The format wants -0.0 for a minimum of zero and 0.0 for a maximum.
            signZero(min, (byte) 0x80);
            signZero(max, (byte) 0);
        }
        return new Limits(min, max);
    }

    static boolean isFloating(SchemaWriter.LeafPath leaf) {
        return leaf.field().getType() instanceof ArrowType.FloatingPoint;
    }

    private static void signZero(byte[] number, byte sign) {
        int last = number.length - 1;
        if ((number[last] & 0x7F) == 0 && IntStream.range(0, last).allMatch(i -> number[i] == 0)) {
            number[last] = sign;
        }
    }

    boolean isTooLong() {
        return Math.max(min.length, max.length) > LONGEST;
    }

    /** The limits must be values of the chunk. */
    void addTo(Statistics statistics, SchemaWriter.LeafPath leaf) {
        if (isTooLong()) {
            return;
        } else if (isFloating(leaf)) {
            NanCount.setToZero(statistics);
        }
        statistics
                .setMin_value(min)
                .setMax_value(max)
                .setIs_min_value_exact(true)
                .setIs_max_value_exact(true);
    }
}
