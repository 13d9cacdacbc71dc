package dev.reactorgpu.ops.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Refuses the steps of one run that would wait for the end of an endless source. Sources say that they are one when they are subscribed to. */
public final class EndlessSteps {
    private final UnresolvedPlan root;
    private final Set<TableSource> endless = new HashSet<>();

    public EndlessSteps(UnresolvedPlan root) {
        this.root = root;
    }

    /** Returns whether the plan's output is now endless, or throws. */
    public synchronized boolean add(TableSource source) {
        endless.add(source);
        return isEndless(root, new HashMap<>());
    }

    private boolean isEndless(UnresolvedPlan step, Map<UnresolvedPlan, Boolean> known) {
        if (step.inputs.isEmpty()) {
            return endless.containsAll(step.sources());
        }
        Boolean result = known.get(step);
        if (result == null) {
            List<Integer> inputs = new ArrayList<>();
            for (int i = 0; i < step.inputs.size(); i++) {
                if (isEndless(step.inputs.get(i), known)) {
                    inputs.add(i);
                }
            }
            if (!step.streaming.allows(inputs)) {
                throw EndlessInput.refusal(requireNonNull(step.name), remedy(step.streaming));
            }
            result = !inputs.isEmpty() && step.streaming != Streaming.ENDS && step.streaming != Streaming.AS_PLANNED;
            known.put(step, result);
        }
        return result;
    }

    private static String remedy(Streaming streaming) {
        return streaming == Streaming.WAITS
                ? "Use groupBy(...).window(...) or distinctWithin, or put a limit before it."
                : "Only one input can be endless: not a frame that is used as a value, nor the side opposite one that a join keeps.";
    }
}
