package dev.reactorgpu.internal.flow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.checkpoint.Checkpointed;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.observe.PipelineTrace;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One subscription to an {@link Operator}.
 *
 * <p>Signals from either side only leave a note. Everything else happens in a drain loop on a signal thread, one pass
 * at a time. Work is begun only for items that were requested, and at most {@code window} at once. The terminal signal
 * waits until no task is running and everything that the stage owns is closed.
 */
final class Driver<I extends Resource, O extends Resource> implements CoreSubscriber<I>, Subscription, Scope.Stage {
    private static final Logger LOG = LoggerFactory.getLogger(Driver.class);

    /** A cancel goes upstream on the caller's stack, which a long pipeline would overflow. A stage may have dozens of plain operators before it. */
    private static final int CANCELS_ON_ONE_STACK = 6;

    private final CoreSubscriber<? super O> downstream;
    private final Operator<I, O> operator;
    private final Stages.Options options;
    private final Position position;
    private final Context context;
    private final TaskRunner<O> runner;
    private final OrderedTaskQueue<O> tasks;
    private final Queue<I> inbox = new ConcurrentLinkedQueue<>();
    private final AtomicInteger passes = new AtomicInteger();
    private final AtomicLong demand = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final AtomicReference<@Nullable Subscription> upstream = new AtomicReference<>();
    private volatile boolean inputEnded;
    private volatile boolean cancelled;

    // Only the drain loop uses these.
    private final IdleClock clock = new IdleClock(this::signal);
    private Resource listed = () -> {};
    private long awaitedInputs;
    private boolean finished;
    private boolean terminated;

    Driver(CoreSubscriber<? super O> downstream, Operator<I, O> operator, Stages.Options options) {
        this.downstream = downstream;
        this.operator = operator;
        this.options = options;
        Context outer = downstream.currentContext();
        position = Position.in(outer);
        context = position.upstream().putInto(outer);
        runner = new TaskRunner<>(options.name(), position.scope().activity(), position.depth(), outer);
        tasks = new OrderedTaskQueue<>(runner, options.ordered(), this::signal);
    }

    @Override
    public Context currentContext() {
        return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        if (!upstream.compareAndSet(null, requireNonNull(subscription))) {
            subscription.cancel();
            return;
        }
        // Holds the drain loop back, so that no signal overtakes onSubscribe.
        position.scope().activity().enter();
        passes.incrementAndGet();
        listed = trace().stage(options.name());
        position.scope().join(this);
        try {
            downstream.onSubscribe(this);
        } finally {
            Threads.signals().schedule(this::drain);
        }
    }

    @Override
    public void onNext(I input) {
        inbox.add(input);
        signal();
    }

    @Override
    public void onError(Throwable error) {
        fail(requireNonNull(error));
    }

    @Override
    public void onComplete() {
        inputEnded = true;
        signal();
    }

    @Override
    public void request(long count) {
        if (count <= 0) {
            fail(new IllegalArgumentException("Rule 3.9: a non-positive subscription request, " + count));
            return;
        }
        demand.accumulateAndGet(count, Operators::addCap);
        signal();
    }

    @Override
    public void cancel() {
        cancelled = true;
        if ((position.depth() + 1) % CANCELS_ON_ONE_STACK == 0) {
            Threads.signals().schedule(this::cancelUpstream);
        } else {
            cancelUpstream();
        }
        signal();
    }

    @Override
    public void abandon() {
        fail(new CancellationException("The pipeline that " + options.name() + " belongs to has ended."));
    }

    private void fail(Throwable error) {
        failure.compareAndSet(null, Failures.deliverable(options.name(), error));
        signal();
    }

    private void cancelUpstream() {
        Subscription subscription = upstream.getAndSet(Operators.cancelledSubscription());
        if (subscription != null) {
            subscription.cancel();
        }
    }

    private PipelineTrace trace() {
        return position.scope().activity().trace();
    }

    private boolean isStopping() {
        return cancelled || failure.get() != null;
    }

    private void signal() {
        if (passes.getAndIncrement() == 0) {
            position.scope().activity().enter();
            Threads.signals().schedule(this::drain);
        }
    }

    private void drain() {
        for (int seen = passes.get(); seen != 0; seen = passes.addAndGet(-seen)) {
            try {
                pass();
            } catch (Throwable e) {
                if (terminated) {
                    LOG.error("{} failed after its last signal.", options.name(), e);
                }
                fail(e);
            }
        }
        position.scope().activity().exit();
    }

    private void pass() {
        Throwable taskFailure = tasks.collect();
        if (taskFailure != null) {
            fail(taskFailure);
        }
        if (terminated || isStopping()) {
            stop();
            return;
        }
        acceptInputs();
        do {
            beginWork();
        } while (emitOne());
        if (finished && tasks.size() == 0 && !isStopping()) {
            terminate();
        } else if (!finished && awaitedInputs > 0 && operator.patience() < Long.MAX_VALUE) {
            clock.start(operator.patience());
        }
    }

    private void acceptInputs() {
        boolean ended = inputEnded;
        if (clock.isRunning()) {
            tasks.add(operator.waited(clock.stop(ended || !inbox.isEmpty())));
        }
        for (I input = inbox.poll(); input != null; input = inbox.poll()) {
            awaitedInputs--;
            if (input instanceof Checkpointed item && item.checkpoint() != null) {
                tasks.keepOrder();
            }
            tasks.add(operator.accept(input));
        }
        if (ended && !finished) {
            finished = true;
            Engine source = operator.sourceEngine();
            if (source != null) {
                runner.meet(source);
            }
            tasks.add(operator.finish());
        }
    }

    private void beginWork() {
        int allowed = (int) Math.min(demand.get(), options.window());
        tasks.start(allowed);
        long wanted = allowed - tasks.size() - awaitedInputs;
        if (wanted > 0 && !inputEnded) {
            awaitedInputs += wanted;
            requireNonNull(upstream.get()).request(wanted);
        }
    }

    private boolean emitOne() {
        O item = demand.get() == 0 || isStopping() ? null : tasks.poll();
        if (item == null) {
            return false;
        }
        demand.updateAndGet(count -> count == Long.MAX_VALUE ? count : count - 1);
        if (position.swept() && item instanceof TableHandle table) {
            position.scope().track(table);
        }
        downstream.onNext(item);
        return !isStopping();
    }

    private void stop() {
        clock.cancel();
        cancelUpstream();
        for (I input = inbox.poll(); input != null; input = inbox.poll()) {
            input.close();
        }
        tasks.abort();
        if (!terminated && tasks.size() == 0) {
            terminate();
        }
    }

    private void terminate() {
        terminated = true;
        Throwable error = failure.get();
        try {
            operator.close();
        } catch (Throwable e) {
            if (error == null && !cancelled) {
                error = Failures.deliverable(options.name(), e);
            } else {
                LOG.warn("{} failed to close.", options.name(), e);
            }
        }
        if (position.depth() == 0) {
            trace().lastStageEnded(
                            cancelled || error instanceof CancellationException
                                    ? Outcome.CANCELLED
                                    : error == null ? Outcome.SUCCESS : Outcome.failure(error));
        }
        listed.close();
        position.scope().leave(this);
        if (cancelled) {
            return;
        }
        if (error == null) {
            downstream.onComplete();
        } else {
            downstream.onError(error);
        }
    }
}
