package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.spark.internal.block.RowSpan;
import dev.reactorgpu.spark.internal.stage.Output;
import dev.reactorgpu.spark.internal.stage.Routing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns sizes into numbers of tasks, and into choices. One task fills an executor's GPU, and builds a broadcast side only once there. So a stage has
 * one for each executor, unless those would be too large or tiny.
 *
 * @param taskBytes the most that a task should read
 * @param broadcastBytes what a side of a join must be below to go to every task, or null to let the executors' budget decide
 * @param deviceBudget of an executor, as far as that is known before any task has run
 */
public record Sizing(
        int executors, long taskBytes, @Nullable Long broadcastBytes, long deviceBudget) {
    private static final int SMALLEST_TASK_PARTS = 1024;
    private static final int BUCKETS_FOR_EXECUTOR = 8;
    private static final int MOST_BUCKETS = 2000;

    /** A join builds on an eighth of the budget at most, and that includes its index. */
    private static final int BROADCASTS_IN_BUDGET = 16;

    /** By default, this part of a task is one batch. */
    private static final int SMALL_PARTS = 64;

    private static final long REPORT_BYTES = 256 * 1024;
    private static final long RESULT_REPORT_BYTES = 8 * Sizes.MIB;
    private static final long PAGE_BYTES = 64 * Sizes.MIB;
    private static final long FILE_BYTES = 64 * 1024;

    private long smallestTask() {
        return Math.max(1, taskBytes / SMALLEST_TASK_PARTS);
    }

    /** Whole waves of tasks, or fewer if they would be tiny. */
    int tasksFor(long bytes) {
        long waves = (Math.max(1, bytes) - 1) / taskBytes / executors + 1;
        return (int) Sizes.clamp(bytes / smallestTask(), 1, Math.min(Integer.MAX_VALUE, waves * executors));
    }

    /** Rows are hashed before their size is known, so into many buckets. A task then reads as many as suit it. */
    int buckets() {
        return Math.min(MOST_BUCKETS, BUCKETS_FOR_EXECUTOR * executors);
    }

    /** What a broadcast must be below on executors with this budget. */
    long broadcastLimit(long budget) {
        return broadcastBytes != null ? broadcastBytes : budget / BROADCASTS_IN_BUDGET;
    }

    /** Below this, reading some rows in every task costs less than a stage does. */
    long smallBytes() {
        return Math.min(taskBytes / SMALL_PARTS, broadcastLimit(deviceBudget));
    }

    /** Whether one task reads so many bytes of an exchange in about the time that a stage costs. */
    boolean suitsOneTask(long bytes) {
        return bytes < taskBytes / SMALL_PARTS / 2;
    }

    /** Whether giving every executor so many bytes moves no more than writing and reading the other side would. That one's size may be NaN. */
    boolean isWorthCopying(double bytes, double otherBytes) {
        return bytes < smallBytes() || !(bytes * (executors - 1) > 2 * otherBytes);
    }

    /** A range of a sort reads two blocks of each run in part, so those are small. */
    Routing sorted(Ordering order) {
        return new Routing.Sorted(order, buckets(), Sizes.clamp(smallestTask() / 4, 1, RowSpan.BLOCK_BYTES));
    }

    /** About how much of a result one job brings to the driver. */
    public long pageBytes() {
        return Math.min(PAGE_BYTES, taskBytes);
    }

    /** For a stage with so many tasks. A result may come with the reports up to a page, and another output if it can go on with the next stage's tasks. */
    public Output output(Routing routing, int tasks) {
        boolean isResult = routing instanceof Routing.ByTask own && own.pages() > 1;
        long reported = isResult
                ? Math.min(RESULT_REPORT_BYTES, pageBytes() / tasks)
                : Math.min(REPORT_BYTES, smallestTask()) / tasks;
        return new Output(routing, reported, Math.min(FILE_BYTES, smallestTask()));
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
