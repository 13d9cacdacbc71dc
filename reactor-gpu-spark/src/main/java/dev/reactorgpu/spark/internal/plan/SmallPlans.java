package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.SearchNode;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells which work costs less than a stage does. */
final class SmallPlans {
    private SmallPlans() {}

    /** Whether its cost goes with its bytes. That of a user's function is unknown, and comparing vectors costs far more. */
    static boolean isRelational(Stream<Plan> steps) {
        return steps.map(Plan::node)
                .noneMatch(node -> node instanceof TransformNode
                        || node instanceof MapGroupsNode
                        || node instanceof EarlierMatchNode
                        || node instanceof SearchNode);
    }

    static boolean isSmall(Plan plan, PlanEstimator estimator, Sizing sizing) {
        return estimator.scannedBytes(plan) < sizing.smallBytes()
                && estimator.bytes(plan) < sizing.smallBytes()
                && isRelational(plan.walk());
    }

    /** What any task can run to get the fragment's very rows, if that is small. */
    static Optional<TaskPlan> copy(Fragment fragment, Sizing sizing) {
        return Optional.of(fragment.tasks().get(0))
                .filter(only -> fragment.isSingle()
                        && only.isRepeatable()
                        && isSmall(only.plan(), new PlanEstimator(new Query(only.plan(), List.of())), sizing));
    }
}
