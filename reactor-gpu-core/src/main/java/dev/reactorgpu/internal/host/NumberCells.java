package dev.reactorgpu.internal.host;

import org.apache.arrow.memory.util.Float16;

/** Reads the numbers of a column of any width. */
public final class NumberCells {
    private NumberCells() {}

    /** A uint64 may overflow. */
    public static long integer(HostColumn column, boolean signed, int row) {
        long value = column.getLong(row);
        return signed
                ? value
                : value & (-1L >>> (Long.SIZE - Byte.SIZE * column.layout().width()));
    }

    public static double floating(HostColumn column, int row) {
        long bits = column.getLong(row);
        return switch (column.layout().width()) {
            case 2 -> Float16.toFloat((short) bits);
            case 4 -> Float.intBitsToFloat((int) bits);
            default -> Double.longBitsToDouble(bits);
        };
    }
}
