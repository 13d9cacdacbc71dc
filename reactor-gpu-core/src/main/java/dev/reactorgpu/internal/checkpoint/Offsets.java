package dev.reactorgpu.internal.checkpoint;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** For each partition of a source, the offset of the last record that is included. A partition that is missing has none included. */
public record Offsets(Map<String, Long> last) {
    public static final Offsets NONE = new Offsets(Map.of());

    public Offsets {
        last = Collections.unmodifiableMap(new TreeMap<>(last));
    }

    public boolean includes(String partition, long offset) {
        Long known = last.get(partition);
        return known != null && offset <= known;
    }

    /** Whether it includes every record that the other does. */
    public boolean covers(Offsets other) {
        return other.last.entrySet().stream().allMatch(entry -> includes(entry.getKey(), entry.getValue()));
    }

    /** Includes the records of both. */
    public Offsets with(Map<String, Long> more) {
        Map<String, Long> both = new TreeMap<>(last);
        more.forEach((partition, offset) -> both.merge(partition, offset, Math::max));
        return new Offsets(both);
    }
}
