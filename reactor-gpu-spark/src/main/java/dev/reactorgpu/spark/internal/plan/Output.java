package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.exec.Part;
import dev.reactorgpu.spark.internal.stage.Intake;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * What a stage has left in Spark's shuffle.
 *
 * @param bytes for each bucket
 */
public record Output(int stage, Schema schema, Routing routing, long rows, long[] bytes) {
    public long totalBytes() {
        return LongStream.of(bytes).sum();
    }

    TaskPlan read(int from, int to) {
        return TaskPlan.reading(schema, new Intake.Buckets(stage, from, to, routing instanceof Routing.ByTask));
    }

    TaskPlan readAll() {
        return read(0, bytes.length);
    }

    /** A task for the buckets between each two neighbouring bounds. */
    Fragment read(List<Integer> bounds) {
        List<TaskPlan> tasks = IntStream.range(1, bounds.size())
                .mapToObj(i -> read(bounds.get(i - 1), bounds.get(i)))
                .toList();
        return new Fragment(
                tasks, routing instanceof Routing.ByHash hash ? Part.of(hash.keys(), hash.count(), 0) : null, bounds);
    }
}
