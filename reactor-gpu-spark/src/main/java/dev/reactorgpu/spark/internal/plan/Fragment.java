package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.exec.Part;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A stage that is still growing. Its rows are those of its tasks, one task after the other.
 *
 * @param hashed if set, the keys by whose hash the rows came to their tasks
 * @param bounds then, where each task's buckets begin, and their count
 */
public record Fragment(List<TaskPlan> tasks, @Nullable Part hashed, List<Integer> bounds) {
    public static Fragment of(List<TaskPlan> tasks) {
        return new Fragment(tasks, null, List.of());
    }

    public Schema schema() {
        return tasks.get(0).plan().schema();
    }

    boolean isSingle() {
        return tasks.size() == 1;
    }

    /** Whether rows with equal values of these columns are in one task. */
    boolean keepsTogether(List<String> keys) {
        return isSingle() || (hashed != null && hashed.keysAmong(keys).isPresent());
    }

    /** Applies a node to the rows of each task. */
    Fragment then(Node node) {
        List<TaskPlan> next = tasks.stream().map(task -> task.then(node)).toList();
        Part kept;
        if (node instanceof Node.Project project) {
            kept = Part.follow(hashed, project::copiesOf);
        } else if (node instanceof Node.Aggregate aggregate) {
            kept = Part.within(hashed, aggregate.keys());
        } else {
            kept = node instanceof Node.Apply
                    ? null
                    : Part.within(hashed, next.get(0).plan().names());
        }
        return new Fragment(next, kept, bounds);
    }
}
