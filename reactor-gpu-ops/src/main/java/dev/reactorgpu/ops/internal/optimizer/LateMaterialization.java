package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.plan.FetchNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.source.RowFetcher;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Lets a top over a scan find its rows from only the columns that its filters and keys need. The winners are then fetched whole by their
 * ids, and go through the steps as they were written. So the fetch may give more rows than it was asked for.
 *
 * <p>It comes after the other rules, and on a cluster within each task, since ids mean nothing to another process.
 */
public final class LateMaterialization {
    /** The ids lie on the heap. */
    private static final long MOST_ROWS = 4096;

    private LateMaterialization() {}

    public static Plan apply(Plan plan) {
        Plan below = plan.mapInputs(LateMaterialization::apply);
        if (!(below.node() instanceof SortNode top) || top.limit() == 0 || top.limit() > MOST_ROWS) {
            return below;
        }
        Plan leaf = leaf(below.input(0));
        if (!(leaf.node() instanceof ScanNode scan)
                || top.limit()
                        > scan.table().fetcher().map(RowFetcher::mostRows).orElse(0L)) {
            return below;
        }
        Symbol rowId = Symbol.scratch(RowFetcher.ID.substring(1), ValueType.INT64);
        Plan narrow = narrowed(below.input(0), Set.copyOf(top.order().keys()), rowId);
        if (!savesMuch(scan.columns(), ((ScanNode) leaf(narrow).node()).columns())) {
            return below;
        }
        Plan fetch = Plan.of(new FetchNode(scan.table(), rowId, scan.columns()), Plan.of(top, narrow));
        return Plan.of(top, onto(below.input(0), fetch));
    }

    private static boolean isPassable(Plan plan) {
        return plan.node() instanceof FilterNode || plan.node() instanceof ProjectNode;
    }

    private static Plan leaf(Plan plan) {
        return isPassable(plan) ? leaf(plan.input(0)) : plan;
    }

    /** A value whose size varies may be far larger than its estimate. */
    private static boolean savesMuch(RowType all, RowType early) {
        return all.rowBytes() >= 2 * early.rowBytes()
                || all.symbols().stream()
                        .anyMatch(column ->
                                !early.contains(column) && column.type().width() == 0);
    }

    /** The same rows, with the wanted columns and the id. */
    private static Plan narrowed(Plan plan, Set<Symbol> wanted, Symbol rowId) {
        List<Symbol> kept = Lists.filter(plan.symbols(), wanted::contains);
        if (plan.node() instanceof ScanNode scan) {
            return Plan.of(new ScanNode(scan.table(), scan.columns().select(kept), scan.conditions(), rowId));
        }
        List<Symbol> columns = Lists.concat(kept, List.of(rowId));
        Set<Symbol> below = new HashSet<>();
        if (plan.node() instanceof FilterNode filter) {
            below.addAll(Lists.concat(kept, filter.condition().symbols()));
            return Plan.of(new FilterNode(filter.condition(), columns), narrowed(plan.input(0), below, rowId));
        }
        ProjectNode project = (ProjectNode) plan.node();
        kept.forEach(column -> below.addAll(project.definition(column).symbols()));
        return narrowed(plan.input(0), below, rowId).project(ProjectNode.of(columns, project::definition));
    }

    private static Plan onto(Plan plan, Plan leaf) {
        return isPassable(plan) ? Plan.of(plan.node(), onto(plan.input(0), leaf)) : leaf;
    }
}
