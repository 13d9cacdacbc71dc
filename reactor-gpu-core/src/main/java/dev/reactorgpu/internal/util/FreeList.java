package dev.reactorgpu.internal.util;

import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;

/** Hands out extents of a range of bytes, lowest first. Not thread-safe. */
public final class FreeList {
    private final TreeMap<Long, Long> lengthByStart = new TreeMap<>();
    private long used;

    public FreeList(long capacity) {
        lengthByStart.put(0L, capacity);
    }

    /** Returns the start of an extent, or -1 if no gap is large enough. */
    public long take(long length) {
        for (Iterator<Map.Entry<Long, Long>> gaps = lengthByStart.entrySet().iterator(); gaps.hasNext(); ) {
            Map.Entry<Long, Long> gap = gaps.next();
            long start = gap.getKey();
            long spare = gap.getValue() - length;
            if (spare >= 0) {
                gaps.remove();
                if (spare > 0) {
                    lengthByStart.put(start + length, spare);
                }
                used += length;
                return start;
            }
        }
        return -1;
    }

    public void giveBack(long start, long length) {
        used -= length;
        Long following = lengthByStart.remove(start + length);
        long joined = length + (following == null ? 0 : following);
        Map.Entry<Long, Long> before = lengthByStart.lowerEntry(start);
        if (before != null && before.getKey() + before.getValue() == start) {
            lengthByStart.put(before.getKey(), before.getValue() + joined);
        } else {
            lengthByStart.put(start, joined);
        }
    }

    public long used() {
        return used;
    }
}
