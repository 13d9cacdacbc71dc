package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.ops.internal.analyzer.EventTimeAnalyzer;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.Markers;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Decides, table after table, which rows are late and when time closes. Only the decisions are in sequence: the rows are then sorted out and
 * prepared on several streams. Time closes only at markers, so it does not matter how a plan has cut or ordered the rows between two.
 *
 * <p>After a restart it first gets the rows that it had seen beyond the stored offsets. The stored spans say which of those were late.
 */
final class WatermarkStage implements Operator<TimedTable, TimeEvent> {
    private static final MemoryEstimate PREPARING = MemoryEstimate.timesInput(6).plusPerRow(128);

    private final OperatorContext context;
    private final EventTimeNode node;
    private final TimeState state;
    private final Watermark watermark;
    private final Queue<StepProgress.Span> replay = new ArrayDeque<>();

    // These are about the rows since the last marker.
    private boolean atMarker = true;
    private long least = Long.MAX_VALUE;
    private long greatest = TimeGrid.NONE;

    WatermarkStage(OperatorContext context, EventTimeNode node, TimeState state) {
        this.context = context;
        this.node = node;
        this.state = state;
        watermark = new Watermark(node.time(), state);
    }

    private long lateBefore() {
        return replay.isEmpty() ? watermark.closed() : replay.element().lateBefore();
    }

    @Override
    public List<Task<TimeEvent>> accept(TimedTable timed) {
        try (timed) {
            Checkpoint checkpoint = timed.table().checkpoint();
            if (checkpoint == null) {
                watermark.saw(timed);
                atMarker = false;
                least = Math.min(least, timed.least());
                greatest = Math.max(greatest, timed.greatest());
                return List.of(sortingOut(timed, lateBefore(), !replay.isEmpty()));
            }
            List<TimeEvent> events = new ArrayList<>();
            if (Markers.isPosition(checkpoint)) {
                if (checkpoint.isFirst()) {
                    return tasks(List.of(resume(checkpoint)));
                }
                events.add(reach(checkpoint));
            }
            atMarker = true;
            least = Long.MAX_VALUE;
            greatest = TimeGrid.NONE;
            if (replay.isEmpty()) {
                watermark.advance();
                events.add(new TimeEvent.Advance(watermark.closed()));
            }
            return tasks(events);
        }
    }

    private static List<Task<TimeEvent>> tasks(List<TimeEvent> events) {
        return events.stream().map(OperatorContext::passing).toList();
    }

    private TimeEvent resume(Checkpoint first) {
        StepProgress stored = first.unclaimed().stream()
                .findFirst()
                .orElse(new StepProgress(node.identity(), TimeGrid.NONE, List.of()));
        if (!stored.step().equals(node.identity())) {
            throw new GpuException("The position was stored by the step \"" + stored.step() + "\", but this one is \""
                    + node.identity() + "\". Write to another dataset, or under another stream id.");
        }
        watermark.resume(stored.watermark());
        replay.addAll(stored.spans());
        return new TimeEvent.Resume(first, stored);
    }

    private TimeEvent reach(Checkpoint checkpoint) {
        if (!checkpoint.progress().steps().stream()
                .allMatch(step -> step.step().startsWith(EventTimeAnalyzer.DISTINCT_STEP))) {
            throw new GpuException("The step " + node.step()
                    + " follows a time window in a stream with positions, but a restart would not repeat the windows that its state is made of."
                    + " Write the first step's result to a dataset, and follow that.");
        } else if (!replay.isEmpty() && !replay.element().end().covers(checkpoint.read())) {
            throw new GpuException("The step " + node.step() + " needs its input to stop at "
                    + replay.element().end().last() + " after a restart, but that went on to "
                    + checkpoint.read().last() + ". Give the source the whole stored position.");
        }
        TimeEvent reached = new TimeEvent.Reached(checkpoint, least, greatest, lateBefore());
        replay.removeIf(span -> checkpoint.read().covers(span.end()));
        return reached;
    }

    private Task<TimeEvent> sortingOut(TimedTable timed, long lateBefore, boolean replayed) {
        boolean anyLate = timed.hasNulls() || timed.least() < lateBefore;
        Term inTime = TimeGrid.T.coalesce(
                TimeGrid.T.lessOrEqual(Literal.of(lateBefore), node.time().column()), Literal.FALSE);
        return context.mapping(context.query().share(timed.table()), PREPARING, (step, rows, unused) -> {
            List<TimeEvent> events = new ArrayList<>();
            Columns kept = anyLate ? rows.filter(rows.compute(Columns.MASK, inTime)) : rows;
            if (kept.rows() > 0) {
                TimeRun prepared =
                        new TimeRun(state.prepare(kept), Math.max(lateBefore, timed.least()), timed.greatest());
                events.add(new TimeEvent.Rows(prepared, replayed));
            }
            if (kept.rows() < rows.rows() && !replayed) {
                events.add(new TimeEvent.Late(rows.rows() - kept.rows(), lateRows(rows, inTime)));
            }
            return events;
        });
    }

    private @Nullable PartitionedTable lateRows(Columns rows, Term inTime) {
        if (node.time().onLate() == null) {
            return null;
        }
        Columns late = rows.compute(Columns.MASK, TimeGrid.T.not(inTime));
        return rows.step().keep(rows.select(node.time().lateColumns()).filter(late), null);
    }

    @Override
    public long patience() {
        return atMarker && replay.isEmpty() ? watermark.patience() : Long.MAX_VALUE;
    }

    @Override
    public List<Task<TimeEvent>> waited(long nanos) {
        long before = watermark.closed();
        watermark.waited(nanos);
        watermark.advance();
        return watermark.closed() == before ? List.of() : tasks(List.of(new TimeEvent.Advance(watermark.closed())));
    }

    @Override
    public List<Task<TimeEvent>> finish() {
        if (!replay.isEmpty()) {
            throw new GpuException("The input of " + node.step() + " ended before it had repeated the records up to "
                    + replay.element().end().last() + ", which open windows need after a restart.");
        }
        watermark.finish();
        return tasks(List.of(new TimeEvent.Advance(watermark.closed())));
    }
}
