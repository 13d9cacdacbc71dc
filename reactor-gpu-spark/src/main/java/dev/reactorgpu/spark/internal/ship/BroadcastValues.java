package dev.reactorgpu.spark.internal.ship;

import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.broadcast.Broadcast;

/** Unpacks each broadcast once on an executor, so that its tasks share the value. */
final class BroadcastValues {
    /** An executor keeps a broadcast's array until the driver destroys it. */
    private static final Map<byte[], Object> UNPACKED = new WeakHashMap<>();

    private BroadcastValues() {}

    static <T> T unpacked(Broadcast<byte[]> serialized, Class<T> type) {
        byte[] bytes = serialized.value();
        synchronized (UNPACKED) {
            return type.cast(UNPACKED.computeIfAbsent(bytes, key -> TaskSerialization.unpack(key, type)));
        }
    }
}
