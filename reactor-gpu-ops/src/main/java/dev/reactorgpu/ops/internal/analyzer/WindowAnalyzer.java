package dev.reactorgpu.ops.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Turns window functions into steps that never hold a whole partition. A total is an aggregate that is joined back, and so is a range
 * over keys that many rows may share. The others are passes over the sorted rows.
 */
public final class WindowAnalyzer {
    private static final UnresolvedFrame RUNNING = UnresolvedFrame.rowsUpTo(0);
    private static final WindowCall.Aggregated PARTITION_SIZE =
            new WindowCall.Aggregated(AggregateCall.COUNT_OF_ROWS, UnresolvedFrame.WHOLE);
    private static final Term ONE = Literal.of(1);

    private final PlanBuilder rows;
    private final SymbolAllocator symbols;
    private final List<Symbol> partition;
    private final Ordering order;
    private final Map<WindowCall.Form, Term> results = new HashMap<>();

    private WindowAnalyzer(PlanBuilder rows, List<Symbol> partition, Ordering order) {
        this.rows = rows;
        this.partition = partition;
        this.order = order;
        symbols = rows.analyzer.symbols;
    }

    public static Plan analyze(
            PlanBuilder rows,
            List<UnresolvedExpr> partitionBy,
            List<UnresolvedExpr.Sorted> orderBy,
            List<WindowCall> calls) {
        Iterator<Term> results = add(
                        rows,
                        partitionBy,
                        orderBy,
                        calls.stream().map(WindowCall::form).toList())
                .iterator();
        List<Analyzer.NamedTerm> outputs = new ArrayList<>();
        rows.visible().forEach(column -> outputs.add(Analyzer.NamedTerm.of(column)));
        calls.forEach(call -> outputs.add(new Analyzer.NamedTerm(call.name(), results.next())));
        return rows.output(outputs);
    }

    /** Extends the rows, and gives each call's result in terms of their columns. */
    public static List<Term> add(
            PlanBuilder rows,
            List<UnresolvedExpr> partitionBy,
            List<UnresolvedExpr.Sorted> orderBy,
            List<WindowCall.Form> calls) {
        List<Symbol> partition = partitionBy.stream().map(rows::key).distinct().toList();
        List<WindowCall.Form> forms = Lists.distinct(calls);
        boolean needsOrder = !forms.stream().allMatch(WindowAnalyzer::isTotal);
        WindowAnalyzer window =
                new WindowAnalyzer(rows, partition, needsOrder ? rows.ordering(orderBy) : Ordering.NONE);
        window.add(forms);
        return calls.stream().map(window::result).toList();
    }

    private static boolean isTotal(WindowCall.Form form) {
        return form instanceof WindowCall.Aggregated aggregated
                && aggregated.frame().isWhole();
    }

    private Term result(WindowCall.Form form) {
        return requireNonNull(results.get(form));
    }

    /** Joins come first, because they lose the order. */
    private void add(List<WindowCall.Form> forms) {
        Set<WindowCall.Aggregated> totals = new LinkedHashSet<>();
        Map<WindowCall.Aggregated, List<Term>> byKeys = new LinkedHashMap<>();
        Map<WindowCall.Aggregated, List<Term>> byRows = new LinkedHashMap<>();
        Map<WindowCall.Form, Symbol> values = new LinkedHashMap<>();
        for (WindowCall.Form form : forms) {
            if (form instanceof WindowCall.Aggregated aggregated) {
                if (isTotal(form)) {
                    totals.add(aggregated);
                } else {
                    aggregated.call().requireState();
                    (hasManyTies(aggregated.frame()) ? byKeys : byRows)
                            .put(aggregated, aggregated.call().arguments(rows));
                }
            } else if (form instanceof WindowCall.Shifted shifted) {
                values.put(form, column(shifted.value(), shifted.text()));
            } else if (form instanceof WindowCall.Picked picked) {
                values.put(form, column(picked.value(), picked.text()));
            } else if (!(form instanceof WindowCall.Ranking)) {
                totals.add(PARTITION_SIZE);
            }
        }
        if (!totals.isEmpty()) {
            joinTotals(List.copyOf(totals));
        }
        if (!byKeys.isEmpty()) {
            joinRanges(byKeys);
        }
        addCounting(forms, values, byRows);
        FramePlanner frames = new FramePlanner(rows, partition, order);
        values.forEach((form, value) -> {
            if (form instanceof WindowCall.Picked picked) {
                results.put(form, frames.value(picked.frame(), value, picked.row(), new TermBuilder(picked.text())));
            }
        });
        for (FrameState state : declare(byRows, frame -> !frame.equals(RUNNING))) {
            state.finish(frames.aggregate(state.frame, state.columns, state.t), results);
        }
        frames.finish();
    }

    private Symbol column(UnresolvedExpr value, String text) {
        return rows.column(new TermBuilder(text).comparable(rows.term(value)));
    }

    /** Any number of rows may tie, and whole days are few, so such a frame holds one state for each key and not its rows. */
    private boolean hasManyTies(UnresolvedFrame frame) {
        return frame.endsAtTies()
                || (frame.byKey()
                        && order.keys().stream().allMatch(key -> key.type().is(Kind.DATE)));
    }

    /** The state that the aggregates over one frame share, and their results in terms of it. */
    private record FrameState(
            UnresolvedFrame frame, List<StateColumn> columns, Map<WindowCall.Form, Term> finishes, TermBuilder t) {
        void finish(UnaryOperator<Symbol> columnOf, Map<WindowCall.Form, Term> results) {
            finishes.forEach((form, finish) -> results.put(form, finish.replace(columnOf)));
        }
    }

    private List<FrameState> declare(
            Map<WindowCall.Aggregated, List<Term>> arguments, Predicate<UnresolvedFrame> wanted) {
        List<FrameState> states = new ArrayList<>();
        for (UnresolvedFrame frame : arguments.keySet().stream()
                .map(WindowCall.Aggregated::frame)
                .distinct()
                .filter(wanted)
                .toList()) {
            StateBuilder state = new StateBuilder(rows);
            Map<WindowCall.Form, Term> finishes = new LinkedHashMap<>();
            List<String> calls = new ArrayList<>();
            arguments.forEach((form, terms) -> {
                if (form.frame().equals(frame)) {
                    finishes.put(form, form.call().declare(state, terms));
                    calls.add(form.call().text());
                }
            });
            states.add(new FrameState(
                    frame, state.columns(), finishes, new TermBuilder("sliding(" + calls.get(0) + ", " + frame + ")")));
        }
        return states;
    }

    private void joinTotals(List<WindowCall.Aggregated> totals) {
        List<AggregateCall> calls =
                totals.stream().map(WindowCall.Aggregated::call).toList();
        List<List<Term>> arguments =
                calls.stream().map(call -> call.arguments(rows)).toList();
        List<Symbol> keys = orOneGroup(partition);
        AggregateAnalyzer.Grouped grouped = AggregateAnalyzer.group(rows.branch(), keys, calls, arguments);
        Map<WindowCall.Form, Term> values = new LinkedHashMap<>();
        for (int i = 0; i < totals.size(); i++) {
            values.put(totals.get(i), grouped.results().get(i));
        }
        joinBack(keys, grouped.plan(), values);
    }

    private List<Symbol> orOneGroup(List<Symbol> keys) {
        return keys.isEmpty() ? List.of(rows.column(Literal.TRUE)) : keys;
    }

    /** Reduces the rows to a state for each sort key, and lets the frames slide over those. */
    private void joinRanges(Map<WindowCall.Aggregated, List<Term>> arguments) {
        List<Symbol> keys = orOneGroup(Lists.distinct(Lists.concat(partition, order.keys())));
        List<FrameState> states = declare(arguments, frame -> true);
        List<StateColumn> all =
                states.stream().flatMap(state -> state.columns.stream()).toList();
        PlanBuilder groups = new PlanBuilder(rows.analyzer, Plan.of(AggregateNode.of(keys, all), rows.plan()));
        FramePlanner frames = new FramePlanner(groups, partition, order);
        Map<WindowCall.Form, Term> values = new LinkedHashMap<>();
        for (FrameState state : states) {
            Map<Symbol, Symbol> merged = new HashMap<>();
            UnaryOperator<Symbol> renamed =
                    column -> merged.computeIfAbsent(column, unused -> symbols.hidden(column.type()));
            List<StateColumn> merging = state.columns.stream()
                    .map(column -> new StateColumn(
                            renamed.apply(column.symbol()),
                            column.merge(),
                            column.merge().replace(renamed)))
                    .toList();
            UnaryOperator<Symbol> framed = frames.aggregate(state.frame, merging, state.t);
            state.finish(column -> framed.apply(renamed.apply(column)), values);
        }
        frames.finish();
        joinBack(keys, groups.plan(), values);
    }

    /** Gives each row the values of its group. */
    private void joinBack(List<Symbol> keys, Plan groups, Map<WindowCall.Form, Term> values) {
        Map<Symbol, Term> assignments = new LinkedHashMap<>();
        values.forEach((form, value) -> {
            Symbol column = symbols.hidden(value.type());
            assignments.put(column, value);
            results.put(form, column);
        });
        Plan right = groups.project(new ProjectNode(Lists.concat(keys, assignments.keySet()), assignments));
        rows.extend(left -> AggregateAnalyzer.join(rows.analyzer, JoinKind.INNER, keys, left, right));
    }

    /** Adds the one node for ranks, offsets and running aggregates, if there are any. */
    private void addCounting(
            List<WindowCall.Form> forms,
            Map<WindowCall.Form, Symbol> values,
            Map<WindowCall.Aggregated, List<Term>> arguments) {
        Map<WindowNode.Rank, Symbol> ranks = new EnumMap<>(WindowNode.Rank.class);
        Function<WindowNode.Rank, Symbol> rank =
                kind -> ranks.computeIfAbsent(kind, unused -> symbols.hidden(ValueType.INT64));
        List<WindowNode.Offset> offsets = new ArrayList<>();
        for (WindowCall.Form form : forms) {
            if (form instanceof WindowCall.Ranking ranking) {
                results.put(form, rank.apply(ranking.rank()));
            } else if (form instanceof WindowCall.PercentRank) {
                results.put(form, percentRank(rank.apply(WindowNode.Rank.RANK), result(PARTITION_SIZE)));
            } else if (form instanceof WindowCall.Ntile ntile) {
                results.put(
                        form, ntile(ntile.buckets(), rank.apply(WindowNode.Rank.ROW_NUMBER), result(PARTITION_SIZE)));
            } else if (form instanceof WindowCall.Shifted shifted) {
                Symbol value = requireNonNull(values.get(form));
                Symbol output = symbols.hidden(value.type());
                offsets.add(new WindowNode.Offset(output, value, shifted.rows()));
                results.put(form, output);
            }
        }
        List<StateColumn> running = new ArrayList<>();
        for (FrameState state : declare(arguments, RUNNING::equals)) {
            running.addAll(state.columns);
            results.putAll(state.finishes);
        }
        if (!ranks.isEmpty() || !offsets.isEmpty() || !running.isEmpty()) {
            rows.extend(input -> Plan.of(new WindowNode(partition, order, ranks, offsets, running), input));
        }
    }

    private static Term percentRank(Term rank, Term size) {
        TermBuilder t = new TermBuilder("percentRank");
        return t.choose(
                t.less(ONE, size), t.divide(t.floating(t.subtract(rank, ONE)), t.subtract(size, ONE)), Literal.of(0.0));
    }

    private static Term ntile(long count, Term rowNumber, Term size) {
        TermBuilder t = new TermBuilder("ntile(" + count + ")");
        Term shortRun = t.divide(size, Literal.of(count));
        Term longRun = t.add(shortRun, ONE);
        Term longRuns = t.remainder(size, Literal.of(count));
        Term before = t.subtract(rowNumber, ONE);
        return t.add(
                t.choose(
                        t.less(before, t.multiply(longRuns, longRun)),
                        t.divide(before, longRun),
                        t.divide(t.subtract(before, longRuns), shortRun)),
                ONE);
    }
}
