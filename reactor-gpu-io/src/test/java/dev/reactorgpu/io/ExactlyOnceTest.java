package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Positions and write ids, as a user of a sink sees them. */
class ExactlyOnceTest {
    private static final CommitTrigger TEN_ROWS =
            CommitTrigger.every(Duration.ofDays(1)).orRows(10);
    private static final StreamPosition START = StreamPosition.start();

    record Event(long n) {}

    @TempDir
    Path folder;

    private ParquetSink sink() {
        return ParquetSink.to(folder).mode(WriteMode.APPEND);
    }

    private long[] stored(Rig rig) {
        return Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu));
    }

    /** Delivers every event again, as a broker may. */
    private static Flux<WriteResult> resume(Rig rig, ParquetSink sink, Flux<Integer> events) {
        return sink.position()
                .flatMapMany(from -> sink.writeRolling(
                        events.map(Event::new)
                                .transform(MicroBatches.of(rig.gpu, Event.class)
                                        .maxRows(4)
                                        .offsets(event -> "p", Event::n, from)),
                        TEN_ROWS));
    }

    @Test
    void aMissingDatasetIsAtTheStartAndStaysMissing() {
        assertThat(ParquetSink.to(folder.resolve("none")).position().block()).isEqualTo(START);
        assertThat(folder).isEmptyDirectory();
    }

    @OnBothBackends
    void aStreamThatFailsOrIsCancelledAtRandomEndsWithEachRowOnce(BackendKind kind) {
        Random random = new Random(19);
        try (Rig rig = Rig.open(kind)) {
            for (int reached = 0; reached < 200; reached += 1 + random.nextInt(30)) {
                Flux<Integer> failing =
                        Flux.concat(List.of(Flux.range(0, reached), Flux.error(new IllegalStateException("lost"))));
                resume(rig, sink(), failing)
                        .take(1 + random.nextInt(3))
                        .onErrorComplete(IllegalStateException.class)
                        .blockLast();
                rig.assertNothingIsHeld();
            }
            assertThat(sink().position().block().offset("p").orElseThrow()).isBetween(100L, 199L);
            assertThat(resume(rig, sink(), Flux.range(0, 250)).blockLast().position())
                    .contains(Positioned.after(249));
            assertThat(resume(rig, sink(), Flux.range(0, 250)).collectList().block())
                    .isEmpty();
            assertThat(stored(rig)).containsExactlyInAnyOrder(Numbers.upTo(250));
        }
    }

    @OnBothBackends
    void stopsAndCancelsThatRaceWithTimedCommitsLeaveNothingAndLoseNothing(BackendKind kind) {
        Random random = new Random(4);
        try (Rig rig = Rig.open(kind)) {
            for (int run = 0; run < Integer.getInteger("runs", 40); run++) {
                CommitTrigger trigger = CommitTrigger.every(Duration.ofNanos(1 + random.nextInt(2_000_000)));
                Mono<Long> end = Mono.delay(Duration.ofNanos(random.nextInt(20_000_000)));
                Flux<GpuTable> tables = Positioned.tables(rig, sink().position().block(), 1_000_000, 3);
                Flux<WriteResult> results = random.nextBoolean()
                        ? sink().writeRolling(tables, trigger.until(end))
                        : sink().writeRolling(tables, trigger).takeUntilOther(end);
                results.blockLast();
                Rig.await("the lease is gone", () -> !Files.exists(folder.resolve(".reactor-gpu")));
                rig.assertNothingIsHeld();
            }
            StreamPosition reached = sink().position()
                    .flatMapMany(from -> sink().writeRolling(Positioned.tables(rig, from, 1, 3), TEN_ROWS))
                    .blockLast()
                    .position()
                    .orElseThrow();
            assertThat(LongStream.of(stored(rig)).sorted().toArray())
                    .isEqualTo(Numbers.upTo(reached.offset("p").orElseThrow() + 1));
        }
    }

    @Test
    void whereverTheStorageFailsARestartEndsWithEachRowOnce() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (int changes = 0; ; changes++) {
                FailingStorage storage = new FailingStorage(changes, changes % 2 == 0);
                Path dataset = folder.resolve("after-" + changes);
                ParquetSink sink = ParquetSink.to(dataset).mode(WriteMode.APPEND);
                long reported = resume(
                                rig, sink.storages(S3Settings.DEFAULTS.andThen(storage::wrap)), Flux.range(0, 24))
                        .onErrorComplete()
                        .reduce(0L, (rows, result) -> rows + result.rowCount())
                        .block();
                assertThat(sink.position().block().offset("p").orElse(-1) + 1).isGreaterThanOrEqualTo(reported);
                resume(rig, sink, Flux.range(0, 24)).blockLast();
                assertThat(Numbers.read(rig, ParquetSource.of(dataset).read(rig.gpu)))
                        .as("after %d changes", changes)
                        .containsExactlyInAnyOrder(Numbers.upTo(24));
                if (!storage.hasFailed()) {
                    assertThat(changes).isGreaterThan(10);
                    return;
                }
            }
        }
    }

    @Test
    void positionsAndWriteIdsWorkOnS3() {
        try (S3Server server = new S3Server();
                Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink sink = ParquetSink.to(server.root).s3(server.options()).mode(WriteMode.APPEND);
            resume(rig, sink, Flux.range(0, 15)).blockLast();
            resume(rig, sink, Flux.range(0, 30)).blockLast();
            sink.writeId("last")
                    .write(Mono.fromSupplier(() -> Numbers.table(rig, 30, 5)).flux())
                    .repeat(1)
                    .blockLast();
            assertThat(Numbers.read(
                            rig,
                            ParquetSource.of(server.root).s3(server.options()).read(rig.gpu)))
                    .containsExactlyInAnyOrder(Numbers.upTo(35));
        }
    }

    @Test
    void aStreamThatDoesNotStartAtTheStoredPositionIsRefusedUnlessItHasItsOwnId() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            sink().writeRolling(Positioned.tables(rig, START, 2, 10), TEN_ROWS).blockLast();
            for (StreamPosition wrong : List.of(START, Positioned.after(9), Positioned.after(25))) {
                assertThatThrownBy(sink().writeRolling(Positioned.tables(rig, wrong, 1, 10), TEN_ROWS)::blockLast)
                        .hasMessageContainingAll("p=19", "\"default\"", "sink.position()");
                assertThatThrownBy(sink().write(Positioned.tables(rig, wrong, 1, 10))::block)
                        .hasMessageContaining("sink.position()");
            }
            ParquetSink other = sink().streamId("a/b ü");
            other.writeRolling(Positioned.tables(rig, Positioned.after(19), 1, 5), TEN_ROWS)
                    .blockLast();
            assertThat(other.position().block()).isEqualTo(Positioned.after(24));
            assertThat(sink().position().block()).isEqualTo(Positioned.after(19));
            assertThat(stored(rig)).containsExactlyInAnyOrder(Numbers.upTo(25));
        }
    }

    @Test
    void ofTwoWritersOfOneStreamTheOneThatWasOvertakenFails() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<WriteResult> overtaken = sink().writeRolling(Positioned.tables(rig, START, 3, 10), TEN_ROWS)
                    .doOnNext(first -> sink().write(
                                    Positioned.tables(rig, first.position().orElseThrow(), 1, 5))
                            .block());
            assertThatThrownBy(overtaken::blockLast).hasMessageContaining("\"default\"");
            assertThat(stored(rig)).containsExactlyInAnyOrder(Numbers.upTo(15));
        }
    }

    @Test
    void aPositionOfAStepThatThePipelineLacksIsRefused() {
        StreamPosition windowed =
                Internals.position(new Progress(Offsets.NONE, List.of(new StepProgress("tumbling", 0, List.of()))));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThatThrownBy(sink().writeRolling(Positioned.tables(rig, windowed, 1, 1), TEN_ROWS)::blockLast)
                    .hasMessageContaining("the step tumbling");
        }
    }

    @Test
    void aDroppedTableEndsTheWriteBeforeItsPositionIsPassed() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<GpuTable> gap = Positioned.tables(rig, START, 3, 10)
                    .filter(table -> !table.position().orElseThrow().equals(Positioned.after(19)));
            assertThatThrownBy(sink().writeRolling(gap, TEN_ROWS)::blockLast).hasMessageContaining("does not follow");
            assertThat(sink().position().block()).isEqualTo(Positioned.after(9));
        }
    }

    @OnBothBackends
    void aPlainWriteStoresTheLastPositionAndAnOverwriteMayStartAgain(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThat(sink().write(Positioned.tables(rig, START, 3, 10))
                            .block()
                            .position())
                    .contains(Positioned.after(29));
            sink().position()
                    .flatMap(from -> sink().write(Positioned.tables(rig, from, 1, 10)))
                    .block();
            assertThat(stored(rig)).containsExactlyInAnyOrder(Numbers.upTo(40));

            sink().mode(WriteMode.OVERWRITE)
                    .write(Positioned.tables(rig, START, 1, 5))
                    .block();
            assertThat(sink().position().block()).isEqualTo(Positioned.after(4));
        }
    }

    @Test
    void rowsThatNoPositionCoversAreRefused() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<GpuTable> positioned = Positioned.tables(rig, START, 1, 5);
            Flux<GpuTable> plain = Numbers.tables(rig, 1, 1);
            assertThatThrownBy(sink().write(Flux.concat(List.of(positioned, plain)))::block)
                    .hasMessageContaining("after the last position");
            assertThatThrownBy(sink().writeRolling(Flux.concat(List.of(positioned, plain)), TEN_ROWS)::blockLast)
                    .hasMessageContaining("after the last position");
            assertThatThrownBy(sink().write(Flux.concat(List.of(plain, positioned)))::block)
                    .hasMessageContaining("before the first position");
            assertThat(folder).isEmptyDirectory();
        }
    }

    @OnBothBackends
    void repeatingAWriteWithAnIdChangesNothingInAnyMode(BackendKind kind) throws Exception {
        try (Rig rig = Rig.open(kind)) {
            ParquetSink sink = ParquetSink.to(folder).writeId("2026/01 ü");
            assertThat(sink.write(Numbers.tables(rig, 2, 5)).block().isRepeat()).isFalse();
            List<String> before = Datasets.entries(folder);
            for (WriteMode mode : WriteMode.values()) {
                WriteResult again = sink.mode(mode)
                        .write(Flux.just(Numbers.table(rig, 0, 3)))
                        .block();
                assertThat(again.isRepeat()).isTrue();
                assertThat(again.files()).isEmpty();
            }
            assertThat(Numbers.tables(rig, 9, 9)
                            .subscribeWith(sink.subscriber())
                            .result()
                            .block()
                            .isRepeat())
                    .isTrue();
            assertThat(Datasets.entries(folder)).isEqualTo(before);
            assertThat(sink().writeId("another")
                            .write(Numbers.tables(rig, 1, 4))
                            .block()
                            .rowCount())
                    .isEqualTo(4);
        }
    }

    @Test
    void aFailedWriteDoesNotUseUpItsIdAndOfTwoAtOnceOneCounts() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink sink = sink().writeId("job");
            assertThatThrownBy(sink.write(Flux.error(new IllegalStateException("lost")))::block)
                    .hasMessage("lost");
            AtomicInteger winner = new AtomicInteger();
            Flux<GpuTable> slow = Numbers.tables(rig, 1, 3)
                    .doOnComplete(() -> winner.set(
                            (int) sink.write(Numbers.tables(rig, 1, 7)).block().rowCount()));
            assertThat(sink.write(slow).block().isRepeat()).isTrue();
            assertThat(winner).hasValue(7);
            assertThat(stored(rig)).isEqualTo(Numbers.upTo(7));
            assertThat(folder.resolve(".reactor-gpu")).doesNotExist();
        }
    }

    @Test
    void anEmptyOrHugeIdIsRefused() {
        assertThatThrownBy(() -> sink().streamId("")).hasMessageContaining("streamId");
        assertThatThrownBy(() -> sink().writeId("x".repeat(1001))).hasMessageContaining("writeId");
    }
}
