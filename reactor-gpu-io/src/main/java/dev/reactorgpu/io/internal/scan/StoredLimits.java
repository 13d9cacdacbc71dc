package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.LegacyCalendar;
import dev.reactorgpu.io.internal.format.PageStatistics;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.value.Malformed;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** The least and the greatest value of a chunk as they are stored, where the footer gives them in their type's order. */
record StoredLimits(byte[] min, byte[] max) {
    /** Spark puts its own, older Parquet structures before ours, and they lack this order. */
    private static final ColumnOrder.@Nullable _Fields TOTAL_ORDER =
            ColumnOrder._Fields.findByName("IEEE_754_TOTAL_ORDER");

    /** No usual writer shortens a limit to less. */
    private static final int SHORTEST_CUT = 16;

    static @Nullable StoredLimits of(Footer footer, ParquetField node, Statistics statistics) {
        StoredLimits limits = null;
        if (statistics.isSetMin_value() && statistics.isSetMax_value() && hasKnownOrder(footer, node)) {
            limits = new StoredLimits(statistics.getMin_value(), statistics.getMax_value());
        } else if (statistics.isSetMin() && statistics.isSetMax() && sortsAsSigned(node)) {
            limits = new StoredLimits(statistics.getMin(), statistics.getMax());
        }
        return limits != null && node.leaf().type() != Type.INT96 && limits.arePlausible(node) ? limits : null;
    }

    /** Both orders of floats leave NaN out of the limits, unless a chunk has nothing else. */
    private static boolean hasKnownOrder(Footer footer, ParquetField node) {
        List<ColumnOrder> orders = footer.metadata().column_orders;
        if (orders == null || node.leaf().index() >= orders.size()) {
            return false;
        }
        ColumnOrder order = orders.get(node.leaf().index());
        return order.isSetTYPE_ORDER()
                || (TOTAL_ORDER != null
                        && order.isSet(TOTAL_ORDER)
                        && node.field().getType() instanceof ArrowType.FloatingPoint);
    }

    /** The old statistics compared everything as signed, bytes included. */
    private static boolean sortsAsSigned(ParquetField node) {
        return !isBytes(node) && !isUnsigned(node);
    }

    private static boolean isBytes(ParquetField node) {
        return node.leaf().type() == Type.BYTE_ARRAY || node.leaf().type() == Type.FIXED_LEN_BYTE_ARRAY;
    }

    private static boolean isUnsigned(ParquetField node) {
        return node.field().getType() instanceof ArrowType.Int integer && !integer.getIsSigned();
    }

    /** A minimum above the maximum gives away a writer's fault, also one that nobody has listed. */
    private boolean arePlausible(ParquetField node) {
        ArrowType type = node.field().getType();
        if (type instanceof ArrowType.FloatingPoint) {
            // ChunkStatistics compares them once they are decoded.
            return true;
        } else if (isBytes(node) && !(type instanceof ArrowType.Decimal)) {
            return Arrays.compareUnsigned(min, max) <= 0;
        }
        BigInteger least = integer(min, node);
        BigInteger greatest = integer(max, node);
        LegacyCalendar calendar = node.leaf().calendar();
        return least != null
                && greatest != null
                && least.compareTo(greatest) <= 0
                && (calendar == null || !calendar.affects(least.longValue()));
    }

    /** Those of the two that some row has, bit for bit. Writers shorten long limits, and choose the sign of a zero. */
    List<byte[]> actualValues(ParquetField node, Statistics statistics) {
        List<byte[]> values = new ArrayList<>();
        if (statistics.isSetIs_min_value_exact() ? statistics.is_min_value_exact : min.length < SHORTEST_CUT) {
            values.add(min);
        }
        if (statistics.isSetIs_max_value_exact() ? statistics.is_max_value_exact : max.length < SHORTEST_CUT) {
            values.add(max);
        }
        if (node.field().getType() instanceof ArrowType.FloatingPoint) {
            values.removeIf(value -> !(Math.abs(floating(value)) > 0));
        }
        return values;
    }

    /** Throws {@link Malformed} if the pages' limits break the order that they claim, or fall short of the chunk's. */
    static void checkPages(Footer footer, ParquetField node, @Nullable Statistics chunk, PageStatistics index) {
        List<StoredLimits> pages = new ArrayList<>();
        boolean complete = true;
        for (int i = 0; i < index.pages().size(); i++) {
            Statistics page = index.pages().get(i);
            StoredLimits limits = of(footer, node, page);
            if (limits != null) {
                pages.add(limits);
            } else {
                complete &= page.null_count
                        == index.locations().endRow(i) - index.locations().firstRow(i);
            }
        }
        int direction =
                index.order() == BoundaryOrder.ASCENDING ? 1 : index.order() == BoundaryOrder.DESCENDING ? -1 : 0;
        for (int i = 1; direction != 0 && i < pages.size(); i++) {
            Malformed.unless(
                    direction * compare(pages.get(i - 1).min, pages.get(i).min, node) <= 0
                            && direction * compare(pages.get(i - 1).max, pages.get(i).max, node) <= 0,
                    "a column index is not in the order that it claims");
        }
        StoredLimits whole = chunk == null || !complete ? null : of(footer, node, chunk);
        if (whole != null && chunk != null) {
            for (byte[] value : whole.actualValues(node, chunk)) {
                Malformed.unless(
                        pages.stream()
                                .anyMatch(page ->
                                        compare(page.min, value, node) <= 0 && compare(page.max, value, node) >= 0),
                        "a column index lacks a value of its chunk");
            }
        }
    }

    /** For plausible limits. A float that is NaN or of an unusual width equals everything. */
    private static int compare(byte[] a, byte[] b, ParquetField node) {
        ArrowType type = node.field().getType();
        if (type instanceof ArrowType.FloatingPoint) {
            return floating(a) < floating(b) ? -1 : floating(a) > floating(b) ? 1 : 0;
        } else if (isBytes(node) && !(type instanceof ArrowType.Decimal)) {
            return Integer.signum(Arrays.compareUnsigned(a, b));
        }
        return requireNonNull(integer(a, node)).compareTo(requireNonNull(integer(b, node)));
    }

    static double floating(byte[] limit) {
        ByteBuffer bytes = ByteBuffer.wrap(limit).order(ByteOrder.LITTLE_ENDIAN);
        return limit.length == Double.BYTES
                ? bytes.getDouble()
                : limit.length == Float.BYTES ? bytes.getFloat() : Double.NaN;
    }

    /** A limit of a column of integers, times or decimals, or null if it has the wrong length. */
    static @Nullable BigInteger integer(byte[] limit, ParquetField node) {
        if (isBytes(node)) {
            return limit.length == 0 ? null : new BigInteger(limit);
        } else if (limit.length != node.leaf().width()) {
            return null;
        }
        byte[] bigEndian = new byte[limit.length];
        for (int i = 0; i < limit.length; i++) {
            bigEndian[i] = limit[limit.length - 1 - i];
        }
        return isUnsigned(node) ? new BigInteger(1, bigEndian) : new BigInteger(bigEndian);
    }
}
