package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.StoredTimes;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.HeldRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Resolves the steps that follow a watermark: time windows, and de-duplication within a bound. */
public final class EventTimeAnalyzer {
    /** A stored position names its steps, so these must not change. */
    public static final String DISTINCT_STEP = "distinctWithin";

    public static final String WINDOW_STEP = "window(...).aggregate";

    private final PlanBuilder input;
    private final TimeSpec spec;
    private final TermBuilder t;
    private final ValueType type;
    private final Duration unit;
    private final Symbol time;

    /** An event time as the user wrote it. */
    public record TimeSpec(
            String column,
            Duration lateness,
            Duration idle,
            @Nullable String partition,
            int partitions,
            @Nullable Consumer<GpuTable> onLate) {}

    /** Windows as the user wrote them. A hop of zero stands for sessions, whose gap is the size. */
    public record WindowSpec(Duration size, Duration hop) {
        String identity() {
            return hop.isZero() ? "session " + size : "window " + size + " every " + hop;
        }
    }

    private EventTimeAnalyzer(PlanBuilder input, TimeSpec spec) {
        this.input = input;
        this.spec = spec;
        t = new TermBuilder("the event time " + spec.column);
        Symbol column = input.resolve(spec.column);
        type = column.type();
        if (!type.is(ValueType.Kind.TIMESTAMP)) {
            throw new GpuException(
                    "Column \"" + spec.column + "\" is " + type + ", but an event time must be a timestamp.");
        }
        unit = StoredTimes.unit(type);
        time = input.column(StoredTimes.of(t, column));
    }

    public static Plan distinct(PlanBuilder input, TimeSpec time, Duration bound, List<String> keys) {
        EventTimeAnalyzer analyzer = new EventTimeAnalyzer(input, time);
        EventTimeNode.Work work =
                new EventTimeNode.Distinct(Lists.distinct(input.keys(keys)), analyzer.units("bound", bound));
        return input.then(analyzer.node(DISTINCT_STEP, DISTINCT_STEP + " " + bound, keys, work));
    }

    public static Plan windows(
            PlanBuilder input,
            TimeSpec time,
            WindowSpec window,
            List<UnresolvedExpr.Aliased> keys,
            List<AggregateCall> calls) {
        return new EventTimeAnalyzer(input, time).windows(window, keys, calls);
    }

    private Plan windows(WindowSpec window, List<UnresolvedExpr.Aliased> keys, List<AggregateCall> calls) {
        Symbol start = input.analyzer.symbols.hidden(ValueType.INT64);
        Symbol end = input.analyzer.symbols.hidden(ValueType.INT64);
        List<Analyzer.NamedTerm> outputs = new ArrayList<>(List.of(
                new Analyzer.NamedTerm("window_start", StoredTimes.toTimestamp(t, start, type)),
                new Analyzer.NamedTerm("window_end", StoredTimes.toTimestamp(t, end, type))));
        List<Symbol> keyColumns = new ArrayList<>();
        for (UnresolvedExpr.Aliased key : keys) {
            Symbol column = input.key(key.value());
            keyColumns.add(column);
            outputs.add(new Analyzer.NamedTerm(key.name(), column));
        }
        List<List<Term>> arguments =
                calls.stream().map(call -> call.arguments(input)).toList();

        Set<Symbol> read = new LinkedHashSet<>(Lists.concat(keyColumns, List.of(time)));
        arguments.forEach(terms -> terms.forEach(term -> read.addAll(term.symbols())));
        RowType columns = input.plan().output().select(List.copyOf(read)).concat(RowType.of(start, end));
        Plan rows = Plan.of(new ScanNode(new HeldRows(columns.schema(), Flux.empty()), columns, List.of()));
        AggregateAnalyzer.Grouped grouped = AggregateAnalyzer.group(
                new PlanBuilder(input.analyzer, rows), Lists.concat(List.of(start, end), keyColumns), calls, arguments);
        for (int i = 0; i < calls.size(); i++) {
            outputs.add(new Analyzer.NamedTerm(
                    calls.get(i).name(), grouped.results().get(i)));
        }

        EventTimeNode node = node(
                WINDOW_STEP,
                window.identity(),
                keys.stream().map(UnresolvedExpr.Aliased::name).toList(),
                new EventTimeNode.Windows(
                        Lists.distinct(keyColumns),
                        units(window.hop.isZero() ? "gap" : "size", window.size),
                        units("hop", window.hop),
                        StoredTimes.origin(type),
                        start,
                        end,
                        rows,
                        grouped.plan()));
        return input.analyzer.output(Plan.of(node, input.plan()), outputs);
    }

    private EventTimeNode node(String step, String kind, List<String> keys, EventTimeNode.Work work) {
        return new EventTimeNode(
                step,
                kind + " of " + spec.column + " in " + unit + " by " + keys,
                new EventTimeNode.Time(
                        time,
                        unit.toNanos(),
                        spec.lateness.plus(unit).minusNanos(1).dividedBy(unit),
                        spec.idle.toNanos(),
                        spec.partition == null
                                ? null
                                : input.keys(List.of(spec.partition)).get(0),
                        spec.partitions,
                        spec.onLate,
                        spec.onLate == null ? List.of() : input.visible()),
                work);
    }

    private long units(String setting, Duration length) {
        long count = length.dividedBy(unit);
        if (!unit.multipliedBy(count).equals(length)) {
            throw new GpuException("The " + setting + " " + length + " is finer than column \"" + spec.column
                    + "\", which is " + type + ". Cast that to a finer unit.");
        }
        return count;
    }
}
