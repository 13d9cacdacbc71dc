package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** Resolves the keys of a function over groups, and adds those that are computed to the columns that it gets. */
public final class MapGroupsAnalyzer {
    private MapGroupsAnalyzer() {}

    public static Plan analyze(
            PlanBuilder input, List<UnresolvedExpr.Aliased> groupBy, FunctionRunner.Factory function, Schema output) {
        PlanBuilder rows = new PlanBuilder(input.analyzer, input.with(groupBy));
        List<Symbol> names =
                groupBy.stream().map(key -> rows.resolve(key.name())).toList();
        List<Symbol> keys = Lists.distinct(groupBy.stream()
                .map(key -> rows.key(new UnresolvedExpr.Name(key.name())))
                .toList());
        return Plan.of(
                new MapGroupsNode(function, names, keys, rows.visible(), rows.analyzer.symbols.columns(output), false),
                rows.plan());
    }
}
