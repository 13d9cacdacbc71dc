package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Requirements;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Spares a function over groups its sort and its exchange, where the source can give the rows group after group. */
final class GroupedScans {
    private GroupedScans() {}

    static Plan apply(Plan plan) {
        Plan below = plan.mapInputs(GroupedScans::apply);
        return below.node() instanceof MapGroupsNode node && !node.pregrouped()
                ? grouped(below.input(0), node.keys())
                        .map(input -> Plan.of(node.onPregroupedInput(), input))
                        .orElse(below)
                : below;
    }

    /** Looks through the nodes that pass the keys on, and leave the rows in their order and their task. */
    private static Optional<Plan> grouped(Plan plan, List<Symbol> keys) {
        if (plan.node() instanceof ScanNode scan) {
            return scan.table()
                    .groupedBy(keys.stream().map(Symbol::label).distinct().toList())
                    .map(table -> Plan.of(scan.withTable(table)));
        }
        if (!(plan.node() instanceof UnaryNode node
                && node.has(UnaryNode.Trait.KEEPS_ORDER)
                && node.requirements().equals(Requirements.NONE))) {
            return Optional.empty();
        }
        List<Symbol> sources = new ArrayList<>();
        for (Symbol key : keys) {
            Symbol source = node.sourceOf(key, plan.input(0).output());
            if (source == null) {
                return Optional.empty();
            }
            sources.add(source);
        }
        return grouped(plan.input(0), sources).map(input -> plan.withInputs(List.of(input)));
    }
}
