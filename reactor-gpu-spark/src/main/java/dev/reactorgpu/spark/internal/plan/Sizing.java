package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Turns sizes into numbers of tasks.
 *
 * @param slots how many tasks can run at once
 * @param taskBytes the most that a task should read
 * @param broadcastBytes the largest side of a join that is copied to every executor
 */
public record Sizing(int executors, int slots, long taskBytes, long broadcastBytes) {
    private static final int SMALLEST_TASK_PARTS = 1024;
    private static final int BUCKETS_FOR_SLOT = 8;
    private static final int MOST_BUCKETS = 2000;

    /** For a stage whose tasks each write a file for every key, and need no help to fill a GPU. */
    public Sizing withOneTaskForEachExecutor() {
        return new Sizing(executors, executors, taskBytes, broadcastBytes);
    }

    /** Whole waves of tasks, or fewer if they would be tiny. */
    int tasksFor(long bytes) {
        long worthwhile = bytes / Math.max(1, taskBytes / SMALLEST_TASK_PARTS);
        long waves = (Math.max(1, bytes) - 1) / taskBytes / slots + 1;
        return (int) Sizes.clamp(worthwhile, 1, Math.min(Integer.MAX_VALUE, waves * slots));
    }

    /** Rows are hashed before their size is known, so into many buckets. A task then reads as many as suit it. */
    int buckets() {
        return Math.min(MOST_BUCKETS, BUCKETS_FOR_SLOT * slots);
    }

    /** Groups neighbouring buckets into tasks of similar sizes. Returns where each begins, and the number of buckets. */
    List<Integer> bounds(long[] bytes) {
        long total = LongStream.of(bytes).sum();
        int tasks = tasksFor(total);
        List<Integer> bounds = new ArrayList<>(List.of(0));
        long before = 0;
        int current = -1;
        for (int bucket = 0; bucket < bytes.length; before += bytes[bucket++]) {
            if (bytes[bucket] > 0) {
                int task = (int) ((before + bytes[bucket] / 2.0) * tasks / total);
                if (current >= 0 && task > current) {
                    bounds.add(bucket);
                }
                current = task;
            }
        }
        bounds.add(bytes.length);
        return bounds;
    }
}
