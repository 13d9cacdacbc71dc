package dev.reactorgpu.internal.memory;

/**
 * What one pipeline has of a context. A table belongs to the pipeline whose step first had it on the device.
 *
 * @param deviceBytes of its tables on the device, without what its running steps have reserved
 * @param spilledBytes of its tables in host memory or on disk
 */
public record Holdings(int tables, long deviceBytes, long spilledBytes, int runningSteps, int waitingSteps) {
    public static final Holdings NONE = new Holdings(0, 0, 0, 0, 0);

    static Holdings of(TableCell cell) {
        return new Holdings(1, cell.resident ? cell.bytes() : 0, cell.resident ? 0 : cell.bytes(), 0, 0);
    }

    Holdings plus(Holdings other) {
        return new Holdings(
                tables + other.tables,
                deviceBytes + other.deviceBytes,
                spilledBytes + other.spilledBytes,
                runningSteps + other.runningSteps,
                waitingSteps + other.waitingSteps);
    }
}
