package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.GroupReducer;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a window step stores its rows. Each belongs to a pane, a span of time that no window's edge cuts. Where all aggregates begin with
 * the same reduction, a pane keeps only its result for each key, and otherwise the rows themselves.
 */
final class Panes {
    static final Symbol START = Symbol.scratch("paneStart", ValueType.INT64);
    static final Symbol END = Symbol.scratch("paneEnd", ValueType.INT64);

    /** The least and the greatest time of what a stored row stands for. */
    static final Symbol FIRST = Symbol.scratch("first", ValueType.INT64);

    static final Symbol LAST = Symbol.scratch("last", ValueType.INT64);

    private final EventTimeNode.Windows windows;
    private final Symbol time;
    private final TimeGrid grid;

    /** The part of the windows' plan whose output is stored. */
    private final Plan stored;

    private final @Nullable AggregateNode reduction;
    private final UnaryOperator<Columns> reduce;
    private final RowType labelled;
    private final RowType columns;

    Panes(EventTimeNode.Windows windows, Symbol time, TimeGrid grid) {
        this.windows = windows;
        this.time = time;
        this.grid = grid;
        Set<Plan> lowest = new HashSet<>();
        findLowest(windows.groups(), lowest);
        stored = lowest.size() == 1 ? lowest.iterator().next() : windows.rows();
        if (stored.node() instanceof AggregateNode node) {
            reduction = AggregateNode.of(
                    node.keys(),
                    Lists.concat(
                            node.state(),
                            List.of(
                                    StateColumn.of(FIRST, Reducer.MIN, time, Reducer.MIN),
                                    StateColumn.of(LAST, Reducer.MAX, time, Reducer.MAX))));
            GroupReducer reducer = new GroupReducer(List.copyOf(node.keys()), reduction.state());
            reduce = rows -> reducer.reduce(project(stored.input(0), rows));
        } else {
            reduction = null;
            reduce = rows -> rows.with(Map.of(FIRST, time, LAST, time));
        }
        labelled = stored.output().concat(RowType.of(FIRST, LAST)).nullable();
        columns = RowType.of(labelled.symbols().stream().map(this::inPane).toList());
    }

    /** Finds the aggregates that only projections separate from the rows, and the rows if something else reads them. */
    private void findLowest(Plan plan, Set<Plan> found) {
        if (plan.inputs().isEmpty() || (plan.node() instanceof AggregateNode && isProjected(plan.input(0)))) {
            found.add(plan);
        } else {
            plan.inputs().forEach(input -> findLowest(input, found));
        }
    }

    private static boolean isProjected(Plan plan) {
        return plan.inputs().isEmpty() || (plan.node() instanceof ProjectNode && isProjected(plan.input(0)));
    }

    private static Columns project(Plan plan, Columns rows) {
        return plan.node() instanceof ProjectNode node
                ? project(plan.input(0), rows).project(node.columns(), node.assignments())
                : rows;
    }

    private Symbol inPane(Symbol column) {
        return column.equals(windows.start()) ? START : column.equals(windows.end()) ? END : column;
    }

    /** Those of the stored tables. */
    RowType columns() {
        return columns;
    }

    List<PartitionedTable> store(Columns rows) {
        Term start = grid.floor(time);
        Columns inPanes = rows.project(
                windows.rows().symbols(),
                Map.of(windows.start(), start, windows.end(), TimeGrid.T.add(start, Literal.of(grid.step()))));
        return rows.step().emit(reduce.apply(inPanes).select(labelled.symbols()).as(columns), null);
    }

    /** Makes one stored row of those that have the same pane and keys, where that is possible. */
    Plan merged(Plan rows) {
        return reduction == null
                ? rows
                : Plan.of(
                                AggregateNode.of(
                                        reduction.keys().stream()
                                                .map(this::inPane)
                                                .toList(),
                                        reduction.merging().state()),
                                rows)
                        .select(columns.symbols());
    }

    /** Gives the step's output for stored rows, each of which is in the window with these edges. */
    Plan results(Plan rows, Term start, Term end) {
        Plan inWindows =
                rows.project(new ProjectNode(stored.symbols(), Map.of(windows.start(), start, windows.end(), end)));
        Map<Plan, Plan> replaced = new HashMap<>();
        replaced.put(
                stored, stored.node() instanceof AggregateNode node ? Plan.of(node.merging(), inWindows) : inWindows);
        return replace(windows.groups(), replaced);
    }

    /** A plan that has several consumers stays one. */
    private static Plan replace(Plan plan, Map<Plan, Plan> replaced) {
        Plan result = replaced.get(plan);
        if (result == null) {
            result = plan.mapInputs(input -> replace(input, replaced));
            replaced.put(plan, result);
        }
        return result;
    }
}
