package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.cache.CacheSource;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.List;
import java.util.function.BiFunction;

/** The door from a frame to its plan, for this project's other modules. It is not part of the API. */
public final class OpsInternals {
    private OpsInternals() {}

    public static UnresolvedPlan plan(Frame frame) {
        return frame.plan;
    }

    public static FrameCache cache(CacheSource<?> rows) {
        return new FrameCache(rows);
    }

    /** The same frame, with this name for its last step in errors. For steps that the user did not write one by one. */
    public static Frame named(Frame frame, String step) {
        return frame.named(step);
    }

    /** Adds a step that may use these keys. */
    public static Frame then(
            Frame frame, List<SortKey> keys, BiFunction<PlanBuilder, List<UnresolvedExpr.Sorted>, Plan> step) {
        List<UnresolvedExpr.Sorted> order = Frame.order(keys);
        return frame.then(order.stream().map(UnresolvedExpr.Sorted::value), rows -> step.apply(rows, order), false);
    }
}
