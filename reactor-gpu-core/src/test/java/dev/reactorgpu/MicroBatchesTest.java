package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;
import reactor.test.subscriber.TestSubscriber;

class MicroBatchesTest {
    private static final Duration NEVER = Duration.ofDays(1);

    record Count(long n) {}

    record Vector(float[] values) {}

    record Message(String partition, long offset) {}

    private static Flux<Count> counts(int count) {
        return Flux.range(0, count).map(Count::new);
    }

    private static MicroBatches<Count> batches(Rig rig) {
        return MicroBatches.of(rig.gpu, Count.class).maxDelay(NEVER);
    }

    private static Flux<Integer> sizes(Flux<GpuTable> tables) {
        return tables.as(GpuFlux.use(flux -> flux.map(table -> {
            try (table) {
                return table.rowCount();
            }
        })));
    }

    private static void inVirtualTime(Consumer<VirtualTimeScheduler> test) {
        try {
            test.accept(VirtualTimeScheduler.getOrSet());
        } finally {
            VirtualTimeScheduler.reset();
        }
    }

    private static void awaitSizes(TestSubscriber<Integer> subscriber, Integer... sizes) {
        Rig.await("the tables have come", () -> subscriber.getReceivedOnNext().size() >= sizes.length);
        assertThat(subscriber.getReceivedOnNext()).containsExactly(sizes);
    }

    @OnBothBackends
    void tablesEndByRowsAndKeepTheOrder(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThat(sizes(counts(25).transform(batches(rig).maxRows(10))).toIterable())
                    .containsExactly(0, 10, 10, 5);
            assertThat(sizes(counts(0).transform(batches(rig))).toIterable()).containsExactly(0);
            assertThat(Numbers.read(
                            rig,
                            counts(20_000)
                                    .transform(batches(rig).maxRows(77))
                                    .transform(GpuFlux.map(() -> Numbers.IDENTITY))))
                    .isEqualTo(Numbers.upTo(20_000));
        }
    }

    @Test
    void tablesEndByBytesAndALargerRecordIsAlone() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            // With its offset, a vector of 24 floats takes 100 bytes.
            Flux<GpuTable> tables = Flux.just(24, 24, 24, 24, 1000, 24, 24, 25, 0)
                    .map(width -> new Vector(new float[width]))
                    .transform(
                            MicroBatches.of(rig.gpu, Vector.class).maxBytes(300).maxDelay(NEVER));
            assertThat(sizes(tables).toIterable()).containsExactly(0, 3, 1, 1, 2, 2);
        }
    }

    @Test
    void theDelayCountsFromTheFirstRecordOfEachTable() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            inVirtualTime(time -> {
                Sinks.Many<Count> source = Sinks.many().multicast().directBestEffort();
                Runnable send = () -> source.tryEmitNext(new Count(1)).orThrow();
                TestSubscriber<Integer> tables = TestSubscriber.create();
                sizes(source.asFlux().transform(batches(rig).maxRows(4).maxDelay(Duration.ofSeconds(10))))
                        .subscribe(tables);
                awaitSizes(tables, 0);

                time.advanceTimeBy(Duration.ofHours(1));
                send.run();
                time.advanceTimeBy(Duration.ofMillis(9_999));
                send.run();
                time.advanceTimeBy(Duration.ofMillis(1));
                awaitSizes(tables, 0, 2);

                // The timer of a table that became full must not end the next one early.
                send.run();
                time.advanceTimeBy(Duration.ofSeconds(6));
                IntStream.range(0, 4).forEach(i -> send.run());
                awaitSizes(tables, 0, 2, 4);
                time.advanceTimeBy(Duration.ofSeconds(9));
                send.run();
                send.run();
                time.advanceTimeBy(Duration.ofSeconds(1));
                awaitSizes(tables, 0, 2, 4, 3);

                time.advanceTimeBy(Duration.ofHours(1));
                source.tryEmitComplete().orThrow();
                tables.block(Duration.ofSeconds(20));
                assertThat(tables.getReceivedOnNext()).containsExactly(0, 2, 4, 3);
            });
        }
    }

    @Test
    void aTableThatNobodyWantsGoesOnFillingAfterItsDelay() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            inVirtualTime(time -> {
                Sinks.Many<Count> source = Sinks.many().multicast().directBestEffort();
                TestSubscriber<Integer> tables =
                        TestSubscriber.builder().initialRequest(1).build();
                sizes(source.asFlux().transform(batches(rig).maxDelay(Duration.ofSeconds(1))))
                        .subscribe(tables);
                awaitSizes(tables, 0);
                for (int i = 0; i < 5; i++) {
                    source.tryEmitNext(new Count(i)).orThrow();
                    time.advanceTimeBy(Duration.ofSeconds(2));
                }
                tables.request(1);
                awaitSizes(tables, 0, 5);
                tables.cancel();
            });
        }
    }

    @Test
    void aHotSourceFindsDemandAsSoonAsItIsSubscribedTo() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            AtomicInteger atOnce = new AtomicInteger();
            Thread subscriber = Thread.currentThread();
            Flux.<Count>never()
                    .doOnRequest(
                            count -> atOnce.addAndGet(Thread.currentThread().equals(subscriber) ? (int) count : 0))
                    .transform(batches(rig))
                    .subscribe(GpuTable::close)
                    .dispose();
            assertThat(atOnce).hasValue(32);
        }
    }

    @Test
    void aSlowSubscriberHoldsTheSourceBackByRowsAndByBytes() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            MicroBatches<Vector> vectors =
                    MicroBatches.of(rig.gpu, Vector.class).maxDelay(NEVER);
            assertThat(mostAhead(vectors.maxRows(5000), new float[1])).isBetween(1, 3 * 5000);
            assertThat(mostAhead(vectors.maxBytes(1_000_000), new float[24_999]))
                    .isBetween(1, 4 * 10);
        }
    }

    /** How many records the source has given beyond those in the tables that a subscriber has, which takes one at a time. */
    private static int mostAhead(MicroBatches<Vector> batches, float[] values) {
        AtomicInteger ahead = new AtomicInteger();
        Flux<Vector> source = Flux.generate(sink -> {
            ahead.incrementAndGet();
            sink.next(new Vector(values));
        });
        return sizes(source.transform(batches))
                .map(rows -> ahead.addAndGet(-rows))
                .limitRate(1)
                .take(30)
                .reduce(Math::max)
                .block();
    }

    @OnBothBackends
    void aCancelAtAnyMomentReachesTheSourceAndLeaksNothing(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Random random = new Random(7);
            for (int run = 0; run < 40; run++) {
                AtomicBoolean cancelled = new AtomicBoolean();
                int taken = 1 + random.nextInt(20);
                Flux<GpuTable> tables = counts(Integer.MAX_VALUE)
                        .doOnCancel(() -> cancelled.set(true))
                        .transform(batches(rig).maxRows(1 + random.nextInt(50)));
                assertThat(sizes(tables).take(taken, run % 2 == 0).count().block())
                        .isEqualTo(taken);
                Rig.await("the source is cancelled", cancelled::get);
                rig.assertNothingIsHeld();
            }
        }
    }

    @Test
    void theRecordsBeforeAnErrorComeFirstAndOnlyOnRequest() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<Count> failing = counts(8).doOnNext(count -> {
                if (count.n == 7) {
                    throw new IllegalStateException("the broker is gone");
                }
            });
            StepVerifier.create(sizes(failing.transform(batches(rig).maxRows(5))), 2)
                    .expectNext(0, 5)
                    .thenRequest(1)
                    .expectNext(2)
                    .verifyErrorMessage("the broker is gone");
        }
    }

    @Test
    void aFatalErrorOfTheSourceIsSignalled() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<Count> failing = counts(5000).doOnNext(count -> {
                if (count.n == 3000) {
                    throw new NoClassDefFoundError("com/example/Decoder");
                }
            });
            assertThatThrownBy(() -> sizes(failing.transform(batches(rig))).blockLast(Duration.ofSeconds(20)))
                    .hasMessageContaining("com/example/Decoder");
        }
    }

    @Test
    void aRecordThatDoesNotFitFailsTheFluxEvenIfTheSubscriberContinuesOnErrors() {
        record Money(@Digits(precision = 3, scale = 0) BigDecimal price) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            AtomicBoolean cancelled = new AtomicBoolean();
            Flux<GpuTable> tables = Flux.range(0, Integer.MAX_VALUE)
                    .map(price -> new Money(BigDecimal.valueOf(price == 500 ? 1000 : 1)))
                    .doOnCancel(() -> cancelled.set(true))
                    .transform(MicroBatches.of(rig.gpu, Money.class).maxRows(7));
            assertThatThrownBy(() ->
                            sizes(tables).onErrorContinue((error, item) -> {}).blockLast())
                    .hasMessage("Column \"price\" is decimal(3,0), which cannot hold 1000.");
            assertThat(cancelled).isTrue();
        }
    }

    @OnBothBackends
    void tablesBeyondTheHostBudgetWaitOnDisk(BackendKind kind) {
        try (Rig rig = Rig.open(kind, builder -> builder.hostMemory(100_000))) {
            List<GpuTable> tables = counts(50_000)
                    .publishOn(Schedulers.parallel())
                    .transform(batches(rig).maxRows(1000))
                    .collectList()
                    .block();
            assertThat(rig.gpu.stats().diskBytes()).isGreaterThan(300_000);
            assertThat(Numbers.read(rig, Flux.fromIterable(tables))).isEqualTo(Numbers.upTo(50_000));
        }
    }

    @Test
    void positionsFollowTheOffsetsAndRecordsThatComeAgainAreSkipped() {
        record Seen(List<List<Object>> rows, Map<String, Long> offsets) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<Seen> tables = Flux.just("a4", "a5", "b0", "a6", "b0", "a6", "b3", "b2", "a9", "a7", "c1", "d0")
                    .map(text -> new Message(text.substring(0, 1), Long.parseLong(text.substring(1))))
                    .transform(MicroBatches.of(rig.gpu, Message.class)
                            .maxRows(2)
                            .maxDelay(NEVER)
                            .offsets(
                                    Message::partition,
                                    Message::offset,
                                    StreamPosition.after(Map.of("a", 5L, "c", 1L))))
                    .map(table -> {
                        Map<String, Long> offsets =
                                table.position().orElseThrow().offsets();
                        return new Seen(rig.rows(table), offsets);
                    });
            assertThat(tables.toIterable())
                    .containsExactly(
                            new Seen(List.of(), Map.of("a", 5L, "c", 1L)),
                            new Seen(List.of(List.of("b", 0L), List.of("a", 6L)), Map.of("a", 6L, "b", 0L, "c", 1L)),
                            new Seen(List.of(List.of("b", 3L), List.of("a", 9L)), Map.of("a", 9L, "b", 3L, "c", 1L)),
                            new Seen(List.of(List.of("d", 0L)), Map.of("a", 9L, "b", 3L, "c", 1L, "d", 0L)));
        }
    }

    @Test
    void aRecordWithoutAPartitionIsAnError() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<GpuTable> tables = Flux.just(new Message("a", 0), new Message(null, 1), new Message("a", 2))
                    .transform(MicroBatches.of(rig.gpu, Message.class)
                            .offsets(Message::partition, Message::offset, StreamPosition.start()));
            StepVerifier.create(sizes(tables)).expectNext(0, 1).verifyErrorMessage("A record's partition is null");
        }
    }

    @Test
    void aBadLimitIsNamed() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThatThrownBy(() -> batches(rig).maxRows(0)).hasMessageContaining("maxRows");
            assertThatThrownBy(() -> batches(rig).maxBytes(-1)).hasMessageContaining("maxBytes");
            assertThatThrownBy(() -> batches(rig).maxDelay(Duration.ZERO)).hasMessageContaining("maxDelay");
        }
    }
}
