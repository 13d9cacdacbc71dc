package dev.reactorgpu.ops.internal.streaming;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.operator.Markers;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Runs a step that follows a watermark, in three stages: one measures the times of each table, {@link WatermarkStage} decides what they mean,
 * and this one applies the decisions to the state, one at a time.
 */
public final class EventTimeOperator {
    private static final Logger LOG = LoggerFactory.getLogger(EventTimeOperator.class);

    /** Lets the earlier stages work on while windows close. */
    private static final int EVENTS_AHEAD = 32;

    private final OperatorContext context;
    private final EventTimeNode node;
    private final TimeState state;
    private final Markers markers;
    private final boolean punctuates;
    private @Nullable ProgressLedger ledger;
    private long closed = TimeGrid.NONE;
    private boolean replayed;
    private boolean warned;

    private EventTimeOperator(OperatorContext context, EventTimeNode node, TimeState state, boolean punctuates) {
        this.context = context;
        this.node = node;
        this.state = state;
        this.punctuates = punctuates;
        markers = new Markers(context);
    }

    /**
     * Makes the operator for one run.
     *
     * @param punctuates whether a watermark further on wants markers, even if the stream has no positions
     * @param runner runs a plan in a scope of its own, and gives its tables
     */
    public static Flux<PartitionedTable> apply(
            OperatorContext context,
            Flux<PartitionedTable> input,
            EventTimeNode node,
            boolean punctuates,
            Function<Plan, Flux<TableHandle>> runner) {
        EventTimeNode.Time time = node.time();
        TimeState state = stateOf(node, new StatePlans(context, runner));
        Flux<TimedTable> timed = TimedTable.of(context, input, time.column(), time.partition(), time.partitions());
        return Stages.apply(timed, Stages.Options.named(context.name()), () -> new WatermarkStage(context, node, state))
                .concatMap(new EventTimeOperator(context, node, state, punctuates)::handle, EVENTS_AHEAD);
    }

    private static TimeState stateOf(EventTimeNode node, StatePlans plans) {
        Symbol time = node.time().column();
        if (node.work() instanceof EventTimeNode.Windows windows) {
            return windows.hop() == 0
                    ? new SessionWindows(plans, windows, time)
                    : new FixedWindows(plans, windows, time);
        }
        return new RecentKeys(plans, (EventTimeNode.Distinct) node.work(), time);
    }

    private Flux<PartitionedTable> handle(TimeEvent event) {
        if (event instanceof TimeEvent.Rows rows) {
            replayed |= rows.replayed();
            return state.add(rows.prepared(), rows.replayed());
        } else if (event instanceof TimeEvent.Advance advance) {
            return advanceTo(advance.closed());
        } else if (event instanceof TimeEvent.Resume resume) {
            ledger = new ProgressLedger(node.identity(), state.starts(), resume);
            closed = resume.stored().watermark();
            return Flux.just(markers.of(ledger.emitted()));
        } else if (event instanceof TimeEvent.Reached reached) {
            requireNonNull(ledger).add(reached);
        } else {
            report((TimeEvent.Late) event);
        }
        return Flux.empty();
    }

    private Flux<PartitionedTable> advanceTo(long time) {
        // A replay also brings back rows of windows that are closed already.
        Flux<PartitionedTable> output = time > closed || replayed ? state.close(closed, time) : Flux.empty();
        closed = time;
        replayed = false;
        return output.transform(Concat.followedBy(Mono.fromSupplier(this::marker)));
    }

    private @Nullable PartitionedTable marker() {
        if (ledger != null) {
            return markers.of(ledger.next(closed, state.earliestNeeded(closed), state.earliestRelevant(closed)));
        }
        return punctuates ? markers.of(Markers.PUNCTUATION) : null;
    }

    private void report(TimeEvent.Late late) {
        context.query().engine().counters().add(Counter.LATE_ROWS, late.count());
        Consumer<GpuTable> listener = node.time().onLate();
        PartitionedTable rows = late.rows();
        if (listener != null && rows != null) {
            try (GpuTable table = Internals.publish(rows.handle())) {
                Failures.guard("The listener in onLate", () -> listener.accept(table));
            }
        } else if (!warned) {
            warned = true;
            LOG.warn(
                    "{} has left out {} rows that came too late or had no time. GpuStats.lateRows counts them and all further ones."
                            + " Raise allowedLateness, or idleAfter if the source pauses, or receive them with onLate.",
                    context.name(),
                    late.count());
        }
    }
}
