package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Events.at;
import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Events.Event;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

/** When windows close in a stream that stays open, and what becomes of their state. */
class TimeWindowTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final TimeWindow MINUTES = TimeWindow.tumbling(Duration.ofMinutes(1));
    private static final EventTime AT = EventTime.of("at");
    private static final int COUNT = 2;

    @RegisterExtension
    final VirtualTime time = new VirtualTime();

    private final Sinks.Many<List<Event>> input = Sinks.many().unicast().onBackpressureBuffer();

    private Frame live(Fixture fixture) {
        return Frame.from(Events.tables(fixture, input.asFlux()));
    }

    private void send(Event... events) {
        input.tryEmitNext(List.of(events)).orThrow();
    }

    private static Frame counts(Frame rows, TimeWindow window, EventTime time) {
        return rows.window(window, time).aggregate(Aggregate.count());
    }

    @OnBothBackends
    void aWindowComesWhenTheWatermarkReachesItsEndAndLaterRowsAreLate(BackendKind kind) {
        List<Long> late = new CopyOnWriteArrayList<>();
        try (Fixture fixture = Fixture.open(kind);
                Running run = new Running(
                        fixture,
                        counts(
                                live(fixture),
                                MINUTES,
                                AT.allowedLateness(SECOND).onLate(Events.idsInto(fixture, late))))) {
            send(at(0, 0, "a"), at(1, 60_999, "a"));
            send(at(2, 59_999, "a"), at(3, 61_000, "a"));
            assertThat(run.await(1, COUNT)).containsExactly(2L);

            send(at(4, 59_999, "a"), new Event(5, 0, null, "a", 1), at(6, 121_000, "a"));
            assertThat(run.await(2, COUNT)).containsExactly(2L, 2L);
            assertThat(late).containsExactly(4L, 5L);
            assertThat(fixture.rig.gpu.stats().lateRows()).isEqualTo(2);
        }
    }

    @OnBothBackends
    void windowsCloseInAQuietStreamOnceTheClockHasPassedThem(BackendKind kind) {
        try (Fixture fixture = Fixture.open(kind);
                Running run = new Running(
                        fixture, counts(live(fixture), MINUTES, AT.allowedLateness(SECOND.multipliedBy(5))))) {
            send(at(0, 20_000, "a"));
            time.advanceUntil("the window closes", SECOND, () -> run.has(1));
            assertThat(time.elapsed()).isGreaterThanOrEqualTo(Duration.ofSeconds(45));

            // However long the silence, only the windows that had rows are closed.
            time.advance(Duration.ofDays(1));
            send(at(1, 60_000, "a"), at(2, 125_000, "a"));
            assertThat(run.await(2, COUNT)).containsExactly(1L, 1L);
            assertThat(fixture.rig.gpu.stats().lateRows()).isZero();
        }
    }

    @OnBothBackends
    void sessionsCloseByRowsAndBySilence(BackendKind kind) {
        try (Fixture fixture = Fixture.open(kind);
                Running run = new Running(
                        fixture,
                        live(fixture)
                                .groupBy("key")
                                .window(TimeWindow.session(SECOND.multipliedBy(10)), AT)
                                .aggregate())) {
            send(at(0, 0, "a"), at(1, 1_000, "a"));
            send(at(2, 11_000, "b"));
            assertThat(run.await(1, 2)).containsExactly("a");
            time.advanceUntil("the session closes", SECOND, () -> run.has(2));
            assertThat(run.await(2, 2)).containsExactly("a", "b");
        }
    }

    @Test
    void theWatermarkWaitsForEachPartitionUntilThatIsIdle() {
        try (Fixture fixture = Fixture.open(BackendKind.CPU);
                Running run = new Running(fixture, counts(live(fixture), MINUTES, AT.partitionedBy("key", 2)))) {
            send(at(0, 0, "fast"), at(1, 130_000, "fast"));
            send(at(2, 10, "slow"));
            send(at(3, 60_000, "slow"));
            assertThat(run.await(1, COUNT)).containsExactly(2L);

            time.advanceUntil("the slow partition is idle", SECOND, () -> {
                send(at(4, 130_000, "fast"));
                return run.has(2);
            });
            assertThat(run.await(2, COUNT)).startsWith(2L, 1L);

            send(at(5, 200_000, "third"));
            assertThatThrownBy(() -> run.await(100, COUNT)).hasMessageContainingAll("\"key\"", "partitionedBy");
        }
    }

    @OnBothBackends
    void stateSpillsAndIsFreedWhenItsWindowsClose(BackendKind kind) {
        for (TimeWindow window : List.of(MINUTES, TimeWindow.session(Duration.ofMinutes(1)))) {
            Sinks.Many<List<Event>> events = Sinks.many().unicast().onBackpressureBuffer();
            try (Fixture fixture = Fixture.tiny(kind, 128 << 10, backend -> backend);
                    Running run = new Running(
                            fixture,
                            Frame.from(Events.tables(fixture, events.asFlux()))
                                    .groupBy("id")
                                    .window(window, AT)
                                    .aggregate(Aggregate.count()))) {
                for (long table = 0; table < 50; table++) {
                    events.tryEmitNext(LongStream.range(100 * table, 100 * table + 100)
                                    .mapToObj(id -> at(id, id, "a"))
                                    .toList())
                            .orThrow();
                }
                events.tryEmitNext(List.of(at(-1, 600_000, "a"))).orThrow();

                assertThat(run.await(5000, 2)).hasSize(5000).doesNotHaveDuplicates();
                assertThat(fixture.rig.gpu.stats().spilledBytes()).isPositive();
                Rig.await("only the last row is held", () -> {
                    GpuStats stats = fixture.rig.gpu.stats();
                    return stats.deviceBytes() + stats.hostBytes() < 16 << 10;
                });
            }
        }
    }

    @OnBothBackends
    void aJoinThatEmitsMatchesFirstMakesNoRowLate(BackendKind kind) {
        List<List<Event>> batches = LongStream.range(0, 40)
                .mapToObj(i -> List.of(at(i, 60_000 * i + 59_000, "unknown"), at(i, 60_000 * i + 60_000, "a")))
                .toList();
        try (Fixture fixture = Fixture.open(kind)) {
            Frame known = Events.frame(fixture, List.of(List.of(at(0, 0, "a")))).select("key");
            Frame joined = Events.frame(fixture, batches).join(known, JoinType.LEFT, JoinOn.on("key"));

            assertThat(fixture.values(
                            counts(joined, MINUTES, AT)
                                    .aggregate(Aggregate.sum("count").as("rows")),
                            col("rows")))
                    .containsExactly(80L);
        }
    }

    @Test
    void windowsOfWindowsCloseAsTheStreamGoesOn() {
        try (Fixture fixture = Fixture.open(BackendKind.CPU);
                Running run = new Running(
                        fixture,
                        counts(
                                counts(live(fixture), TimeWindow.tumbling(SECOND), AT),
                                MINUTES,
                                EventTime.of("window_start")))) {
            send(at(0, 0, "a"), at(1, 10, "a"), at(2, 5_000, "a"), at(3, 60_000, "a"), at(4, 61_000, "a"));
            assertThat(run.await(1, COUNT)).containsExactly(2L);
        }
    }

    @Test
    void filesHaveNoWatermark(@TempDir Path folder) {
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            for (long minute = 9; minute >= 0; minute--) {
                Events.frame(fixture, List.of(List.of(at(minute, 60_000 * minute, "a"))))
                        .write(fixture.rig.gpu, ParquetSink.to(folder.resolve("day=" + (9 - minute))))
                        .block();
            }

            assertThat(fixture.rows(counts(Frame.scan(ParquetSource.of(folder)), MINUTES, AT)))
                    .hasSize(10);
        }
    }

    @Test
    void mistakesAreNamed() {
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            Frame rows = Events.frame(fixture, List.of(List.of(at(0, 60_000, "a")), List.of(at(1, 0, "a"))));

            assertThatThrownBy(() -> fixture.rows(counts(rows, MINUTES, EventTime.of("id"))))
                    .hasMessageContainingAll("In window(...).aggregate", "\"id\"", "timestamp");
            assertThatThrownBy(() -> fixture.rows(counts(rows, TimeWindow.tumbling(Duration.ofNanos(1500)), AT)))
                    .hasMessageContainingAll("size", "finer", "\"at\"");
            assertThatThrownBy(() -> fixture.rows(rows.distinctWithin(SECOND, AT, "missing")))
                    .hasMessageContainingAll("In distinctWithin", "\"missing\"");
            assertThatThrownBy(() -> fixture.rows(counts(rows, MINUTES, AT.onLate(table -> {
                        throw new IllegalStateException("No room for late rows");
                    }))))
                    .hasMessage("No room for late rows");
        }
        assertThatThrownBy(() -> TimeWindow.hopping(SECOND, SECOND.plus(SECOND)))
                .hasMessageContaining("hop");
        assertThatThrownBy(() -> TimeWindow.hopping(Duration.ofDays(1), SECOND)).hasMessageContaining("4096");
        assertThatThrownBy(() -> TimeWindow.session(Duration.ZERO)).hasMessageContaining("gap");
        assertThatThrownBy(() -> AT.allowedLateness(SECOND.negated())).hasMessageContaining("allowedLateness");
    }
}
