package dev.reactorgpu.io.internal.filter;

import dev.reactorgpu.internal.host.RowRanges;

/** Set operations on ascending ranges. They change neither operand. */
public final class RowSets {
    private RowSets() {}

    public static RowRanges intersection(RowRanges a, RowRanges b) {
        RowRanges both = new RowRanges();
        for (int i = 0, j = 0; i < a.size() && j < b.size(); ) {
            int to = Math.min(a.to(i), b.to(j));
            both.add(Math.min(to, Math.max(a.from(i), b.from(j))), to);
            if (a.to(i) == to) {
                i++;
            } else {
                j++;
            }
        }
        return both;
    }

    static RowRanges union(RowRanges a, RowRanges b) {
        RowRanges either = new RowRanges();
        for (int i = 0, j = 0, end = 0; i < a.size() || j < b.size(); ) {
            boolean fromA = j == b.size() || (i < a.size() && a.from(i) <= b.from(j));
            int from = Math.max(end, fromA ? a.from(i) : b.from(j));
            end = Math.max(end, fromA ? a.to(i++) : b.to(j++));
            either.add(from, end);
        }
        return either;
    }
}
