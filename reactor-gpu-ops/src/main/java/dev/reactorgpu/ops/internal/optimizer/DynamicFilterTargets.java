package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PropertyVisitor;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the scans below one side of a join that could skip rows once the other side's keys are known.
 *
 * @param key the position of a key
 * @param column has that key's values in the visited plan
 * @param canFail whether something between the join and the visited plan can
 * @param joins how many other joins lie between them
 */
public record DynamicFilterTargets(int key, Symbol column, boolean canFail, int joins)
        implements PropertyVisitor<List<DynamicFilterTargets.Target>> {
    private static final Set<Kind> KINDS =
            EnumSet.of(Kind.INTEGER, Kind.DECIMAL, Kind.DATE, Kind.TIMESTAMP, Kind.STRING);

    /** The join's key at position {@code key} is this column of this scan. */
    public record Target(int key, Plan scan, Symbol column) {
        /** Whether the source's statistics may well skip rows by it. */
        public boolean isClustered() {
            return ((ScanNode) scan.node()).table().statistics().clustered().contains(column.label());
        }
    }

    /** Looks below one side of a join, 0 for the left and 1 for the right. */
    public static List<Target> below(JoinNode join, Plan plan, int side) {
        List<Target> targets = new ArrayList<>();
        List<Symbol> keys = join.nullsMatch() || join.kind().keepsUnmatched(side) ? List.of() : join.keys(side);
        for (int key = 0; key < keys.size(); key++) {
            ValueType type = keys.get(key).type();
            if (KINDS.contains(type.kind()) && !type.isUnsigned()) {
                targets.addAll(plan.input(side).accept(new DynamicFilterTargets(key, keys.get(key), false, 0)));
            }
        }
        return targets;
    }

    @Override
    public List<Target> visitScan(ScanNode node, Plan plan) {
        return List.of(new Target(key, plan, column));
    }

    /** Its other consumers need all rows. */
    @Override
    public List<Target> visitShared(SharedNode node, Plan plan) {
        return List.of();
    }

    @Override
    public List<Target> visitUnion(UnionNode node, Plan plan) {
        return plan.inputs().stream()
                .flatMap(input -> input.accept(this).stream())
                .toList();
    }

    @Override
    public List<Target> visitJoin(JoinNode node, Plan plan) {
        int side = plan.input(0).output().contains(column) ? 0 : 1;
        return node.kind().keepsUnmatched(1 - side) || joins == KnownConditions.MOST_JOINS
                ? List.of()
                : plan.input(side)
                        .accept(new DynamicFilterTargets(
                                key, column, canFail || node.condition().canFail(), joins + 1));
    }

    /**
     * Skipping drops only some rows of the keys that will not match, so an aggregate gives those keys wrong values. That is harmless
     * unless something computes with them that can fail.
     */
    @Override
    public List<Target> visitUnary(UnaryNode node, Plan plan) {
        Symbol source = node.sourceOf(column, plan.input(0).output());
        boolean fails = canFail || !node.has(UnaryNode.Trait.NEVER_FAILS);
        return source != null
                        && node.has(UnaryNode.Trait.COMMUTES_WITH_FILTERS)
                        && (node.has(UnaryNode.Trait.ROW_WISE) || !fails)
                ? plan.input(0).accept(new DynamicFilterTargets(key, source, fails, joins))
                : List.of();
    }
}
