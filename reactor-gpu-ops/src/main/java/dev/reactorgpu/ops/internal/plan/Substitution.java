package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.PlanGuards;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts one run's literals in the place of a kept plan's placeholders. */
public record Substitution(PlanGuards.Replay values) {
    /** A window of event time has plans inside it, which are optimised as it runs. */
    public static boolean covers(Query query) {
        return query.walk().noneMatch(plan -> plan.node() instanceof EventTimeNode);
    }

    public Query apply(Query query) {
        return query.map(plan -> plan.mapNodes(this::node));
    }

    private PlanNode node(PlanNode node) {
        if (node instanceof ScanNode scan) {
            return new ScanNode(
                    scan.table(),
                    scan.columns(),
                    scan.conditions().stream().map(this::term).toList(),
                    scan.rowId());
        } else if (node instanceof FilterNode filter) {
            return new FilterNode(term(filter.condition()), filter.columns());
        } else if (node instanceof ProjectNode project) {
            return project(project);
        } else if (node instanceof JoinNode join) {
            return join.withCondition(term(join.condition()));
        } else if (node instanceof AggregateNode aggregate) {
            return new AggregateNode(aggregate.keys(), state(aggregate.state()));
        } else if (node instanceof ExpandNode expand) {
            return new ExpandNode(
                    expand.projections().stream().map(this::project).toList());
        } else if (node instanceof AsOfNode asOf) {
            return new AsOfNode(
                    asOf.keys(),
                    asOf.order(),
                    asOf.isRight(),
                    project(asOf.match()),
                    term(asOf.condition()),
                    asOf.outer(),
                    asOf.columns());
        } else if (node instanceof WindowNode window) {
            return new WindowNode(
                    window.partition(),
                    window.order(),
                    window.ranks(),
                    window.offsets(),
                    state(window.running()),
                    window.frames().stream().map(this::frame).toList());
        }
        return node;
    }

    private ProjectNode project(ProjectNode node) {
        return node.assignments().values().stream().anyMatch(term -> term.contains(Placeholder::is))
                ? ProjectNode.of(node.columns(), column -> term(node.definition(column)))
                : node;
    }

    private SlidingFrame frame(SlidingFrame frame) {
        return new SlidingFrame(
                frame.rowNumber(), frame.start(), frame.end(), state(frame.state()), frame.picks(), frame.text());
    }

    private List<StateColumn> state(List<StateColumn> columns) {
        return columns.stream()
                .map(column -> new StateColumn(column.symbol(), term(column.update()), term(column.merge())))
                .toList();
    }

    public Term term(Term term) {
        return term.contains(Placeholder::is) ? term.rewrite(this::replacement) : term;
    }

    private @Nullable Term replacement(Term term) {
        if (term instanceof Term.Call call && call.is(ComparisonFunctions.IN_SORTED)) {
            List<Term> arguments = call.arguments().stream().map(this::term).toList();
            return new Term.Call(
                    call.operation(), ComparisonFunctions.sortedList(arguments), call.type(), call.source());
        }
        return Placeholder.is(term) ? values.value(term) : null;
    }
}
