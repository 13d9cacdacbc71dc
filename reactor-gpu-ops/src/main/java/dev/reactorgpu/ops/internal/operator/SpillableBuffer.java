package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Subscribes to a flux once, and keeps its tables until each reader has taken them. They can spill meanwhile, so a slow
 * reader never holds up a fast one. Before reading, an operator can {@link #fill} it to learn how large its input is.
 */
public final class SpillableBuffer<T extends HeldTable<T>> implements CoreSubscriber<T>, Scope.Stage {
    private final Scope scope;
    private final Flux<T> source;
    private final List<Sinks.Many<T>> queues;
    private final AtomicInteger readersTaken = new AtomicInteger();
    private final AtomicInteger readersLeft;
    private final Operators.DeferredSubscription upstream = new Operators.DeferredSubscription();

    // Guarded by this.
    private @Nullable Context context;
    private final List<Filling> fillings = new ArrayList<>();
    private @Nullable T first;
    private @Nullable Throwable failure;
    private boolean complete;
    private long requested;
    private long received;
    private long bytes;

    private record Filling(long limit, long usualBytes, Sinks.Empty<Void> done) {}

    public SpillableBuffer(Scope scope, Flux<T> source, int readers) {
        this.scope = scope;
        this.source = source;
        queues = Stream.generate(() -> Sinks.many().unicast().<T>onBackpressureBuffer())
                .limit(readers)
                .toList();
        readersLeft = new AtomicInteger(readers);
    }

    public synchronized long bytes() {
        return bytes;
    }

    /** Whether the source has ended with no more than this many bytes. */
    public synchronized boolean isWithin(long limit) {
        return complete && bytes <= limit;
    }

    /** Whether it has subscribed to its source. */
    synchronized boolean isConnected() {
        return context != null;
    }

    public synchronized boolean isEmpty() {
        return complete && received == 0;
    }

    /** The first table, only to look at. */
    public synchronized @Nullable T first() {
        return first;
    }

    /** Completes when there is a first table, or the source has ended. */
    public Mono<Void> peek() {
        return fill(-1, 1);
    }

    /**
     * Completes when more than {@code limit} bytes have arrived, or the source has ended.
     *
     * @param usualBytes an estimate of the size of a table, so that not many more are requested than the limit takes
     */
    public Mono<Void> fill(long limit, long usualBytes) {
        return watch(limit, usualBytes).doOnCancel(this::abandon);
    }

    /** The same, but a cancel leaves the source running, and several may wait at once. */
    Mono<Void> watch(long limit, long usualBytes) {
        return Mono.deferContextual(view -> {
            Filling next = new Filling(limit, usualBytes, Sinks.empty());
            begin(next, view);
            return next.done.asMono();
        });
    }

    /** Starts to {@link #fill}, and completes at once. A failure waits for the next fill or the reader. */
    public Mono<Void> prefetch(long limit, long usualBytes) {
        return Mono.deferContextual(view ->
                Mono.fromRunnable(() -> begin(new Filling(limit, usualBytes, Sinks.empty()), view)));
    }

    /** Stops reading ahead. Whoever waits for a fill is not told. */
    synchronized void pause() {
        fillings.clear();
    }

    private void begin(Filling next, ContextView view) {
        synchronized (this) {
            fillings.add(next);
        }
        connect(view);
        advance();
    }

    /** Gives all tables from the first on. Each reader may subscribe once. */
    public Flux<T> read() {
        return Flux.deferContextual(view -> {
            AtomicLong wanted = new AtomicLong();
            int reader = readersTaken.getAndIncrement();
            if (reader >= queues.size()) {
                throw new IllegalStateException("A buffer has more readers than it was made for");
            }
            connect(view);
            return queues.get(reader)
                    .asFlux()
                    .hide()
                    .doOnRequest(count -> requestUpTo(wanted.accumulateAndGet(count, Operators::addCap)))
                    .doOnCancel(() -> {
                        if (readersLeft.decrementAndGet() == 0) {
                            abandon();
                        }
                    })
                    .doOnDiscard(HeldTable.class, HeldTable::close);
        });
    }

    private void connect(ContextView view) {
        synchronized (this) {
            if (context != null) {
                return;
            }
            context = Context.of(view);
        }
        scope.join(this);
        source.subscribe(this);
    }

    private void requestUpTo(long total) {
        long more;
        synchronized (this) {
            more = total - requested;
            requested = Math.max(requested, total);
        }
        if (more > 0) {
            upstream.request(total == Long.MAX_VALUE ? total : more);
        }
    }

    private void advance() {
        List<Filling> done;
        Throwable error;
        long total = 0;
        synchronized (this) {
            error = failure;
            done = Lists.filter(
                    fillings, filling -> complete || error != null || (received > 0 && bytes > filling.limit));
            fillings.removeAll(done);
            for (Filling filling : fillings) {
                long usual = Math.max(1, received == 0 ? filling.usualBytes : bytes / received);
                total = Math.max(total, received + Sizes.clamp((filling.limit - bytes) / usual, 1, Stages.WINDOW));
            }
        }
        requestUpTo(total);
        for (Filling filling : done) {
            var unused = error == null ? filling.done.tryEmitEmpty() : filling.done.tryEmitError(error);
        }
    }

    @Override
    public synchronized Context currentContext() {
        return requireNonNull(context);
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        upstream.set(subscription);
    }

    @Override
    public void onNext(T table) {
        synchronized (this) {
            first = first == null ? table : first;
            received++;
            bytes += table.bytes();
        }
        try (table) {
            queues.forEach(queue -> offer(queue, table));
        } catch (IllegalStateException e) {
            // The run has ended, and closed the table.
            abandon();
            onError(e);
        }
        advance();
    }

    private void offer(Sinks.Many<T> queue, T table) {
        T own = table.share(scope);
        if (queue.tryEmitNext(own).isFailure()) {
            own.close();
        }
    }

    @Override
    public void onError(Throwable error) {
        synchronized (this) {
            failure = error;
        }
        scope.leave(this);
        queues.forEach(queue -> queue.tryEmitError(error));
        advance();
    }

    @Override
    public void onComplete() {
        synchronized (this) {
            complete = true;
        }
        scope.leave(this);
        queues.forEach(Sinks.Many::tryEmitComplete);
        advance();
    }

    @Override
    public void abandon() {
        upstream.cancel();
        scope.leave(this);
    }
}
