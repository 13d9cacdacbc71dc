package dev.reactorgpu.ops.internal.streaming;

import static dev.reactorgpu.ops.internal.streaming.TimeGrid.T;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import reactor.core.publisher.Flux;

/**
 * Sessions. A pane is one gap long, so all its rows of one key are in the same session. To close sessions, the stored rows are sorted and
 * cut where a gap lies between them. Those of an open session are stored again with the session as their pane.
 */
final class SessionWindows implements TimeState {
    /** Each closing sorts the state, so they are a round time apart, which is no more than this part of a gap. */
    private static final int CLOSINGS_IN_GAP = 30;

    private static final Symbol NUMBER = scratch("number");
    private static final Symbol REACHED = scratch("reached");
    private static final Symbol REACHED_BEFORE = scratch("reachedBefore");
    private static final Symbol NEXT = scratch("next");
    private static final Symbol OPENING = scratch("opening");
    private static final Symbol ENDING = scratch("ending");
    private static final Symbol START = scratch("sessionStart");
    private static final Symbol END = scratch("sessionEnd");

    private final StatePlans plans;
    private final List<Symbol> keys;
    private final long gap;
    private final TimeGrid closings;
    private final Panes panes;
    private final RowType inSessions;
    private final TimeRuns runs;

    SessionWindows(StatePlans plans, EventTimeNode.Windows windows, Symbol time) {
        this.plans = plans;
        keys = windows.keys();
        gap = windows.size();
        long step = 1;
        while (step <= gap / CLOSINGS_IN_GAP / 10) {
            step *= 10;
        }
        closings = new TimeGrid(0, step);
        panes = new Panes(windows, time, new TimeGrid(0, gap));
        inSessions = RowType.of(panes.columns().symbols().stream()
                .map(column -> column.equals(Panes.START) ? START : column.equals(Panes.END) ? END : column)
                .toList());
        runs = new TimeRuns(TimeRuns.LAZY_FAN_IN, tables -> plans.run(tables, panes.columns(), panes::merged));
    }

    private static Symbol scratch(String purpose) {
        return Symbol.scratch(purpose, ValueType.INT64);
    }

    @Override
    public TimeGrid closings() {
        return closings;
    }

    @Override
    public OptionalLong reach() {
        return OptionalLong.of(gap + closings.step() - 1);
    }

    @Override
    public long earliestNeeded(long closed) {
        return Math.min(closed, runs.find(run -> true).least());
    }

    @Override
    public long earliestRelevant(long closed) {
        return TimeGrid.plus(earliestNeeded(closed), -gap);
    }

    @Override
    public List<PartitionedTable> prepare(Columns rows) {
        return panes.store(rows);
    }

    @Override
    public Flux<PartitionedTable> add(TimeRun prepared, boolean replayed) {
        return runs.add(prepared);
    }

    @Override
    public Flux<PartitionedTable> close(long before, long closed) {
        if (earliestNeeded(closed) > TimeGrid.plus(closed, -gap) || closed == TimeGrid.NONE) {
            return Flux.empty();
        }
        TimeRun due = runs.remove(run -> run.least() < closed);
        Term isOpen = T.less(Literal.of(closed), END);
        List<Term> closesNow = List.of(T.less(Literal.of(before), END), T.not(isOpen));
        return plans.run(due.tables(), panes.columns(), this::withSessions)
                .collectList()
                .flatMapMany(tables -> {
                    due.close();
                    return plans.run(tables, inSessions, rows -> panes.results(rows.filter(closesNow), START, END))
                            .transform(Concat.followedBy(keep(tables, isOpen, due.greatest())))
                            .doOnComplete(() -> Owned.closeAll(tables));
                });
    }

    private Flux<PartitionedTable> keep(List<PartitionedTable> tables, Term isOpen, long greatest) {
        ProjectNode asPanes = new ProjectNode(panes.columns().symbols(), Map.of(Panes.START, START, Panes.END, END));
        Flux<PartitionedTable> open = plans.run(
                tables,
                inSessions,
                rows -> panes.merged(rows.filter(List.of(isOpen)).project(asPanes)));
        return TimedTable.of(plans.context(), open, Panes.FIRST, null, 1)
                .map(timed -> new TimeRun(List.of(timed.table()), timed.least(), greatest))
                .collectList()
                .flatMapMany(kept -> runs.add(TimeRun.together(kept)));
    }

    /** Finds the first and the last row of each session, and carries the start forwards and the end backwards. */
    private Plan withSessions(Plan stored) {
        Ordering inTime = new Ordering(List.of(Panes.FIRST), List.of(SortOrder.ASCENDING));
        Plan numbered = Plan.of(
                new WindowNode(
                        keys,
                        inTime,
                        Map.of(WindowNode.Rank.ROW_NUMBER, NUMBER),
                        List.of(new WindowNode.Offset(NEXT, Panes.FIRST, 1)),
                        List.of(StateColumn.of(REACHED, Reducer.MAX, Panes.LAST, Reducer.MAX))),
                stored);
        Plan edges = Plan.of(
                        new WindowNode(
                                keys,
                                inTime,
                                Map.of(),
                                List.of(new WindowNode.Offset(REACHED_BEFORE, REACHED, -1)),
                                List.of()),
                        numbered)
                .with(Map.of(
                        OPENING,
                        T.choose(isWithinGap(REACHED_BEFORE, Panes.FIRST), Literal.of(Long.MIN_VALUE), Panes.FIRST),
                        ENDING,
                        T.choose(
                                isWithinGap(REACHED, NEXT),
                                Literal.of(Long.MAX_VALUE),
                                T.add(REACHED, Literal.of(gap)))));
        Ordering backwards = new Ordering(List.of(NUMBER), List.of(new SortOrder(true, false)));
        Plan started = running(edges, inTime, StateColumn.of(START, Reducer.MAX, OPENING, Reducer.MAX));
        return running(started, backwards, StateColumn.of(END, Reducer.MIN, ENDING, Reducer.MIN))
                .select(inSessions.symbols());
    }

    /** Null if either time is. */
    private Term isWithinGap(Term earlier, Term later) {
        return T.less(later, T.add(earlier, Literal.of(gap)));
    }

    private Plan running(Plan rows, Ordering order, StateColumn column) {
        return Plan.of(new WindowNode(keys, order, Map.of(), List.of(), List.of(column)), rows);
    }
}
