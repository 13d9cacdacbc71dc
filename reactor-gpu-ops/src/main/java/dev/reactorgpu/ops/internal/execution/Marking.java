package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.operator.HeldPositions;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which markers the consumer of a node can take, and wants.
 *
 * @param times the columns that a watermark further on is computed from. The input that has them adds punctuation if it has no positions
 */
record Marking(Positions positions, Set<Symbol> times) {
    static final Marking OUTPUT = new Marking(Positions.PASS, Set.of());

    static final Marking WAITING = new Marking(Positions.HOLD, Set.of());

    /** What becomes of a source's positions. */
    enum Positions {
        PASS,
        /** A step further on waits for the end of the rows. */
        HOLD,
        /** They go into a union. */
        REFUSE
    }

    /** For a node's input. */
    Marking below(Plan plan, int input) {
        PlanNode node = plan.node();
        if (node instanceof EventTimeNode step) {
            return new Marking(positions, Set.of(step.time().column()));
        } else if (!LiveInputs.streams(node, input) && !(node instanceof LimitNode)) {
            return WAITING;
        } else if (node instanceof UnionNode) {
            return new Marking(positions == Positions.PASS ? Positions.REFUSE : positions, times);
        }
        return new Marking(positions, times.isEmpty() ? times : timesIn(plan, input));
    }

    private Set<Symbol> timesIn(Plan plan, int input) {
        if (plan.node() instanceof TransformNode) {
            return Set.of();
        }
        Stream<Symbol> sources = plan.node() instanceof ProjectNode project
                ? times.stream().flatMap(time -> project.definition(time).symbols().stream())
                : times.stream();
        Set<Symbol> found = sources.filter(plan.input(input).output()::contains).collect(Collectors.toSet());
        // A time that an explode or an unpivot makes still comes from its one input.
        return found.isEmpty() && plan.inputs().size() == 1
                ? Set.copyOf(plan.input(0).symbols())
                : found;
    }

    /** For a plan with several consumers, which cannot all pass the same positions on. */
    Marking shared() {
        return new Marking(positions == Positions.PASS ? Positions.HOLD : positions, Set.of());
    }

    boolean punctuated() {
        return !times.isEmpty();
    }

    /** Deals with a source's checkpoint, and returns whether it goes on as a marker. */
    boolean passes(Checkpoint checkpoint, HeldPositions held) {
        if (positions == Positions.REFUSE) {
            throw new GpuException(
                    "The step union cannot carry the positions of its input. Merge the records before MicroBatches, as partitions of one stream.");
        } else if (positions == Positions.HOLD) {
            held.hold(checkpoint);
        }
        return positions == Positions.PASS;
    }
}
