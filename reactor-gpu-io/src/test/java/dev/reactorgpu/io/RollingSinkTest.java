package dev.reactorgpu.io;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

class RollingSinkTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final CommitTrigger DAILY = CommitTrigger.every(Duration.ofDays(1));

    private final Sinks.Many<GpuTable> input = Sinks.many().unicast().onBackpressureBuffer();
    private final AtomicInteger taken = new AtomicInteger();
    private final BlockingQueue<WriteResult> results = new LinkedBlockingQueue<>();

    @TempDir
    Path folder;

    @AfterEach
    void restoreTime() {
        VirtualTimeScheduler.reset();
    }

    private ParquetSink sink() {
        return ParquetSink.to(folder).mode(WriteMode.APPEND);
    }

    private CompletableFuture<Void> start(CommitTrigger trigger) {
        Flux<GpuTable> counted = input.asFlux()
                .concatMap(
                        table -> Flux.just(table)
                                .doOnComplete(taken::incrementAndGet)
                                .hide(),
                        0);
        return sink().writeRolling(counted, trigger)
                .doOnNext(results::add)
                .then()
                .toFuture();
    }

    /** Returns when the sink has the table. */
    private void emit(GpuTable table) {
        int before = taken.get();
        input.tryEmitNext(table).orThrow();
        Rig.await("the sink has the table", () -> taken.get() > before);
    }

    private long[] stored(Rig rig) {
        return Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu));
    }

    private void assertNothingIsStaged(Rig rig) throws IOException {
        rig.assertNothingIsHeld();
        assertThat(folder.resolve(".reactor-gpu")).doesNotExist();
        assertThat(Datasets.descriptorsIn(folder)).isEmpty();
    }

    @OnBothBackends
    void commitsByRowsAndAtTheEndWithTheRowsInOrder(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            assertThat(sink().writeRolling(Numbers.tables(rig, 38, 10), DAILY.orRows(25))
                            .collectList()
                            .block())
                    .hasSize(13)
                    .allMatch(result -> result.position().isEmpty())
                    .extracting(WriteResult::rowCount)
                    .containsOnly(30L, 20L)
                    .endsWith(30L, 20L);
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(380));
            assertNothingIsStaged(rig);
        }
    }

    @OnBothBackends
    void commitsByBytesAndNotAgainAtAnEndWithoutRows(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThat(sink().writeRolling(Numbers.tables(rig, 4, 10_000), DAILY.orBytes(150_000))
                            .collectList()
                            .block())
                    .extracting(WriteResult::rowCount)
                    .containsExactly(20_000L, 20_000L);
        }
    }

    @OnBothBackends
    void everyCommitHasItsOwnPartitionsInAnyFormat(BackendKind kind) {
        Schema schema = Fields.schema(Fields.field("n", Fields.INT64), Fields.field("k", Fields.INT64));
        List<List<Object>> rows =
                LongStream.range(0, 90).mapToObj(n -> Fields.row(n, n % 3)).toList();
        try (Rig rig = Rig.open(kind)) {
            assertThat(CsvSink.to(folder)
                            .partitionBy("k")
                            .writeRolling(rig.tables(schema, rows, 2), DAILY.orRows(30))
                            .collectList()
                            .block())
                    .extracting(result -> result.files().size())
                    .containsExactly(3, 3, 3);
            assertThat(Numbers.read(rig, CsvSource.of(folder).read(rig.gpu)))
                    .containsExactlyInAnyOrder(Numbers.upTo(90));
        }
    }

    @Test
    void commitsByTimeWhenTheInputGoesQuietAndNeverWithoutRows() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            VirtualTimeScheduler time = VirtualTimeScheduler.getOrSet();
            CompletableFuture<Void> done = start(CommitTrigger.every(MINUTE));
            emit(Numbers.table(rig, 0, 3));
            time.advanceTimeBy(MINUTE.minusMillis(1));
            emit(Numbers.table(rig, 3, 4));
            time.advanceTimeBy(Duration.ofMillis(1));
            assertThat(results.poll(20, SECONDS).rowCount()).isEqualTo(7);
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(7));

            emit(Numbers.table(rig, 7, 0));
            time.advanceTimeBy(Duration.ofHours(1));
            emit(Numbers.table(rig, 7, 1));
            input.tryEmitComplete().orThrow();
            done.get(20, SECONDS);
            assertThat(results).extracting(WriteResult::rowCount).containsExactly(1L);
        }
    }

    @Test
    void aSourceThatWaitsInsideRequestDoesNotHoldACommitBack() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CompletableFuture<Void> gate = new CompletableFuture<>();
            Flux<GpuTable> blocking = Flux.range(0, 2).map(i -> {
                if (i == 1) {
                    gate.join();
                }
                return Numbers.table(rig, i, 1);
            });
            assertThat(sink().writeRolling(blocking, CommitTrigger.every(Duration.ofMillis(1)))
                            .doOnNext(result -> gate.complete(null))
                            .count()
                            .toFuture()
                            .get(20, SECONDS))
                    .isEqualTo(2);
        }
    }

    @Test
    void aCommitThatIsDueWaitsForTheNextPosition() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            VirtualTimeScheduler time = VirtualTimeScheduler.getOrSet();
            CompletableFuture<Void> done = start(CommitTrigger.every(MINUTE));
            Positioned stream = new Positioned(rig, StreamPosition.start());
            emit(stream.first());
            emit(stream.withPosition(2));
            emit(stream.withoutPosition(3));
            time.advanceTimeBy(MINUTE);
            emit(stream.withoutPosition(0));
            emit(stream.withPosition(0));
            emit(stream.skipping(10));
            input.tryEmitComplete().orThrow();
            done.get(20, SECONDS);

            assertThat(results).extracting(WriteResult::rowCount).containsExactly(5L, 0L);
            assertThat(results)
                    .extracting(result -> result.position().orElseThrow())
                    .containsExactly(Positioned.after(4), Positioned.after(14));
            assertThat(sink().position().block()).isEqualTo(Positioned.after(14));
        }
    }

    @OnBothBackends
    void aFailureLosesOnlyWhatWasNotReported(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            Flux<GpuTable> failing = Flux.range(0, 9).map(i -> {
                if (i == 8) {
                    throw new IllegalStateException("The broker is gone");
                }
                return Numbers.table(rig, 10L * i, 10);
            });
            StepVerifier.create(sink().writeRolling(failing, DAILY.orRows(30)))
                    .expectNextCount(2)
                    .verifyErrorMessage("The broker is gone");
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(60));
            assertNothingIsStaged(rig);
        }
    }

    @OnBothBackends
    void aCancelRemovesWhatIsStagedAndReachesTheSource(BackendKind kind) throws Exception {
        try (Rig rig = Rig.open(kind, settings -> settings.deviceMemory(16 << 20))) {
            CompletableFuture<Void> cancelled = new CompletableFuture<>();
            Flux<GpuTable> tables = Flux.concat(List.of(Numbers.tables(rig, 190, 10_000), Flux.never()));
            Disposable running = sink().writeRolling(
                            tables.doOnCancel(() -> cancelled.complete(null)), DAILY.orRows(1_000_000))
                    .subscribe(results::add);
            assertThat(results.poll(20, SECONDS).rowCount()).isEqualTo(1_000_000);
            Rig.await("more rows are staged", () -> rig.gpu.stats().rowsWritten() > 1_000_000);
            running.dispose();
            cancelled.get(20, SECONDS);
            assertNothingIsStaged(rig);
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(1_000_000));
        }
    }

    @Test
    void nothingIsReadOrCommittedWithoutDemand() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            StepVerifier.create(sink().writeRolling(Numbers.tables(rig, Long.MAX_VALUE, 10), DAILY.orRows(10)), 2)
                    .expectNextCount(2)
                    .expectNoEvent(Duration.ofMillis(300))
                    .thenCancel()
                    .verify();
            assertNothingIsStaged(rig);
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(20));
        }
    }

    @Test
    void aGracefulStopCancelsTheInputAndCommitsWhatHasCome() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Sinks.One<String> stop = Sinks.one();
            CompletableFuture<Void> done = start(DAILY.until(stop.asMono()));
            emit(Numbers.table(rig, 0, 5));
            stop.tryEmitValue("stop").orThrow();
            done.get(20, SECONDS);
            assertThat(input.tryEmitComplete()).isEqualTo(Sinks.EmitResult.FAIL_CANCELLED);
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(5));
            assertNothingIsStaged(rig);
        }
    }

    @Test
    void aGracefulStopGoesOnToTheNextPositionAndThenGivesItsPublishersError() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Sinks.Empty<Void> stop = Sinks.empty();
            CompletableFuture<Void> done = start(DAILY.until(stop.asMono()));
            Positioned stream = new Positioned(rig, StreamPosition.start());
            emit(stream.first());
            emit(stream.withoutPosition(3));
            stop.tryEmitError(new IllegalStateException("No longer the leader")).orThrow();
            input.tryEmitNext(stream.withPosition(2)).orThrow();
            assertThatThrownBy(() -> done.get(20, SECONDS)).hasRootCauseMessage("No longer the leader");
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(5));
            assertThat(sink().position().block()).isEqualTo(Positioned.after(4));
        }
    }

    @Test
    void aWriteThatIsStoppedAtOnceCommitsNothing() {
        StepVerifier.create(sink().writeRolling(Flux.never(), DAILY.until(Mono.empty())))
                .verifyComplete();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aShutdownThatCutsAFiniteInputShortCommitsAndSaysSo() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CompletableFuture<Void> done = start(DAILY);
            emit(Numbers.table(rig, 0, 5));
            Internals.engine(rig.gpu).shutdown().begin();
            assertThatThrownBy(() -> done.get(20, SECONDS)).hasMessageContainingAll("shut down", folder.toString());
            assertThat(results).extracting(WriteResult::rowCount).containsExactly(5L);
        }
    }

    @Test
    void aLaterCommitWithAnotherSchemaIsRefused() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Schema other = Fields.schema(Fields.field("m", Fields.INT64));
            Flux<GpuTable> tables = Flux.range(0, 2)
                    .map(i -> i == 0 ? Numbers.table(rig, 0, 1) : rig.table(other, List.of(Fields.row(1L))));
            StepVerifier.create(sink().writeRolling(tables, DAILY.orRows(1)))
                    .expectNextCount(1)
                    .verifyErrorSatisfies(error -> assertThat(error).hasMessageContainingAll("\"n\"", "\"m\""));
            assertThat(stored(rig)).containsExactly(0);
            assertNothingIsStaged(rig);
        }
    }

    @Test
    void settingsThatDoNotSuitManyCommitsAreRefusedByName() {
        assertThatThrownBy(sink().mode(WriteMode.OVERWRITE).writeRolling(Flux.never(), DAILY)::blockLast)
                .hasMessageContainingAll("OVERWRITE", "APPEND");
        assertThatThrownBy(sink().writeId("a").writeRolling(Flux.never(), DAILY)::blockLast)
                .hasMessageContaining("writeId");
        assertThatThrownBy(() -> CommitTrigger.every(Duration.ZERO)).hasMessageContaining("interval");
        assertThatThrownBy(() -> DAILY.orRows(0)).hasMessageContaining("orRows");
        assertThatThrownBy(() -> DAILY.orBytes(-1)).hasMessageContaining("orBytes");
    }

    @Test
    void theDefaultModeRefusesADatasetWithData() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<WriteResult> write = ParquetSink.to(folder).writeRolling(Numbers.tables(rig, 3, 1), DAILY.orRows(1));
            assertThat(write.count().block()).isEqualTo(3);
            assertThatThrownBy(write::blockLast).hasMessageContaining("already has data");
        }
    }

    @Test
    void aPlainWriteRefusesAnEndlessFluxByName() {
        Flux<GpuTable> endless = Flux.<GpuTable>never().transform(GpuFlux.endless());
        assertThatThrownBy(sink().write(endless)::block)
                .hasMessageContainingAll("write to " + folder, "endless", "writeRolling");
        assertThatThrownBy(endless.subscribeWith(sink().subscriber()).result()::block)
                .hasMessageContainingAll("write to " + folder, "endless", "writeRolling");
        assertThat(folder).isEmptyDirectory();
    }
}
