package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.ParameterValues;
import dev.reactorgpu.ops.internal.analyzer.Parameters;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.expr.PlanGuards;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.operator.ResidentSnapshot;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.Substitution;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The physical plans of one frame with parameters, for the snapshots that it saw last. It owns no share of those: each run opens the
 * sources for itself. Thread-safe, and runs that miss at once each make a plan.
 */
public final class PreparedPlans {
    /** Each serves the values that pass its guards, such as those with the same nulls. The oldest goes first. */
    private static final int MOST_KEPT = 16;

    private final UnresolvedPlan unresolved;
    private volatile @Nullable Kept kept;

    /** A plan that is ready to run, and the columns of its result. */
    record Physical(Query query, RowType output) {
        static Physical of(Plan analyzed) {
            return new Physical(QueryExecution.physical(Query.of(analyzed)), analyzed.output());
        }
    }

    private record Template(Physical plan, PlanGuards guards) {
        @Nullable
        Physical bind(Map<String, Literal> values) {
            PlanGuards.Replay replay = guards.replay(values);
            return replay == null ? null : new Physical(new Substitution(replay).apply(plan.query), plan.output);
        }
    }

    private record Kept(
            Map<TableSource, TableSnapshot> snapshots, Map<String, ValueType> declared, List<Template> templates) {}

    public PreparedPlans(UnresolvedPlan unresolved) {
        this.unresolved = unresolved;
    }

    UnresolvedPlan unresolved() {
        return unresolved;
    }

    Physical plan(Map<TableSource, TableSnapshot> snapshots, ParameterValues values) {
        Physical plan = reuse(snapshots, values);
        // No other kind of snapshot comes a second time.
        if (plan == null && snapshots.values().stream().allMatch(ResidentSnapshot.class::isInstance)) {
            plan = prepare(snapshots, values);
        }
        return plan != null ? plan : Physical.of(unresolved.analyze(snapshots, Parameters.asLiterals(values)));
    }

    private @Nullable Physical reuse(Map<TableSource, TableSnapshot> snapshots, ParameterValues values) {
        Kept known = kept;
        if (known == null || !known.snapshots.equals(snapshots)) {
            return null;
        }
        Map<String, Literal> typed = values.as(known.declared);
        for (Template template : known.templates) {
            Physical plan = template.bind(typed);
            if (plan != null) {
                return plan;
            }
        }
        return null;
    }

    /** Null if it takes real literals to plan this frame, or to word its error. */
    private @Nullable Physical prepare(Map<TableSource, TableSnapshot> snapshots, ParameterValues values) {
        PlanGuards guards = new PlanGuards();
        Parameters parameters = Parameters.asPlaceholders(values, guards);
        Template template;
        try {
            template = new Template(Physical.of(unresolved.analyze(snapshots, parameters)), guards);
        } catch (GpuException e) {
            return null;
        }
        if (!Substitution.covers(template.plan.query)) {
            return null;
        }
        keep(snapshots, parameters.declared(), template);
        return template.bind(values.as(parameters.declared()));
    }

    private synchronized void keep(
            Map<TableSource, TableSnapshot> snapshots, Map<String, ValueType> declared, Template template) {
        Kept known = kept;
        Stream<Template> others =
                known != null && known.snapshots.equals(snapshots) ? known.templates.stream() : Stream.empty();
        kept = new Kept(
                snapshots,
                declared,
                Stream.concat(Stream.of(template), others).limit(MOST_KEPT).toList());
    }
}
