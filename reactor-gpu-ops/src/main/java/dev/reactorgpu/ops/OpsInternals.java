package dev.reactorgpu.ops;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.internal.write.Committed;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.ops.internal.analyzer.ParameterValues;
import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.cache.CacheSource;
import dev.reactorgpu.ops.internal.execution.PreparedPlans;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** The door from a frame to its plan, for this project's other modules. It is not part of the API. */
public final class OpsInternals {
    private OpsInternals() {}

    /** How a {@link TableSink} takes part in a write that a cluster runs. */
    public interface PlannedSink {
        /** Looks at the table, for one write of these rows. */
        Mono<PlannedWrite> onCluster(Frame rows);
    }

    /** One write. Its rows have the columns that the files store, and the spec's keys. */
    public record PlannedWrite(Frame rows, WriteSpec spec, Function<Committed, WriteResult> result) {}

    public static PlannedSink planned(TableSink sink) {
        return sink.planned;
    }

    public static UnresolvedPlan plan(Frame frame) {
        return frame.plan;
    }

    public static Frame frame(UnresolvedPlan plan) {
        return new Frame(plan);
    }

    /** A frame that runs by itself as the kept plans do with these values, which must give the same rows. */
    public static Frame frame(UnresolvedPlan plan, PreparedPlans plans, ParameterValues values) {
        return new Frame(plan, List.of(plan), new Frame.Prepared(plans, values));
    }

    /** Runs the frame, and drops its rows. */
    public static Mono<Profile> profile(Frame frame, Engine engine) {
        return Mono.defer(() -> {
            AtomicReference<Profile> profile = new AtomicReference<>();
            return QueryExecution.run(frame.plan, engine, operators -> profile.set(new Profile(operators)))
                    .doOnNext(GpuTable::close)
                    .then(Mono.fromSupplier(profile::get));
        });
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
