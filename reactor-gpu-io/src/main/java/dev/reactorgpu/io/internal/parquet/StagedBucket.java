package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the host's tasks of one bucket leave for the device, which needs all of their pages at once to be fast. No
 * task waits: the last one to end takes it all. The tasks are neighbours in their stage's order, so any place among them
 * will do for the result. Thread-safe.
 */
final class StagedBucket implements Resource {
    private final SortedMap<Integer, StagedRowGroups> byTask = new TreeMap<>();
    private int running;

    StagedBucket(int tasks) {
        running = tasks;
    }

    /** Takes ownership of a task's row groups, if it leaves any. The last task gets all of them in order, and others none. */
    synchronized List<StagedRowGroups> arrive(int task, @Nullable StagedRowGroups groups) {
        if (groups != null) {
            byTask.put(task, groups);
        }
        return --running == 0 ? takeAll() : List.of();
    }

    private synchronized List<StagedRowGroups> takeAll() {
        List<StagedRowGroups> all = List.copyOf(byTask.values());
        byTask.clear();
        return all;
    }

    @Override
    public void close() {
        Owned.closeAll(takeAll());
    }
}
