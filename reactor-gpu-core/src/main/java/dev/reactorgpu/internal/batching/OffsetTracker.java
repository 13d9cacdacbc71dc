package dev.reactorgpu.internal.batching;

import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows how far each partition has come, and which have yet to reach the next replay stop. The stops cut the records into spans, and the
 * last span has no end. It is for one thread at a time.
 */
final class OffsetTracker {
    private static final int SPARE_KEYS = 1024;

    private final Offsets stored;
    private final List<Offsets> stops;
    private final Map<String, Partition> byName = new HashMap<>();
    private final Map<Object, Partition> byKey = new HashMap<>();
    private final Map<String, Long> behind = new TreeMap<>();
    private int span;

    static final class Partition {
        private final String name;
        private boolean started;
        private long last;
        private int span;
        private RecordBatch.@Nullable LastOffset entry;

        private Partition(String name, @Nullable Long stored) {
            this.name = name;
            started = stored != null;
            last = stored == null ? 0 : stored;
        }

        /** The span of its latest record. */
        int span() {
            return span;
        }

        /** Notes that its latest record is in this batch. */
        void addTo(RecordBatch<?> batch) {
            if (entry != null && entry.batch == batch) {
                entry.offset = last;
            } else {
                entry = batch.reach(name, last);
            }
        }

        private boolean includes(long offset) {
            return started && offset <= last;
        }
    }

    OffsetTracker(Progress from) {
        stored = from.offsets();
        stops = from.replayStops();
        findPartitionsBehind();
    }

    /** Moves the record's partition on and returns it, or returns null if the record is included already. */
    @Nullable
    Partition admit(Object key, long offset) {
        Partition partition = byKey.get(key);
        if (partition == null) {
            // Keys that have no equals of their own would pile up.
            if (byKey.size() > byName.size() + SPARE_KEYS) {
                byKey.clear();
            }
            partition = named(key.toString());
            byKey.put(key, partition);
        }
        if (partition.includes(offset)) {
            return null;
        }
        partition.started = true;
        partition.last = offset;
        while (partition.span < stops.size() && !stops.get(partition.span).includes(partition.name, offset)) {
            partition.span++;
        }
        Long awaited = behind.isEmpty() ? null : behind.get(partition.name);
        if (awaited != null && offset >= awaited) {
            behind.remove(partition.name);
        }
        return partition;
    }

    private Partition named(String name) {
        return byName.computeIfAbsent(
                name, unused -> new Partition(name, stored.last().get(name)));
    }

    boolean isReplaying() {
        return span < stops.size();
    }

    boolean isAtStop() {
        return isReplaying() && behind.isEmpty();
    }

    /** The partitions that have not reached the next stop, each with the offset that it must reach. */
    Map<String, Long> behind() {
        return new TreeMap<>(behind);
    }

    /** Goes on to the next span, and returns the stop before it. */
    Offsets passStop() {
        Offsets stop = stops.get(span++);
        findPartitionsBehind();
        return stop;
    }

    private void findPartitionsBehind() {
        behind.clear();
        if (isReplaying()) {
            behind.putAll(stops.get(span).last());
            behind.entrySet().removeIf(stop -> named(stop.getKey()).includes(stop.getValue()));
        }
    }
}
