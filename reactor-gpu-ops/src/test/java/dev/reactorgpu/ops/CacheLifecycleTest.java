package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.min;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.CacheStats;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** Loading, refreshing and closing caches, also while queries run. */
@Timeout(120)
class CacheLifecycleTest {
    private static final long SMALL = 128 * 1024;
    private static final Flux<GpuTable> BROKEN = Flux.error(() -> new GpuException("The source broke."));

    /** What the next load reads. */
    private final AtomicReference<Flux<GpuTable>> source = new AtomicReference<>(Flux.empty());

    private final AtomicInteger subscriptions = new AtomicInteger();
    private final AtomicInteger cancels = new AtomicInteger();

    private FrameCache cache(Fixture f) {
        Flux<GpuTable> tables = Flux.defer(() -> {
            Flux<GpuTable> next = source.get();
            subscriptions.incrementAndGet();
            return next.doOnCancel(cancels::incrementAndGet);
        });
        return Frame.from(tables, Numbers.SCHEMA).cache(f.rig.gpu, "numbers");
    }

    /** So many hundred numbers, from the first on. */
    private static Flux<GpuTable> numbers(Fixture f, long first, int hundreds) {
        return Flux.range(0, hundreds).map(i -> Numbers.table(f.rig, first + 100L * i, 100));
    }

    /** A hundred numbers, which end when the gate opens. */
    private static Flux<GpuTable> gated(Fixture f, long first, Sinks.Empty<Void> gate) {
        return Flux.concat(numbers(f, first, 1), gate.asMono().cast(GpuTable.class));
    }

    private static Mono<Long> least(Fixture f, FrameCache cache) {
        return cache.frame()
                .aggregate(min("n").as("n"))
                .toFlux(f.rig.gpu)
                .as(GpuFlux.rows(Least.class))
                .single()
                .map(Least::n);
    }

    record Least(long n) {}

    private void awaitSubscriptions(int count) {
        Rig.await("the source has been subscribed to", () -> subscriptions.get() == count);
    }

    @Test
    void namesAreNotBlankAndDifferAmongOpenCaches() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.numbers(1, 1);
            assertThatThrownBy(() -> frame.cache(f.rig.gpu, " \t"))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("blank");
            FrameCache first = frame.cache(f.rig.gpu, "a");
            assertThatThrownBy(() -> frame.cache(f.rig.gpu, "a"))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("already has a cache \"a\"");
            assertThat(f.rows(first.frame())).hasSize(1);
            first.close();
            try (FrameCache second = frame.cache(f.rig.gpu, "a")) {
                first.close();
                assertThat(f.rig.gpu.caches()).extracting(CacheStats::name).containsExactly(second.name());
            }
            assertThat(f.rig.gpu.caches()).isEmpty();
        }
    }

    @OnBothBackends
    void theFirstQueryLoadsAndOnlyARefreshReadsAgain(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f)) {
            source.set(numbers(f, 0, 1));
            Mono<Void> refresh = cache.refresh();
            assertThat(subscriptions).hasValue(0);
            assertThat(f.rig.gpu.caches().get(0).loadedAt()).isEmpty();
            assertThat(least(f, cache).block()).isZero();
            source.set(numbers(f, 500, 2));
            assertThat(least(f, cache).block()).isZero();
            assertThat(subscriptions).hasValue(1);

            Instant before = Instant.now();
            refresh.block();
            assertThat(least(f, cache).block()).isEqualTo(500);
            CacheStats stats = f.rig.gpu.caches().get(0);
            assertThat(stats.loads()).isEqualTo(2);
            assertThat(stats.loadedAt().orElseThrow()).isAfterOrEqualTo(before);
            assertThat(stats.rowCount()).isEqualTo(200);
            Rig.await("only the cache holds memory", () -> f.rig.gpu.stats().deviceBytes() == stats.deviceBytes());
        }
    }

    @OnBothBackends
    void queriesShareTheLoadThatIsUnderWayEvenIfItsStarterLeaves(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f)) {
            Sinks.Empty<Void> gate = Sinks.empty();
            source.set(gated(f, 7, gate));
            Disposable refresh = cache.refresh().subscribe();
            awaitSubscriptions(1);
            CompletableFuture<Long> first = least(f, cache).toFuture();
            CompletableFuture<Long> second = least(f, cache).toFuture();
            least(f, cache).subscribe().dispose();
            refresh.dispose();
            gate.tryEmitEmpty();
            assertThat(List.of(first.join(), second.join())).containsOnly(7L);
            assertThat(subscriptions).hasValue(1);
        }
    }

    @OnBothBackends
    void aFirstLoadThatFailsOrIsLeftIsTriedAgain(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f)) {
            source.set(Flux.concat(numbers(f, 0, 3), BROKEN));
            assertThatThrownBy(least(f, cache)::block).hasMessageContaining("The source broke.");
            source.set(gated(f, 0, Sinks.empty()));
            Disposable query = least(f, cache).subscribe();
            awaitSubscriptions(2);
            query.dispose();
            f.rig.assertNothingIsHeld();
            assertThat(cancels).hasPositiveValue();
            source.set(numbers(f, 9, 1));
            assertThat(least(f, cache).block()).isEqualTo(9);
        }
    }

    @OnBothBackends
    void aRefreshThatFailsOrIsCancelledKeepsTheOldRows(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, SMALL, backend -> backend);
                FrameCache cache = cache(f)) {
            source.set(numbers(f, 1, 1));
            cache.refresh().block();
            source.set(Flux.concat(numbers(f, 500, 50), BROKEN));
            assertThatThrownBy(cache.refresh()::block).hasMessageContaining("The source broke.");
            source.set(Flux.concat(numbers(f, 500, 50), Flux.never()));
            Disposable refresh = cache.refresh().subscribe();
            awaitSubscriptions(3);
            assertThat(least(f, cache).block()).isEqualTo(1);
            refresh.dispose();
            Rig.await("only the old column is left", () -> f.rig.gpu.stats().openTables() == 1);
            assertThat(least(f, cache).block()).isEqualTo(1);
            assertThat(f.rig.gpu.caches().get(0).loads()).isEqualTo(1);
        }
    }

    @OnBothBackends
    void ofTwoRefreshesTheOneThatBeganLaterCounts(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f)) {
            Sinks.Empty<Void> gate = Sinks.empty();
            source.set(gated(f, 1, gate));
            CompletableFuture<Void> slow = cache.refresh().toFuture();
            awaitSubscriptions(1);
            source.set(numbers(f, 2, 1));
            cache.refresh().block();
            gate.tryEmitEmpty();
            slow.join();
            assertThat(least(f, cache).block()).isEqualTo(2);
        }
    }

    @OnBothBackends
    void aRefreshMayBringOtherColumns(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = Frame.from(Flux.defer(source::get)).cache(f.rig.gpu, "any")) {
            source.set(numbers(f, 0, 1));
            assertThat(least(f, cache).block()).isZero();
            source.set(f.column(STRING, "a").toFlux(f.rig.gpu));
            cache.refresh().block();
            assertThat(f.rows(cache.frame())).containsExactly(row("a"));
        }
    }

    @OnBothBackends
    void aRunningQueryKeepsItsRowsThroughARefreshAndAClose(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, SMALL, backend -> backend)) {
            FrameCache cache = cache(f);
            source.set(numbers(f, 0, 200));
            Flux<GpuTable> disturbed = cache.frame()
                    .union(cache.frame())
                    .toFlux(f.rig.gpu)
                    .doOnNext(table -> {
                        if (subscriptions.get() == 1) {
                            source.set(numbers(f, -500, 1));
                            cache.refresh().block();
                            cache.close();
                        }
                    });
            assertThat(Numbers.read(f.rig, disturbed))
                    .isEqualTo(LongStream.range(0, 40_000).map(n -> n % 20_000).toArray());
            assertThat(subscriptions).hasValue(2);
        }
    }

    @OnBothBackends
    void queriesSeeWholeVersionsWhileRefreshesComeAndAreCancelled(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 2 * SMALL, backend -> backend);
                FrameCache cache = cache(f)) {
            source.set(Flux.defer(() -> numbers(f, 10_000L * subscriptions.get(), 30)));
            Frame summary = cache.frame()
                    .join(cache.frame(), JoinType.INNER, JoinOn.on("n"))
                    .aggregate(count().as("rows"), min("n").as("least"), max("n").as("greatest"))
                    .select(col("rows"), col("greatest").minus(col("least")).as("spread"));
            List<List<List<Object>>> answers = Flux.range(0, 60)
                    .flatMap(
                            i -> switch (i % 4) {
                                case 0 -> cache.refresh().then(Mono.<List<List<Object>>>empty());
                                case 1 ->
                                    cache.refresh()
                                            .takeUntilOther(least(f, cache))
                                            .then(Mono.<List<List<Object>>>empty());
                                default ->
                                    Mono.fromSupplier(() -> f.rows(summary)).subscribeOn(Schedulers.boundedElastic());
                            },
                            4)
                    .collectList()
                    .block();
            assertThat(answers).hasSize(30).containsOnly(List.of(row(3000L, 2999L)));
        }
    }

    @OnBothBackends
    void closingStopsALoadAndRefusesLaterUse(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            FrameCache cache = cache(f);
            source.set(gated(f, 0, Sinks.empty()));
            CompletableFuture<Long> query = least(f, cache).toFuture();
            CompletableFuture<Void> refresh = cache.refresh().toFuture();
            awaitSubscriptions(2);
            cache.close();
            for (Runnable use : List.<Runnable>of(
                    query::join,
                    refresh::join,
                    least(f, cache)::block,
                    cache.refresh()::block,
                    cache.frame().schema()::block)) {
                assertThatThrownBy(use::run).hasMessageContaining("The cache \"numbers\" is closed.");
            }
        }
    }

    @OnBothBackends
    void closingTheContextClosesItsCaches(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            FrameCache cache = cache(f);
            source.set(numbers(f, 0, 5));
            cache.refresh().block();
            source.set(Flux.never());
            CompletableFuture<Void> refresh = cache.refresh().toFuture();
            awaitSubscriptions(2);
            f.rig.gpu.close();
            for (Runnable use : List.<Runnable>of(refresh::join, least(f, cache)::block)) {
                assertThatThrownBy(use::run)
                        .hasMessageContaining("The cache \"numbers\" is closed, and so is its GpuContext.");
            }
            assertThatThrownBy(() -> cache.frame().cache(f.rig.gpu, "late"))
                    .hasMessageContainingAll("\"late\"", "GpuContext is closed");
            assertThat(f.rig.gpu.caches()).isEmpty();
            Rig.await("the context is freed", Internals.engine(f.rig.gpu)::isFreed);
        }
    }

    @OnBothBackends
    void aCacheOfACacheHasRowsOfItsOwn(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            FrameCache inner = cache(f);
            try (FrameCache outer = inner.frame().filter(col("n").mod(2).eq(1)).cache(f.rig.gpu, "odd")) {
                source.set(numbers(f, 0, 2));
                assertThat(least(f, outer).block()).isEqualTo(1);
                source.set(numbers(f, 10, 2));
                inner.refresh().block();
                assertThat(least(f, outer).block()).isEqualTo(1);
                outer.refresh().block();
                inner.close();
                assertThatThrownBy(outer.refresh()::block).hasMessageContaining("\"numbers\" is closed");
                assertThat(least(f, outer).block()).isEqualTo(11);
            }
        }
    }

    @OnBothBackends
    void anEndlessFluxIsRefused(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f)) {
            source.set(gated(f, 0, Sinks.empty()).transform(GpuFlux.endless()));
            assertThatThrownBy(cache.refresh()::block).hasMessageContainingAll("cache \"numbers\"", "endless");
            assertThatThrownBy(least(f, cache)::block).hasMessageContainingAll("cache \"numbers\"", "endless");
        }
    }

    @Test
    void aCacheServesOnlyItsOwnContext() {
        try (Fixture f = Fixture.open(BackendKind.CPU);
                Fixture other = Fixture.open(BackendKind.CPU);
                FrameCache cache = cache(f)) {
            source.set(numbers(f, 0, 1));
            for (Frame frame : List.of(
                    cache.frame(),
                    cache.frame().aggregate(count()),
                    cache.frame().top(1, col("n").asc()))) {
                assertThatThrownBy(() -> other.rows(frame))
                        .hasMessageContaining("The cache \"numbers\" belongs to another context");
            }
            source.set(numbers(other, 0, 1));
            assertThatThrownBy(cache.refresh()::block).hasMessageContaining("context");
            assertThat(least(f, cache).block()).isZero();
        }
    }

    @OnBothBackends
    void thePipelineThatRefreshesACacheDoesNotHoldItsTables(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f)) {
            source.set(numbers(f, 0, 1));
            var engine = Internals.engine(f.rig.gpu);
            Numbers.tables(f.rig, 1, 1)
                    .as(GpuFlux.use(tables -> tables.concatMap(table -> {
                        table.close();
                        return cache.refresh()
                                .then(Mono.fromRunnable(() -> Rig.await(
                                        "no running pipeline has a table",
                                        () -> engine.semaphore().holdings().entrySet().stream()
                                                .noneMatch(
                                                        held -> held.getValue().tables() > 0
                                                                && engine.monitor()
                                                                        .running()
                                                                        .contains(held.getKey())))));
                    })))
                    .blockLast();
            assertThat(f.rig.gpu.caches().get(0).deviceBytes()).isPositive();
        }
    }
}
