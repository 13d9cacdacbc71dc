package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.operator.HashPartition;
import dev.reactorgpu.ops.internal.plan.Distribution;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.spark.internal.stage.StageInput;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stage that is still growing. Its rows are those of its tasks, one task after the other.
 *
 * @param hashed if set, the keys by whose hash the rows came to their tasks
 * @param bounds then, where each task's buckets begin, and their count
 */
public record Fragment(List<TaskPlan> tasks, @Nullable HashPartition hashed, List<Integer> bounds) {
    public static Fragment of(List<TaskPlan> tasks) {
        return new Fragment(tasks, null, List.of());
    }

    public RowType columns() {
        return tasks.get(0).plan().output();
    }

    /** The bytes of earlier stages that each of several tasks reads. */
    public long broadcastBytes() {
        return tasks.get(0)
                .leaves(StageInput.class)
                .filter(this::isBroadcast)
                .mapToLong(StageInput::bytes)
                .sum();
    }

    boolean isBroadcast(StageInput input) {
        return !isSingle()
                && Stream.of(tasks.get(0), tasks.get(tasks.size() - 1))
                        .allMatch(task -> task.leaves(StageInput.class).anyMatch(input::equals));
    }

    boolean isSingle() {
        return tasks.size() == 1;
    }

    boolean meets(Distribution distribution) {
        return isSingle()
                || distribution.accept(new Distribution.Visitor<Boolean>() {
                    @Override
                    public Boolean any() {
                        return true;
                    }

                    @Override
                    public Boolean single() {
                        return false;
                    }

                    @Override
                    public Boolean hashed(List<Symbol> keys) {
                        return hashed != null && hashed.keysAmong(keys).isPresent();
                    }

                    @Override
                    public Boolean ranges(Ordering ordering) {
                        return false;
                    }
                });
    }

    /** Applies a node to the rows of each task. */
    Fragment then(UnaryNode node) {
        List<TaskPlan> next = tasks.stream().map(task -> task.then(node)).toList();
        return new Fragment(next, HashPartition.follow(hashed, next.get(0).plan()::copiesOf), bounds);
    }
}
