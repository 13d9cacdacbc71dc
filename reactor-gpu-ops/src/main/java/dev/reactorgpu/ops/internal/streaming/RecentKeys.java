package dev.reactorgpu.ops.internal.streaming;

import static dev.reactorgpu.ops.internal.streaming.TimeGrid.T;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.GroupReducer;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import reactor.core.publisher.Flux;

/**
 * De-duplication within a bound. Time is cut into panes one bound long, so a row can only repeat rows of its own pane and the two beside it.
 * For each key and pane it stores the least and the greatest time, in tables that carry their own hash table.
 */
final class RecentKeys implements TimeState {
    /** A stored position has an entry for each closed time at which rows were late, so a bound has only so many. */
    private static final int CLOSINGS_IN_BOUND = 16;

    private static final Symbol PANE = Symbol.scratch("pane", ValueType.INT64);
    private static final Symbol FOUND = Symbol.scratch("found", ValueType.INT32);
    private static final Symbol FIRST_ROW = Symbol.scratch("firstRow", ValueType.INT32);
    private static final Symbol FIRST_TIME = Symbol.scratch("firstTime", ValueType.INT64);
    private static final Symbol REPEATS = Symbol.scratch("repeats", ValueType.BOOL);
    private static final Symbol KEPT = Symbol.scratch("kept", ValueType.BOOL);
    private static final Symbol ROW = Columns.ROW_NUMBER;
    private static final Term HAS_MATCH = T.lessOrEqual(new Literal(0L, ValueType.INT32), FOUND);

    /** For three probes of each row, with what each finds. */
    private static final MemoryEstimate PROBING = MemoryEstimate.timesInput(7).plusPerRow(192);

    private final StatePlans plans;
    private final OperatorContext context;
    private final List<Symbol> keys;
    private final List<Symbol> keysAndPane;
    private final Symbol time;
    private final long bound;
    private final TimeGrid panes;
    private final AggregateNode summary;
    private final RowType summaries;
    private final GroupReducer reducer;
    private final TimeRuns runs = new TimeRuns(TimeRuns.FAN_IN, this::merge);

    RecentKeys(StatePlans plans, EventTimeNode.Distinct distinct, Symbol time) {
        this.plans = plans;
        this.time = time;
        context = plans.context();
        keys = distinct.keys();
        keysAndPane = Lists.concat(keys, List.of(PANE));
        bound = distinct.bound();
        panes = new TimeGrid(0, bound + 1);
        summary = AggregateNode.of(
                keysAndPane,
                List.of(
                        StateColumn.of(Panes.FIRST, Reducer.MIN, time, Reducer.MIN),
                        StateColumn.of(Panes.LAST, Reducer.MAX, time, Reducer.MAX)));
        summaries = RowType.of(Lists.concat(keysAndPane, StateColumn.symbols(summary.state())));
        reducer = new GroupReducer(
                keysAndPane,
                Lists.concat(summary.state(), List.of(StateColumn.of(FIRST_ROW, Reducer.MIN, ROW, Reducer.MIN))));
    }

    @Override
    public TimeGrid closings() {
        return new TimeGrid(0, Math.max(1, bound / CLOSINGS_IN_BOUND));
    }

    @Override
    public OptionalLong reach() {
        return OptionalLong.empty();
    }

    @Override
    public long earliestNeeded(long closed) {
        return TimeGrid.plus(closed, -bound);
    }

    /** Gives the summary of all the rows, and then those that repeat none before them in this table. */
    @Override
    public List<PartitionedTable> prepare(Columns rows) {
        KernelContext step = rows.step();
        Columns groups = reducer.reduce(inPanes(rows, 0));
        Columns indexed = indexed(groups);
        Columns firstRows = groups.select(List.of(FIRST_ROW));
        Columns firsts = firstRows.beside(rows.compute(FIRST_TIME, time).gather(firstRows));

        // Only the first row of a key in a pane can be new, and an earlier row of a pane beside it may rule out even
        // that.
        Columns pairs = matches(probes(rows), indexed, firsts);
        Columns repeats = rows.compute(REPEATS, Literal.FALSE);
        mark(repeats, pairs, T.and(T.less(ROW, FIRST_ROW), isNear(FIRST_TIME, FIRST_TIME)), FIRST_ROW);
        Columns first = rows.compute(KEPT, Literal.FALSE);
        step.kernels().mark(first.batch(), firstRows.batch());
        Columns kept = rows.filter(first.beside(repeats).compute(Columns.MASK, T.and(KEPT, T.not(REPEATS))));
        return List.of(step.keep(indexed, null), step.keep(kept, null));
    }

    private Columns inPanes(Columns rows, int shift) {
        Term pane = T.add(panes.floor(time), Literal.of(shift * panes.step()));
        return rows.project(Lists.concat(keysAndPane, List.of(time)), Map.of(PANE, pane))
                .beside(rows.step().rowNumbers(rows.rows()));
    }

    /** Each row three times: in its own pane and in those beside it. */
    private Columns probes(Columns rows) {
        return rows.step().concatenate(List.of(inPanes(rows, -1), inPanes(rows, 0), inPanes(rows, 1)));
    }

    private Columns indexed(Columns groups) {
        return groups.select(summaries.symbols())
                .as(summaries)
                .beside(groups.select(keysAndPane).index());
    }

    /** The probes whose key and pane are in the indexed table, each with that row of {@code values}. */
    private Columns matches(Columns probes, Columns indexed, Columns values) {
        KernelContext step = probes.step();
        Columns found = step.own(
                step.kernels()
                        .find(
                                indexed.select(Kernels.INDEX.symbols()).batch(),
                                indexed.select(keysAndPane).batch(),
                                probes.select(keysAndPane).batch(),
                                true),
                RowType.of(FOUND));
        Columns hits = probes.select(List.of(time, ROW)).beside(found).filter(found.compute(Columns.MASK, HAS_MATCH));
        return hits.rows() == 0 ? hits : hits.beside(values.gather(hits.select(List.of(FOUND))));
    }

    /** Whether one of the times from {@code least} to {@code greatest}, which lie in one pane, is within the bound. */
    private Term isNear(Symbol least, Symbol greatest) {
        return T.and(
                T.lessOrEqual(least, T.add(time, Literal.of(bound))),
                T.lessOrEqual(T.subtract(time, Literal.of(bound)), greatest));
    }

    private static void mark(Columns flags, Columns pairs, Term condition, Symbol row) {
        if (pairs.rows() > 0) {
            Columns rows = pairs.compute(FOUND, T.choose(condition, row, new Literal(-1L, ValueType.INT32)));
            flags.step().kernels().mark(flags.batch(), rows.batch());
        }
    }

    @Override
    public Flux<PartitionedTable> add(TimeRun prepared, boolean replayed) {
        PartitionedTable rows = prepared.tables().get(1);
        Flux<PartitionedTable> store = Flux.defer(
                () -> runs.add(new TimeRun(List.of(prepared.tables().get(0)), prepared.least(), prepared.greatest())));
        if (replayed) {
            rows.close();
            return store;
        }
        List<PartitionedTable> near = runs.find(run -> TimeGrid.plus(run.greatest(), bound) >= prepared.least()
                        && TimeGrid.plus(run.least(), -bound) <= prepared.greatest())
                .tables();
        return context.source(() -> check(rows, near)).transform(Concat.followedBy(store));
    }

    /** Owns the rows. It drops those that repeat the stored tables, of which a step takes as many as it has room for. */
    private Task<PartitionedTable> check(PartitionedTable rows, List<PartitionedTable> stored) {
        if (stored.isEmpty()) {
            return OperatorContext.passing(rows);
        }
        List<PartitionedTable> some = new ArrayList<>();
        long room = context.query().memoryLimit(summaries);
        for (PartitionedTable table : stored) {
            room -= table.bytes();
            if (room < 0 && !some.isEmpty()) {
                break;
            }
            some.add(context.query().share(table));
        }
        return context.task(Lists.concat(some, List.of(rows)), PROBING.of(List.of(rows)), step -> {
            Columns kept = without(step.open(rows), some);
            return kept.rows() == 0
                    ? Result.nothing()
                    : Result.then(check(step.keep(kept, null), stored.subList(some.size(), stored.size())));
        });
    }

    private Columns without(Columns rows, List<PartitionedTable> stored) {
        KernelContext step = rows.step();
        Columns probes = probes(rows);
        Columns repeats = rows.compute(REPEATS, Literal.FALSE);
        for (PartitionedTable table : stored) {
            Columns indexed = step.open(table);
            Columns pairs = step.freeingTemporaries(
                    () -> matches(probes, indexed, indexed.select(List.of(Panes.FIRST, Panes.LAST))));
            mark(repeats, pairs, isNear(Panes.FIRST, Panes.LAST), ROW);
        }
        return rows.filter(repeats.compute(Columns.MASK, T.not(REPEATS)));
    }

    private Flux<PartitionedTable> merge(List<PartitionedTable> tables) {
        Term needed = T.lessOrEqual(Literal.of(runs.expired()), Panes.LAST);
        Flux<PartitionedTable> merged = plans.run(
                tables,
                summaries.concat(Kernels.INDEX),
                rows -> Plan.of(summary.merging(), rows.filter(List.of(needed))));
        return context.map(
                merged, MemoryEstimate.NONE.plusPerRow(32), (step, groups, unused) -> step.emit(indexed(groups), null));
    }

    @Override
    public Flux<PartitionedTable> close(long before, long closed) {
        runs.expire(earliestNeeded(closed));
        return Flux.empty();
    }
}
