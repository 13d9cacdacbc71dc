package dev.reactorgpu.spark.internal.stage;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.spark.internal.block.Block;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt of a task put out.
 *
 * @param schema null if there was no table
 * @param bytes for each bucket that has any
 * @param blocks all of them by their buckets, if they are small enough to come with the report
 */
public record TaskReport(
        int task,
        Executor executor,
        @Nullable Schema schema,
        long rows,
        int blockCount,
        Map<Integer, Long> bytes,
        @Nullable Map<Integer, List<Block>> blocks) {
    /**
     * Where a task ran.
     *
     * @param location as Spark spells a preferred one
     */
    public record Executor(String location, BackendKind backend, long deviceBudget) {}

    /** Blocks carry no schema, so all the tables of a stage must have one. */
    public static Schema agreed(@Nullable Schema known, Schema next) {
        if (known != null && !known.getFields().equals(next.getFields())) {
            throw new GpuException("The tables of one stage must have one schema, but in a later one "
                    + SchemaDifference.between(next.getFields(), known.getFields(), Field::equals) + ".");
        }
        return next;
    }
}
