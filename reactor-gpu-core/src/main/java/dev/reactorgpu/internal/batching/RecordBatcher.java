package dev.reactorgpu.internal.batching;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.reactorgpu.internal.batching.BatchSettings.RecordOffsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * One subscription that collects records into batches. A batch whose delay is over goes on filling until it is requested.
 *
 * <p>Its subscriber must be a stage, which only takes note of a signal and so can get it under the lock. The source is never called
 * under the lock, nor on the stage's thread, which a source that emits inside {@code request} would keep from its work.
 */
public final class RecordBatcher<R> implements CoreSubscriber<R>, Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(RecordBatcher.class);
    private static final int FIRST_PREFETCH = 32;
    private static final int PREFETCH = 1024;
    private static final long WARNING_SECONDS = 30;

    private final CoreSubscriber<? super RecordBatch<R>> downstream;
    private final BatchSettings<R> settings;
    private final RecordSizes<R> sizes;
    private final Consumer<Throwable> onFailure;
    private final Scheduler clock = Schedulers.parallel();
    private final Disposable.Swap delayTimer = Disposables.swap();
    private final Disposable.Swap replayTimer = Disposables.swap();
    private volatile Subscription upstream = Operators.emptySubscription();

    // Guarded by this.
    private final OffsetTracker offsets;
    private final BatchQueue<R> batches;
    private @Nullable RecordBatch<R> timed;
    private long timedSince;
    private boolean timerIsSet;
    private boolean overdue;
    private int watchedSpan;
    private long demand;
    private long awaitedRecords = 1;
    /** Follows a larger record at once, and smaller ones slowly. */
    private long recordBytes = 1;

    private int prefetch = 1;
    private boolean subscribing = true;
    private boolean inputEnded;
    private boolean done;

    private RecordBatcher(
            CoreSubscriber<? super RecordBatch<R>> downstream,
            BatchSettings<R> settings,
            Consumer<Throwable> onFailure) {
        this.downstream = downstream;
        this.settings = settings;
        this.onFailure = onFailure;
        sizes = new RecordSizes<>(settings.bytesOf());
        RecordOffsets<R> source = settings.offsets();
        offsets = new OffsetTracker(source == null ? Progress.START : source.from());
        batches = new BatchQueue<>(settings.maxRows(), settings.maxBytes(), offsets);
    }

    /** The result completes also after a failure, which goes to {@code onFailure}, because a stage would drop its work for it. */
    public static <R> Flux<RecordBatch<R>> batches(
            Flux<R> records, BatchSettings<R> settings, Consumer<Throwable> onFailure) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super RecordBatch<R>> stage) {
                records.subscribe(new RecordBatcher<>(stage, settings, onFailure));
            }
        };
    }

    @Override
    public Context currentContext() {
        return downstream.currentContext();
    }

    /**
     * Asks for one record at once. A source that emits it here goes on in another thread. Any other may be hot, and gets more demand
     * before that thread could start.
     */
    @Override
    public void onSubscribe(Subscription subscription) {
        upstream = subscription;
        synchronized (this) {
            watchReplay();
        }
        downstream.onSubscribe(this);
        subscription.request(1);
        if (awaitsMoreAtOnce()) {
            subscription.request(FIRST_PREFETCH - 1);
        }
        synchronized (this) {
            subscribing = false;
            resume();
        }
    }

    private synchronized boolean awaitsMoreAtOnce() {
        if (awaitedRecords == 0 || inputEnded) {
            return false;
        }
        prefetch = FIRST_PREFETCH;
        awaitedRecords = FIRST_PREFETCH;
        return true;
    }

    @Override
    public void onNext(R record) {
        long wanted;
        try {
            long bytes = sizes.of(record);
            RecordOffsets<R> source = settings.offsets();
            wanted = source == null
                    ? add(record, bytes, null, 0)
                    : add(
                            record,
                            bytes,
                            requireNonNull(source.partition().apply(record), "A record's partition is null"),
                            source.offset().applyAsLong(record));
        } catch (Throwable e) {
            upstream.cancel();
            endInput(e);
            return;
        }
        if (wanted > 0) {
            upstream.request(wanted);
        }
    }

    /** Returns how many more records to request. */
    private synchronized long add(R record, long bytes, @Nullable Object partition, long offset) {
        if (inputEnded) {
            return 0;
        }
        if (partition == null) {
            batches.add(record, bytes);
        } else {
            batches.add(record, bytes, partition, offset);
        }
        if (batches.open() != timed && batches.open().rows() > 0) {
            startDelay();
        }
        emit();
        awaitedRecords--;
        recordBytes = Math.max(recordBytes, bytes);
        return replenish();
    }

    /** Counts the records that the caller must request. About one batch's bytes are on their way at most. */
    private long replenish() {
        if (awaitedRecords > prefetch / 2
                || subscribing
                || inputEnded
                || !batches.holdsLessThan(Math.max(settings.maxRows(), PREFETCH))) {
            return 0;
        }
        prefetch = (int) Sizes.clamp(settings.maxBytes() / recordBytes, 1, Math.min(PREFETCH, 4 * prefetch));
        recordBytes -= recordBytes / 4;
        long wanted = Math.max(0, prefetch - awaitedRecords);
        awaitedRecords += wanted;
        return wanted;
    }

    private void resume() {
        long wanted = replenish();
        if (wanted > 0) {
            Threads.signals().schedule(() -> {
                try {
                    upstream.request(wanted);
                } catch (Throwable e) {
                    // Reactor's operators throw a fatal error instead of signalling it.
                    upstream.cancel();
                    endInput(e);
                }
            });
        }
    }

    private void startDelay() {
        timed = batches.open();
        timedSince = clock.now(NANOSECONDS);
        overdue = false;
        if (!timerIsSet) {
            setTimer(settings.maxDelayNanos());
        }
    }

    /** One timer serves batch after batch, since cancelling it would take the scheduler's lock. */
    private void setTimer(long nanos) {
        timerIsSet = true;
        delayTimer.replace(clock.schedule(this::onTimer, nanos, NANOSECONDS));
    }

    private synchronized void onTimer() {
        timerIsSet = false;
        if (inputEnded || timed != batches.open()) {
            return;
        }
        long left = settings.maxDelayNanos() - (clock.now(NANOSECONDS) - timedSince);
        if (left > 0) {
            setTimer(left);
        } else {
            overdue = true;
            emit();
        }
    }

    private void watchReplay() {
        if (offsets.isReplaying() && !inputEnded) {
            watchedSpan = batches.open().span;
            replayTimer.replace(clock.schedule(this::warnIfStuck, WARNING_SECONDS, SECONDS));
        }
    }

    private synchronized void warnIfStuck() {
        if (watchedSpan == batches.open().span && awaitedRecords > 0 && !inputEnded) {
            Map<String, Long> behind = offsets.behind();
            Threads.whereBlockingIsAllowed(() -> LOG.warn(
                    "A resumed stream has waited over {} s for these partitions to reach these offsets again: {}. Later records of all"
                            + " partitions are held back until then. Read every partition from the stored position on.",
                    WARNING_SECONDS,
                    behind));
        }
        watchReplay();
    }

    private void emit() {
        while (demand > 0 && !done) {
            if (overdue && batches.isEmpty() && timed == batches.open()) {
                batches.cut();
            }
            RecordBatch<R> batch = batches.poll();
            if (batch == null) {
                break;
            }
            demand--;
            downstream.onNext(batch);
        }
        if (inputEnded && !done && batches.isEmpty()) {
            done = true;
            downstream.onComplete();
        }
    }

    @Override
    public void onError(Throwable error) {
        endInput(error);
    }

    @Override
    public void onComplete() {
        endInput(null);
    }

    private synchronized void endInput(@Nullable Throwable failure) {
        if (!inputEnded) {
            stopInput();
            if (failure != null) {
                onFailure.accept(failure);
            }
            batches.finish(failure != null);
            emit();
        }
    }

    private void stopInput() {
        inputEnded = true;
        Threads.whereBlockingIsAllowed(Disposables.composite(delayTimer, replayTimer)::dispose);
    }

    @Override
    public synchronized void request(long count) {
        demand = Operators.addCap(demand, count);
        emit();
        resume();
    }

    @Override
    public void cancel() {
        synchronized (this) {
            stopInput();
            done = true;
            batches.clear();
        }
        upstream.cancel();
    }
}
