package dev.reactorgpu.ops.internal.streaming;

import static dev.reactorgpu.ops.internal.streaming.TimeGrid.T;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;

/** Tumbling and hopping windows. A pane is stored once, and given to each of its windows when that closes. */
final class FixedWindows implements TimeState {
    private static final Symbol FIRST_START = Symbol.scratch("firstStart", ValueType.INT64);
    private static final Symbol START = Symbol.scratch("windowStart", ValueType.INT64);

    private final StatePlans plans;
    private final long size;
    private final long hop;
    private final TimeGrid starts;
    private final Panes panes;
    private final TimeRuns runs = new TimeRuns(TimeRuns.LAZY_FAN_IN, this::merge);

    FixedWindows(StatePlans plans, EventTimeNode.Windows windows, Symbol time) {
        this.plans = plans;
        size = windows.size();
        hop = windows.hop();
        starts = new TimeGrid(windows.origin(), hop);
        long pane = BigInteger.valueOf(size).gcd(BigInteger.valueOf(hop)).longValue();
        panes = new Panes(windows, time, new TimeGrid(windows.origin(), pane));
    }

    @Override
    public TimeGrid starts() {
        return starts;
    }

    @Override
    public TimeGrid closings() {
        return new TimeGrid(starts.origin() + size % hop, hop);
    }

    @Override
    public OptionalLong reach() {
        return OptionalLong.of(size);
    }

    /** The start of the first window that is open. */
    @Override
    public long earliestNeeded(long closed) {
        return TimeGrid.plus(closed, hop - size);
    }

    @Override
    public List<PartitionedTable> prepare(Columns rows) {
        return panes.store(rows);
    }

    @Override
    public Flux<PartitionedTable> add(TimeRun prepared, boolean replayed) {
        return runs.add(prepared);
    }

    private Flux<PartitionedTable> merge(List<PartitionedTable> tables) {
        Term needed = T.lessOrEqual(Literal.of(runs.expired()), Panes.START);
        return plans.run(tables, panes.columns(), rows -> panes.merged(rows.filter(List.of(needed))));
    }

    @Override
    public Flux<PartitionedTable> close(long before, long closed) {
        TimeRun due = runs.find(run -> run.least() < closed);
        long after = Math.max(before, closings().floor(due.least()));
        Flux<PartitionedTable> results = due.tables().isEmpty() || after >= closed
                ? Flux.empty()
                : plans.run(due.tables(), panes.columns(), rows -> results(rows, after, closed));
        return results.transform(Concat.followedBy(Flux.defer(() -> {
            runs.expire(earliestNeeded(closed));
            return runs.trim(plans.context().query().batchBytes());
        })));
    }

    private Plan results(Plan stored, long after, long closed) {
        Term earliest = Literal.of(earliestNeeded(after));
        Plan due =
                stored.filter(List.of(T.lessOrEqual(earliest, Panes.START), T.less(Panes.START, Literal.of(closed))));
        if (hop == size) {
            return panes.results(due, Panes.START, Panes.END);
        }
        Term own = T.add(starts.floor(T.subtract(Panes.START, Literal.of(size))), Literal.of(hop));
        Plan rows = due.with(Map.of(FIRST_START, T.choose(T.less(own, earliest), earliest, own)));
        long windowsOfPane = Math.min((size + hop - 1) / hop, TimeGrid.plus(closed, -after) / hop);
        List<Symbol> columns = Lists.concat(stored.symbols(), List.of(START));
        List<ProjectNode> eachWindow = LongStream.range(0, windowsOfPane)
                .mapToObj(i -> new ProjectNode(columns, Map.of(START, T.add(FIRST_START, Literal.of(i * hop)))))
                .toList();
        Plan inWindows = Plan.of(new ExpandNode(eachWindow), rows)
                .filter(List.of(T.lessOrEqual(START, Panes.START), T.lessOrEqual(START, Literal.of(closed - size))));
        return panes.results(inWindows, START, T.add(START, Literal.of(size)));
    }
}
