package dev.reactorgpu.internal.util;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** One value for each {@link Counter}. Thread-safe. */
public final class Counters {
    private final Map<Counter, LongAdder> values = new EnumMap<>(Counter.class);
    private final Map<String, Long> decodedColumns = new ConcurrentHashMap<>();

    public Counters() {
        for (Counter counter : Counter.values()) {
            values.put(counter, new LongAdder());
        }
    }

    public void add(Counter counter, long amount) {
        requireNonNull(values.get(counter)).add(amount);
    }

    public void addDecodedColumns(String route, long amount) {
        decodedColumns.merge(route, amount, Long::sum);
    }

    /** A sorted copy. */
    public Map<String, Long> decodedColumns() {
        return Collections.unmodifiableMap(new TreeMap<>(decodedColumns));
    }

    public long get(Counter counter) {
        return requireNonNull(values.get(counter)).sum();
    }
}
