package dev.reactorgpu.ops.internal.bind;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.HashMap;
import java.util.Map;

/** The state of binding one draft. */
public final class Binder {
    private final Map<Draft.Source, Plan> leaves;
    private final Map<Draft, Plan> bound = new HashMap<>();
    private int names;

    Binder(Map<Draft.Source, Plan> leaves) {
        this.leaves = leaves;
    }

    Plan source(Draft.Source source) {
        return requireNonNull(leaves.get(source));
    }

    public Plan bind(Draft draft) {
        Plan plan = bound.get(draft);
        if (plan == null) {
            plan = draft.bind(this);
            bound.put(draft, plan);
        }
        return plan;
    }

    public Relation open(Draft draft) {
        return new Relation(this, bind(draft));
    }

    /** A name for a column that the user never sees. */
    String freshName() {
        return "$" + names++;
    }
}
