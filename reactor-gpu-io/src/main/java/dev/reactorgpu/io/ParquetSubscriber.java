package dev.reactorgpu.io;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.write.WriteJob;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/** One write, as a subscriber. It owns the tables that it gets, and none of its methods blocks. */
public final class ParquetSubscriber implements CoreSubscriber<GpuTable>, Disposable {
    private final ParquetSink sink;
    private final Scope scope = new Scope();
    private final ReadSet reads;
    private final Sinks.One<WriteResult> result = Sinks.one();
    /** The input can end before the sink has asked for anything, so its end is kept for replay. */
    private final Sinks.Empty<GpuTable> end = Sinks.empty();

    private final Disposable.Composite running = Disposables.composite();
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private volatile @Nullable CoreSubscriber<? super GpuTable> stages;

    ParquetSubscriber(ParquetSink sink) {
        this.sink = sink;
        reads = sink.spec().newReadSet();
    }

    /** The manifest or the failure, on a thread that may block. Cancelling it does not cancel the write. */
    public Mono<WriteResult> result() {
        return result.asMono();
    }

    @Override
    public Context currentContext() {
        return Operators.enableOnDiscard(
                WriteJob.upstreamOf(scope)
                        .putInto(WriteJob.refuseEndless(sink.spec().root(), reads.putInto(Context.empty()))),
                dropped -> {
                    if (dropped instanceof GpuTable table) {
                        table.close();
                    }
                });
    }

    @Override
    public void onSubscribe(Subscription upstream) {
        requireNonNull(upstream);
        if (subscribed.getAndSet(true)) {
            upstream.cancel();
            return;
        }
        Flux<GpuTable> input = new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super GpuTable> subscriber) {
                stages = subscriber;
                subscriber.onSubscribe(upstream);
                end.asMono().subscribe(null, subscriber::onError, subscriber::onComplete);
            }
        };
        Runnable cancelIfUnused = () -> {
            if (stages == null) {
                upstream.cancel();
            }
        };
        running.add(sink.run(input, scope, reads)
                .doOnError(failure -> cancelIfUnused.run())
                .doOnCancel(cancelIfUnused)
                .subscribe(result::tryEmitValue, result::tryEmitError));
    }

    @Override
    public void onNext(GpuTable table) {
        requireNonNull(table);
        requireNonNull(stages, "A table arrived that was not requested").onNext(table);
    }

    @Override
    public void onError(Throwable failure) {
        end.tryEmitError(requireNonNull(failure));
    }

    @Override
    public void onComplete() {
        end.tryEmitEmpty();
    }

    /** Cancels the write, so that it publishes nothing unless its commit has begun. The result then fails. */
    @Override
    public void dispose() {
        running.dispose();
        result.tryEmitError(new CancellationException("The write was cancelled."));
    }
}
