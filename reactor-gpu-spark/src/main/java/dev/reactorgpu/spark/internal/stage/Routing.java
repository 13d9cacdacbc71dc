package dev.reactorgpu.spark.internal.stage;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.Ordering;
import java.util.List;

/** Which bucket of a stage's output each row goes to. Unless a kind says otherwise, each task has one bucket. */
public sealed interface Routing {
    String describe();

    /** Over how many readers the rows of one table may be spread. */
    default int spread() {
        return 1;
    }

    default int buckets(int tasks) {
        return tasks;
    }

    /** The bucket of a block, from its bucket within its table and the bytes that its task has put out before. */
    default int bucket(int task, int inTable, long bytesBefore) {
        return task;
    }

    /**
     * Each task has buckets of its own, which keep its order.
     *
     * @param pages how many. It goes on to the next when one has {@code pageBytes}
     */
    record ByTask(int pages, long pageBytes) implements Routing {
        public static final ByTask WHOLE = new ByTask(1, Long.MAX_VALUE);

        @Override
        public int buckets(int tasks) {
            return tasks * pages;
        }

        @Override
        public int bucket(int task, int inTable, long bytesBefore) {
            return task * pages + (int) Math.min(pages - 1, bytesBefore / pageBytes);
        }

        @Override
        public String describe() {
            return "in order";
        }
    }

    /** All tasks share the buckets. */
    sealed interface Hashed extends Routing {
        List<?> keys();

        @Override
        default int buckets(int tasks) {
            return spread();
        }

        @Override
        default int bucket(int task, int inTable, long bytesBefore) {
            return inTable;
        }

        @Override
        default String describe() {
            return "hashed by " + keys();
        }
    }

    /** Its keys are found by their names, since a user's last operator may have made them. */
    record BySinkKeys(List<String> keys, int spread) implements Hashed {}

    record ByHash(List<Symbol> keys, int spread) implements Hashed {}

    /** Each table is sorted, and its blocks know their first and last keys. So a reader can take any range of the keys. */
    record Sorted(Ordering order, int spread, long blockBytes) implements Routing {
        @Override
        public String describe() {
            return "in sorted runs of " + order.keys();
        }
    }

    /** Keeps the rows of each task, in order, whose number is a positive multiple of {@code step}. */
    record Sample(long step) implements Routing {
        @Override
        public String describe() {
            return "sampled";
        }
    }
}
