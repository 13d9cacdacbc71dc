package dev.reactorgpu.sql;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Bounded caches. They take only a monitor, so that an event loop never parks in one. */
final class RecentlyUsed {
    private RecentlyUsed() {}

    /** A thread-safe map that drops the entry which has gone unused for the longest. */
    static <K, V> Map<K, V> map(int capacity) {
        return Collections.synchronizedMap(new LinkedHashMap<K, V>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
                return size() > capacity;
            }
        });
    }
}
