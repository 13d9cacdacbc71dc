package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** One subscription to a rolling sink. Each segment of its input is staged by a job of its own and committed, one after the other. */
public final class RollingWrite {
    private final WriteSpec spec;
    private final Scope scope = new Scope();
    private final WriteLifecycle lifecycle = new WriteLifecycle(scope);
    private final PositionTracker positions;
    private final CommitCutter cutter;
    private final Disposable.Composite stopSignals = Disposables.composite();
    private final AtomicLong segments = new AtomicLong();
    private volatile Scope segmentScope = new Scope(scope.activity());
    private volatile @Nullable Engine engine;
    private volatile @Nullable Throwable stopFailure;
    private volatile boolean endless;
    private volatile boolean stopWasAskedFor;

    private RollingWrite(WriteSpec spec, CommitLimits limits, ContextView subscriber, boolean mayBeStopped) {
        this.spec = spec;
        positions = new PositionTracker(spec);
        EndlessInput listener = () -> {
            endless = true;
            if (!mayBeStopped) {
                EndlessInput.announce(subscriber);
            }
        };
        cutter = new CommitCutter(
                limits, listener.putInto(WriteJob.upstreamOf(scope).putInto(Context.of(subscriber))));
    }

    /** Writes the tables at each subscription. The first signal of {@code until} ends the write gracefully. */
    public static Flux<Committed> run(
            WriteSpec spec, Flux<TableHandle> tables, CommitLimits limits, @Nullable Publisher<?> until) {
        return Flux.deferContextual(subscriber -> {
            requireRolling(spec);
            return new RollingWrite(spec, limits, subscriber, until != null).run(tables, until);
        });
    }

    private static void requireRolling(WriteSpec spec) {
        String write = "The rolling write to " + spec.root();
        if (spec.writeId() != null) {
            throw new DatasetException(
                    write + " has a writeId, which names a single commit. Give its tables positions instead.");
        } else if (spec.mode() != WriteSpec.Mode.APPEND && spec.mode() != WriteSpec.Mode.ERROR) {
            throw new DatasetException(write + " cannot have the mode " + spec.mode()
                    + ", which would delete its earlier commits. Choose APPEND.");
        }
    }

    private Flux<Committed> run(Flux<TableHandle> tables, @Nullable Publisher<?> until) {
        return lifecycle.around(lifecycle
                .unlessEnded(this::begin)
                .flatMapMany(write -> {
                    // A source may emit or wait inside subscribe.
                    Threads.signals().schedule(() -> subscribe(tables, until));
                    return nextCommit(write).repeat(cutter::hasNext);
                })
                .doOnCancel(cutter::cancelInput)
                .doOnError(error -> cutter.cancelInput())
                .as(Concat.followedBy(Mono.defer(this::ending))));
    }

    private DatasetWrite begin() {
        DatasetWrite write = spec.begin(spec.newReadSet(), lifecycle::hasEnded);
        lifecycle.<Resource>closeAtEnd(write::closeShared);
        lifecycle.<Resource>closeAtEnd(() -> segmentScope.end().join());
        lifecycle.closeAtEnd(cutter);
        lifecycle.<Resource>closeAtEnd(stopSignals::dispose);
        return write;
    }

    private void subscribe(Flux<TableHandle> tables, @Nullable Publisher<?> until) {
        try {
            if (until != null) {
                stopSignals.add(Mono.from(until).subscribe(null, this::stopAsAsked, () -> stopAsAsked(null)));
            }
            tables.subscribe(cutter);
        } catch (Throwable e) {
            cutter.onError(e);
        }
    }

    private void stopAsAsked(@Nullable Throwable failure) {
        stopFailure = failure;
        stopWasAskedFor = true;
        cutter.stop();
    }

    /** It waits for demand, so that nothing is committed that could not be reported. */
    private Mono<Committed> nextCommit(DatasetWrite write) {
        return Mono.fromSupplier(segments::getAndIncrement)
                .hide()
                .flatMap(number -> stage(write, number))
                .flatMap(staged -> lifecycle.unlessEnded(() -> commit(write, staged)));
    }

    private Mono<StagedFiles> stage(DatasetWrite write, long number) {
        segmentScope = new Scope(scope.activity());
        String name = String.format(Locale.ROOT, "%010d", number);
        return WriteJob.stageSegment(write.handle(), name, cutter.nextSegment(), segmentScope, this::observe);
    }

    private void observe(TableHandle table) {
        if (engine == null) {
            engine = table.engine();
            lifecycle.hold(table.engine());
            stopSignals.add(table.engine().shutdown().onBegin(cutter::stop));
        }
        positions.accept(table);
    }

    private @Nullable Committed commit(DatasetWrite write, StagedFiles staged) {
        return staged.files().isEmpty() && !positions.hasMoved() ? null : write.append(staged, positions.takeUpdate());
    }

    /** A completion would tell the subscriber of an upload, say, that all of it has been written. */
    private Mono<Committed> ending() {
        if (cutter.wasStopped() && !stopWasAskedFor && !endless && !cutter.hasCheckpoints()) {
            return Mono.error(new GpuException("The application shut down before the input of the rolling write to "
                    + spec.root()
                    + " had ended. The rows that had come are committed. If the input has no end, mark it with"
                    + " GpuFlux.endless()."));
        }
        return stopFailure == null ? Mono.empty() : Mono.error(stopFailure);
    }
}
