package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.plan.StageOutput;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskReport;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.util.CollectionAccumulator;

/** What the tasks of one stage have reported. More arrives whenever Spark repeats one of them. Thread-safe. */
final class StageReports {
    private final CollectionAccumulator<byte[]> packed;
    private final SortedMap<Integer, TaskReport> latest = new TreeMap<>();
    private int attempts;

    StageReports(CollectionAccumulator<byte[]> packed) {
        this.packed = packed;
    }

    /** Of each task's latest attempt, in the order of the tasks. */
    synchronized List<TaskReport> latest() {
        attempts();
        return List.copyOf(latest.values());
    }

    /** How many have succeeded. It grows when Spark replaces a lost output. */
    synchronized int attempts() {
        for (List<byte[]> all = packed.value(); attempts < all.size(); attempts++) {
            TaskReport report = TaskSerialization.unpack(all.get(attempts), TaskReport.class);
            latest.put(report.task(), report);
        }
        return attempts;
    }

    /** The output as each task's latest attempt has it. */
    StageOutput output(int stage, RowType planned, Routing routing) {
        List<TaskReport> reports = latest();
        long[] bytes = new long[routing.buckets(reports.size())];
        SortedMap<Integer, List<Block>> reported = new TreeMap<>();
        Schema schema = null;
        for (TaskReport report : reports) {
            report.bytes().forEach((bucket, size) -> bytes[bucket] += size);
            requireNonNullElse(report.blocks(), Map.<Integer, List<Block>>of())
                    .forEach((bucket, blocks) -> reported.merge(bucket, blocks, Lists::concat));
            schema = report.schema() == null ? schema : TaskReport.agreed(schema, report.schema());
        }
        // Only the tasks know the columns after a user's last operator. There are none if no task had a table.
        RowType columns = routing instanceof Routing.BySinkKeys
                ? new SymbolAllocator().columns(schema != null ? schema : new Schema(List.of()))
                : planned;
        return new StageOutput(
                stage,
                columns,
                routing,
                reports.stream().mapToLong(TaskReport::rows).sum(),
                reports.stream().mapToLong(TaskReport::blockCount).sum(),
                bytes,
                reports.stream()
                        .mapToLong(report -> report.executor().deviceBudget())
                        .min()
                        .orElseThrow(),
                reports.stream().allMatch(report -> report.blocks() != null) ? reported : null);
    }
}
