package dev.reactorgpu.internal.host;

import java.util.Arrays;

/** A growing list of half-open row ranges, in the order in which they are wanted. Neighbours are joined. */
public final class RowRanges {
    private int[] bounds = new int[8];
    private int size;
    private long rows;

    /** Single rows that are spread over so many. */
    public static RowRanges evenly(int rows, int most) {
        RowRanges ranges = new RowRanges();
        int count = Math.min(rows, most);
        for (int i = 0; i < count; i++) {
            int row = (int) ((2L * i + 1) * rows / (2L * count));
            ranges.add(row, row + 1);
        }
        return ranges;
    }

    public static RowRanges of(int from, int to) {
        return new RowRanges().add(from, to);
    }

    public RowRanges add(int from, int to) {
        if (from == to) {
            return this;
        }
        rows += to - from;
        if (size > 0 && bounds[2 * size - 1] == from) {
            bounds[2 * size - 1] = to;
            return this;
        }
        if (2 * size == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        bounds[2 * size] = from;
        bounds[2 * size++ + 1] = to;
        return this;
    }

    /** The rows that are in both. Each one's ranges must ascend. */
    public RowRanges intersect(RowRanges other) {
        RowRanges both = new RowRanges();
        for (int i = 0, j = 0; i < size && j < other.size; ) {
            int from = Math.max(from(i), other.from(j));
            both.add(from, Math.max(from, Math.min(to(i), other.to(j))));
            if (to(i) < other.to(j)) {
                i++;
            } else {
                j++;
            }
        }
        return both;
    }

    public int size() {
        return size;
    }

    public int from(int index) {
        return bounds[2 * index];
    }

    public int to(int index) {
        return bounds[2 * index + 1];
    }

    public long rows() {
        return rows;
    }
}
