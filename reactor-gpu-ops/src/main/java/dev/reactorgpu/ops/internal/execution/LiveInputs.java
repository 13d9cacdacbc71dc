package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.ops.internal.operator.EndlessMark;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.ExplodeNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.OffsetNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.RebatchNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/** Finds the fluxes whose rows reach a node of a plan without anything waiting for their end. */
final class LiveInputs {
    private final Query query;
    private final Map<Plan, Set<EndlessMark>> known = new HashMap<>();

    LiveInputs(Query query) {
        this.query = query;
    }

    /** Whether the node emits what it makes of this input's rows as they come, for as long as they come. */
    static boolean streams(PlanNode node, int input) {
        if (node instanceof JoinNode join) {
            return join.mayBroadcast(1 - input);
        }
        return node instanceof FilterNode
                || node instanceof ProjectNode
                || node instanceof ExpandNode
                || node instanceof ExplodeNode
                || node instanceof OffsetNode
                || node instanceof RebatchNode
                || node instanceof TransformNode
                || node instanceof EventTimeNode
                || node instanceof UnionNode;
    }

    /** Refuses each step that would wait for the end of an endless input, and tells the subscriber if the output is endless. */
    void check(ContextView subscriber) {
        query.walk().filter(plan -> !(plan.node() instanceof LimitNode)).forEach(plan -> {
            EndlessInput refusal = EndlessInput.refusing(
                    plan.node().describe().split(" ", 2)[0],
                    "Put a limit before it, or aggregate with groupBy(...).window(...) on the frame.");
            for (int i = 0; i < plan.inputs().size(); i++) {
                if (!streams(plan.node(), i)) {
                    listen(plan.input(i), refusal);
                }
            }
            EndlessMark right = plan.node() instanceof JoinNode ? of(plan.input(1)) : null;
            if (right != null) {
                listen(plan.input(0), () -> right.listen(refusal));
            }
        });
        listen(query.root(), () -> EndlessInput.announce(subscriber));
    }

    private void listen(Plan plan, EndlessInput listener) {
        EndlessMark mark = of(plan);
        if (mark != null) {
            mark.listen(listener);
        }
    }

    /** Tells whether the plan's output is endless, or is null if it cannot be. */
    @Nullable
    EndlessMark of(Plan plan) {
        Set<EndlessMark> marks = marks(plan);
        return marks.isEmpty() ? null : EndlessMark.anyOf(marks);
    }

    private Set<EndlessMark> marks(Plan plan) {
        if (plan.node() instanceof ScanNode scan && scan.table() instanceof FluxSource.Snapshot flux) {
            return Set.of(flux.endless());
        } else if (plan.node() instanceof SharedNode use) {
            return marks(query.shared().get(use.number()));
        }
        Set<EndlessMark> marks = known.get(plan);
        if (marks == null) {
            marks = new HashSet<>();
            for (int i = 0; i < plan.inputs().size(); i++) {
                if (streams(plan.node(), i)) {
                    marks.addAll(marks(plan.input(i)));
                }
            }
            known.put(plan, marks);
        }
        return marks;
    }
}
