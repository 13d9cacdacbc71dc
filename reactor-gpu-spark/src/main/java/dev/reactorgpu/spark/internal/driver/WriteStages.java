package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.io.internal.write.DatasetWrite;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.spark.internal.plan.Fragment;
import dev.reactorgpu.spark.internal.plan.StagePlanner;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The stages of a write, up to the files that its tasks have staged. */
final class WriteStages {
    private WriteStages() {}

    /** Takes the operator that follows the plan in each task, if there is one. */
    static List<StagedFiles> run(
            StagePlanner planner,
            SparkStager stager,
            @Nullable TableOperator last,
            DatasetWrite write,
            boolean shuffles) {

        Fragment fragment = planner.lastStage();
        if (last != null) {
            fragment = Fragment.of(
                    fragment.tasks().stream().map(task -> task.endingIn(last)).toList());
        }
        if (shuffles) {
            fragment = planner.exchanges()
                    .bySinkKeys(fragment, write.handle().spec().keys());
            if (fragment.columns().size() == 0) {
                return List.of();
            }
        }
        List<StagedFiles> staged = stager.write(fragment, write.handle(), false);
        Optional<Schema> schema = staged.stream()
                .flatMap(part -> Stream.ofNullable(part.schema()))
                .findFirst();
        if (schema.isPresent()
                && write.needsFileForSchema()
                && staged.stream().allMatch(part -> part.files().isEmpty())) {
            return stager.write(
                    Fragment.of(List.of(TaskPlan.withoutRows(new SymbolAllocator().columns(schema.get())))),
                    write.handle(),
                    true);
        }
        return staged;
    }
}
