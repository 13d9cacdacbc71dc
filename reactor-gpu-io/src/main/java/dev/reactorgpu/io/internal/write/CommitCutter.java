package dev.reactorgpu.io.internal.write;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Cuts one subscription to the input into segments, each with the tables of one commit. With checkpoints, it cuts only where one covers
 * all rows so far. It asks the input for no more than the current segment wants.
 *
 * <p>A segment's subscriber must be a stage, which only takes note of a signal and so can get it under the lock. The input is never called
 * under the lock, nor on the stage's thread, where a source that waits inside {@code request} would hold a commit back.
 */
final class CommitCutter implements CoreSubscriber<TableHandle>, Resource {
    private final CommitLimits limits;
    private final Context context;
    private final Scheduler clock = Schedulers.parallel();
    private final Disposable.Swap inputSubscription = Disposables.swap();

    // Guarded by this.
    private final Queue<TableHandle> queue = new ArrayDeque<>();
    private final Boundary arrived = new Boundary();
    private final Boundary delivered = new Boundary();
    private @Nullable Subscription upstream;
    private @Nullable Segment current;
    private long awaited;
    private boolean requesting;
    private boolean stopping;
    private boolean stopped;
    private boolean inputEnded;
    private @Nullable Throwable failure;

    /** Whether a run of tables may end after the last one. */
    private static final class Boundary {
        boolean hasCheckpoints;
        boolean isReached = true;

        void add(TableHandle table) {
            hasCheckpoints |= table.checkpoint() != null;
            isReached = !hasCheckpoints || table.checkpoint() != null || (isReached && table.rows() == 0);
        }
    }

    CommitCutter(CommitLimits limits, Context context) {
        this.limits = limits;
        this.context = context;
    }

    /** Subscribe when the segment before has ended. It ends with the input's failure, after the tables that came before that. */
    Flux<TableHandle> nextSegment() {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super TableHandle> stage) {
                Segment segment = new Segment(stage);
                stage.onSubscribe(segment);
                segment.begin();
            }
        };
    }

    /** Whether another segment has tables or a failure to give, or may get some. */
    synchronized boolean hasNext() {
        return !inputEnded || !queue.isEmpty() || failure != null;
    }

    synchronized boolean hasCheckpoints() {
        return arrived.hasCheckpoints;
    }

    /** Cancels the input, at the next checkpoint if rows wait for one. The tables that have come by then still go to segments. */
    void stop() {
        synchronized (this) {
            stopping = true;
        }
        stopIfAtBoundary();
    }

    /** Whether {@link #stop} came before the input's own end. */
    synchronized boolean wasStopped() {
        return stopped;
    }

    private void stopIfAtBoundary() {
        synchronized (this) {
            if (!stopping || inputEnded || !arrived.isReached) {
                return;
            }
            stopped = true;
            endInput(null);
        }
        cancelInput();
    }

    @Override
    public Context currentContext() {
        return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        inputSubscription.replace(subscription::cancel);
        synchronized (this) {
            upstream = subscription;
            deliver();
        }
    }

    @Override
    public void onNext(TableHandle table) {
        if (enqueue(table)) {
            stopIfAtBoundary();
        } else {
            table.close();
        }
    }

    private synchronized boolean enqueue(TableHandle table) {
        if (inputEnded) {
            return false;
        }
        awaited--;
        arrived.add(table);
        queue.add(table);
        deliver();
        return true;
    }

    @Override
    public void onError(Throwable error) {
        endInput(error);
    }

    @Override
    public void onComplete() {
        endInput(null);
    }

    private synchronized void endInput(@Nullable Throwable error) {
        if (!inputEnded) {
            inputEnded = true;
            failure = error;
            deliver();
        }
    }

    private void deliver() {
        Segment segment = current;
        if (segment == null) {
            return;
        }
        while (!segment.isComplete() && segment.demand > 0 && !queue.isEmpty()) {
            segment.add(queue.remove());
        }
        if (segment.isComplete()) {
            segment.end(null);
        } else if (inputEnded && queue.isEmpty()) {
            segment.end(failure);
        } else if (!requesting && wanted() > 0) {
            requesting = true;
            Threads.signals().schedule(this::requestInput);
        }
    }

    private long wanted() {
        return current == null || inputEnded ? 0 : current.demand - awaited;
    }

    private void requestInput() {
        while (true) {
            Subscription input;
            long wanted;
            synchronized (this) {
                input = upstream;
                wanted = wanted();
                if (input == null || wanted <= 0) {
                    requesting = false;
                    return;
                }
                awaited += wanted;
            }
            try {
                input.request(wanted);
            } catch (Throwable e) {
                // Reactor's operators throw a fatal error instead of signalling it.
                endInput(e);
                cancelInput();
            }
        }
    }

    /** For a write that is being abandoned. It does not block. */
    void cancelInput() {
        inputSubscription.dispose();
    }

    /** Closes the tables that no segment has taken, and any that still come. */
    @Override
    public void close() {
        List<TableHandle> left;
        synchronized (this) {
            inputEnded = true;
            left = List.copyOf(queue);
            queue.clear();
        }
        Owned.closeAll(left);
    }

    /** Its fields are guarded by the cutter. */
    private final class Segment implements Subscription {
        private final CoreSubscriber<? super TableHandle> stage;
        private @Nullable Disposable timer;
        private long demand;
        private long rows;
        private long bytes;
        private boolean due;
        private boolean cancelled;

        Segment(CoreSubscriber<? super TableHandle> stage) {
            this.stage = stage;
        }

        void begin() {
            synchronized (CommitCutter.this) {
                if (!cancelled) {
                    current = this;
                    deliver();
                }
            }
        }

        void add(TableHandle table) {
            if (timer == null) {
                timer = clock.schedule(this::onTimer, limits.nanos(), NANOSECONDS);
            }
            demand--;
            rows += table.rows();
            bytes += table.rows() == 0 ? 0 : table.bytes();
            due |= rows >= limits.rows() || bytes >= limits.bytes();
            delivered.add(table);
            stage.onNext(table);
        }

        private void onTimer() {
            synchronized (CommitCutter.this) {
                due = true;
                deliver();
            }
        }

        boolean isComplete() {
            return due && delivered.isReached;
        }

        void end(@Nullable Throwable error) {
            cancel();
            if (error == null) {
                stage.onComplete();
            } else {
                stage.onError(error);
            }
        }

        @Override
        public void request(long count) {
            synchronized (CommitCutter.this) {
                demand = Operators.addCap(demand, count);
                deliver();
            }
        }

        @Override
        public void cancel() {
            synchronized (CommitCutter.this) {
                cancelled = true;
                if (current == this) {
                    current = null;
                }
                if (timer != null) {
                    Threads.whereBlockingIsAllowed(timer::dispose);
                }
            }
        }
    }
}
