package dev.reactorgpu.sql.internal.analyzer;

import static dev.reactorgpu.ops.internal.analyzer.UnresolvedFrame.Distance.ZERO;
import static dev.reactorgpu.ops.internal.analyzer.UnresolvedFrame.WHOLE;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedFrame;
import dev.reactorgpu.ops.internal.analyzer.WindowAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.WindowCall;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.SlidingFrame;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import dev.reactorgpu.sql.internal.function.SqlAggregates;
import dev.reactorgpu.sql.internal.function.SqlFunctions;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** The window functions of one SELECT. Those with the same partition and order share a step. */
final class Windows {
    private static final UnresolvedFrame UP_TO_TIES = new UnresolvedFrame(true, null, ZERO);
    private static final Map<String, WindowCall.Form> RANKS = Map.of(
            "row_number", new WindowCall.Ranking(WindowNode.Rank.ROW_NUMBER),
            "rank", new WindowCall.Ranking(WindowNode.Rank.RANK),
            "dense_rank", new WindowCall.Ranking(WindowNode.Rank.DENSE_RANK),
            "percent_rank", new WindowCall.PercentRank());

    static final List<String> NAMES = Lists.concat(
            new TreeSet<>(RANKS.keySet()),
            List.of("cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value"));

    private final ExpressionTranslator expressions;
    private final Relation rows;
    private final List<SqlWindow> declared;

    /** A window with the parts that it has from another. The frame's clauses are those of {@code framed}. */
    private record Clauses(List<SqlNode> partition, List<SqlNode> order, SqlWindow framed) {}

    private record Step(List<UnresolvedExpr> partition, List<UnresolvedExpr.Sorted> order) {}

    private record Call(SqlNode node, List<WindowCall.Form> forms, Function<List<Term>, Term> finish) {
        Call(SqlNode node, WindowCall.Form form) {
            this(node, List.of(form), results -> results.get(0));
        }
    }

    Windows(ExpressionTranslator expressions, SqlNodeList declared) {
        this.expressions = expressions;
        this.declared = declared.stream().map(SqlWindow.class::cast).toList();
        rows = expressions.rows;
    }

    /** Extends the rows, and defines each call of OVER. */
    void add(List<SqlNode> nodes) {
        Map<Step, List<Call>> steps = new LinkedHashMap<>();
        for (SqlNode node : nodes) {
            Clauses window = clauses(((SqlCall) node).operand(1), declared);
            Step step = new Step(
                    Relation.resolved(rows.localize(
                            window.partition.stream().map(expressions::term).toList())),
                    OrderClause.localize(
                            window.order.stream()
                                    .map(item -> OrderClause.Key.of(item, expressions::term))
                                    .toList(),
                            rows));
            steps.computeIfAbsent(step, unused -> new ArrayList<>()).add(QueryError.at(node, () -> call(node, window)));
        }
        steps.forEach((step, calls) -> QueryError.at(calls.get(0).node, () -> add(step, calls)));
    }

    private List<Term> add(Step step, List<Call> calls) {
        List<UnresolvedExpr> partition = Lists.concat(Relation.resolved(rows.bindingColumns()), step.partition);
        PlanBuilder builder = rows.analysis.analyzer.open(rows.plan());
        List<Term> results = WindowAnalyzer.add(
                builder,
                partition,
                step.order,
                calls.stream().flatMap(call -> call.forms.stream()).toList());
        rows.extend(unused -> builder.plan());
        Iterator<Term> next = results.iterator();
        calls.forEach(call -> expressions.define(
                call.node,
                call.finish.apply(call.forms.stream().map(form -> next.next()).toList())));
        return results;
    }

    /** A window can name only one that was declared before it. */
    private static Clauses clauses(SqlNode node, List<SqlWindow> visible) {
        if (node instanceof SqlWindow own) {
            Clauses base = own.getRefName() == null
                    ? new Clauses(List.of(), List.of(), own)
                    : clauses(own.getRefName(), visible);
            if ((own.getRefName() != null && !own.getPartitionList().isEmpty())
                    || (!base.order.isEmpty() && !own.getOrderList().isEmpty())) {
                throw new QueryError(
                        own, "A window cannot replace the partition or the order of the one that it names.");
            }
            return new Clauses(
                    Lists.concat(base.partition, own.getPartitionList()),
                    Lists.concat(base.order, own.getOrderList()),
                    own.getLowerBound() == null ? base.framed : own);
        }
        Function<SqlWindow, String> nameOf =
                window -> requireNonNull(window.getDeclName()).getSimple();
        SqlWindow named = Name.of(node).among(visible, nameOf).stream()
                .findFirst()
                .orElseThrow(() -> new QueryError(
                        node,
                        Name.of(node)
                                .unknown("window", visible.stream().map(nameOf).toList())));
        return clauses(named, visible.subList(0, visible.indexOf(named)));
    }

    private Call call(SqlNode node, Clauses window) {
        AggregateSyntax function = AggregateSyntax.of(((SqlCall) node).operand(0));
        String name = function.name();
        if (SqlAggregates.has(name) && !name.equals("first") && !name.equals("last")) {
            AggregateSyntax.Calls calls = function.resolve(expressions);
            UnresolvedFrame frame = frame(window);
            return new Call(
                    node,
                    calls.parts().stream()
                            .<WindowCall.Form>map(part -> new WindowCall.Aggregated(part, frame))
                            .toList(),
                    calls.finish());
        } else if (function.filter() != null
                || function.isDistinct()
                || !function.order().isEmpty()) {
            throw QueryError.unsupported(node, "FILTER, DISTINCT or an order of its own in " + name);
        }
        TermBuilder t = rows.analysis.terms(node);
        List<SqlNode> arguments = function.call().getOperandList();
        int least = RANKS.containsKey(name) || name.equals("cume_dist") ? 0 : name.equals("nth_value") ? 2 : 1;
        if (NAMES.contains(name)
                && (arguments.size() < least
                        || arguments.size() > (name.equals("lag") || name.equals("lead") ? 3 : least))) {
            throw t.error(name + " does not take " + arguments.size() + " arguments");
        }
        return switch (name) {
            case "row_number", "rank", "dense_rank", "percent_rank" -> new Call(node, requireNonNull(RANKS.get(name)));
            case "cume_dist" ->
                new Call(
                        node,
                        List.of(count(window.order.isEmpty() ? WHOLE : UP_TO_TIES), count(WHOLE)),
                        counts -> SqlFunctions.apply(t, "/", counts));
            case "ntile" -> new Call(node, new WindowCall.Ntile(number(arguments.get(0), 1)));
            case "lag", "lead" -> shifted(node, t, arguments, name.equals("lag") ? -1 : 1);
            case "first_value", "first" -> picked(node, t, arguments, 1, window);
            case "last_value", "last" -> picked(node, t, arguments, SlidingFrame.Pick.LAST, window);
            case "nth_value" -> picked(node, t, arguments, number(arguments.get(1), 1), window);
            default -> throw new QueryError(node, new Name(name, false).unknown("window function", NAMES));
        };
    }

    private static WindowCall.Form count(UnresolvedFrame frame) {
        return new WindowCall.Aggregated(AggregateCall.COUNT_OF_ROWS, frame);
    }

    private int number(SqlNode node, int least) {
        long number = expressions.count(node, "This argument");
        if (number < least || number > Integer.MAX_VALUE) {
            throw new QueryError(
                    node, "This must be from " + least + " to " + Integer.MAX_VALUE + ", but is " + number + ".");
        }
        return (int) number;
    }

    private UnresolvedExpr value(SqlNode node) {
        return Relation.resolved(rows.localize(List.of(expressions.term(node)))).get(0);
    }

    private Call picked(SqlNode node, TermBuilder t, List<SqlNode> arguments, int row, Clauses window) {
        if (arguments.isEmpty()) {
            throw t.error("it needs a value");
        }
        return new Call(node, new WindowCall.Picked(value(arguments.get(0)), row, frame(window), t.source()));
    }

    /** The default is for a row that does not exist, and not for one whose value is null. */
    private Call shifted(SqlNode node, TermBuilder t, List<SqlNode> arguments, int direction) {
        int distance = direction * (arguments.size() > 1 ? number(arguments.get(1), 0) : 1);
        if (distance == 0) {
            return new Call(node, List.of(), results -> expressions.term(arguments.get(0)));
        }
        WindowCall.Form shifted = new WindowCall.Shifted(value(arguments.get(0)), distance, t.source());
        if (arguments.size() < 3) {
            return new Call(node, shifted);
        }
        Term otherwise = expressions.term(arguments.get(2));
        return new Call(
                node,
                List.of(new WindowCall.Shifted(Literals.of(true), distance, t.source()), shifted),
                results -> SqlFunctions.apply(t, "if", results.get(0), results.get(1), otherwise));
    }

    private UnresolvedFrame frame(Clauses window) {
        SqlWindow framed = window.framed;
        if (!SqlWindow.isExcludeNoOthers(framed.getExclude())) {
            throw QueryError.unsupported(framed, "EXCLUDE in a window's frame");
        }
        SqlNode start = framed.getLowerBound();
        SqlNode end = framed.getUpperBound();
        if ((start != null && SqlWindow.isUnboundedFollowing(start))
                || (end != null && SqlWindow.isUnboundedPreceding(end))) {
            throw new QueryError(
                    framed, "A frame cannot start with UNBOUNDED FOLLOWING, nor end with UNBOUNDED PRECEDING.");
        }
        UnresolvedFrame frame = start == null
                ? UP_TO_TIES
                : new UnresolvedFrame(
                        !framed.isRows(), distance(start, framed), end == null ? ZERO : distance(end, framed));
        boolean allTie = frame.byKey()
                && window.order.isEmpty()
                && Stream.of(frame.start(), frame.end()).allMatch(edge -> edge == null || edge.equals(ZERO));
        return allTie || (frame.start() == null && frame.end() == null) ? WHOLE : frame;
    }

    private UnresolvedFrame.@Nullable Distance distance(SqlNode bound, SqlWindow window) {
        if (!(bound instanceof SqlCall offset)) {
            return SqlWindow.isCurrentRow(bound) ? ZERO : null;
        }
        Term value = window.isRows()
                ? Literal.of(number(offset.operand(0), 0))
                : Placeholder.fixed(List.of(expressions.term(offset.operand(0))))
                        .get(0);
        boolean isTime = value.type().arrow() instanceof ArrowType.Duration;
        if (!(value instanceof Literal literal
                        && literal.value() instanceof Number number
                        && (isTime || value.type().isNumber()))
                || number.doubleValue() < 0) {
            throw new QueryError(
                    bound, "The end of a frame must be a constant number or interval, and cannot be negative.");
        }
        BigDecimal amount = new BigDecimal(number.toString());
        if (value.type().arrow() instanceof ArrowType.Duration duration) {
            amount = amount.divide(BigDecimal.valueOf(Types.unitsPerSecond(duration.getUnit())));
        }
        return new UnresolvedFrame.Distance(bound.getKind() == SqlKind.PRECEDING ? amount.negate() : amount, isTime);
    }
}
