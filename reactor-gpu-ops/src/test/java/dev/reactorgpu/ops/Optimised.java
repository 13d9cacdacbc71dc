package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.bind.Draft;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes frames whose plans have been through the optimiser before they run, as those of a cluster's tasks have. */
final class Optimised {
    private Optimised() {}

    static Frame of(Frame frame) {
        return new Frame(new Draft(
                Stream.of(frame.draft),
                binder -> asOnePlan(Query.of(binder.bind(frame.draft)).optimise())));
    }

    private static Plan asOnePlan(Query query) {
        List<Plan> shared = new ArrayList<>();
        query.shared().forEach(plan -> shared.add(inlined(plan, shared)));
        return inlined(query.root(), shared);
    }

    private static Plan inlined(Plan plan, List<Plan> shared) {
        return plan.node() instanceof Node.Shared use
                ? shared.get(use.number())
                : plan.mapInputs(input -> inlined(input, shared));
    }
}
