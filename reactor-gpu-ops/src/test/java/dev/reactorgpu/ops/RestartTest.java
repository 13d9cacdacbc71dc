package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.Internals;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.ops.Events.Event;
import dev.reactorgpu.ops.Events.Shape;
import dev.reactorgpu.testing.OnBothBackends;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** Stops pipelines at random positions and restarts them from those, with the partitions in another order each time. */
class RestartTest {
    private static final int STREAMS = Integer.getInteger("streams", 9);
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final int DISORDER = 150;
    private static final EventTime AT = EventTime.of("at").idleAfter(Duration.ofDays(1));

    private record Weight(int value, int weight) {}

    /** A sink in memory, which stores rows only together with a position. */
    private static final class Store {
        final List<List<Object>> rows = new ArrayList<>();
        final Set<Long> late = new HashSet<>();
        StreamPosition position = StreamPosition.start();
        int restarts;
    }

    private static List<Event> deliver(Random random, List<Event> events, StreamPosition from) {
        List<ArrayDeque<Event>> partitions = IntStream.range(0, Events.PARTITIONS)
                .mapToObj(part -> events.stream()
                        .filter(event -> event.part() == part
                                && event.id() > from.offset(part).orElse(-1))
                        .collect(Collectors.toCollection(ArrayDeque::new)))
                .collect(Collectors.toCollection(ArrayList::new));
        List<Event> delivered = new ArrayList<>();
        while (partitions.removeIf(ArrayDeque::isEmpty) || !partitions.isEmpty()) {
            if (!partitions.isEmpty()) {
                delivered.add(partitions.get(random.nextInt(partitions.size())).remove());
            }
        }
        return delivered;
    }

    private static Frame source(Fixture fixture, List<Event> events, int rows, StreamPosition from) {
        return Frame.from(Flux.fromIterable(events)
                .transform(MicroBatches.of(fixture.rig.gpu, Event.class)
                        .maxRows(rows)
                        .offsets(Event::part, Event::id, from)));
    }

    private static Store runWithCrashes(
            Fixture fixture,
            Random random,
            List<Event> events,
            EventTime at,
            BiFunction<Frame, EventTime, Frame> steps) {
        Store store = new Store();
        for (boolean ended = false; !ended; store.restarts++) {
            List<Long> late = new CopyOnWriteArrayList<>();
            Frame input =
                    source(fixture, deliver(random, events, store.position), 1 + random.nextInt(25), store.position);
            AtomicInteger positionsLeft = new AtomicInteger(2 + random.nextInt(12));
            List<List<Object>> pending = new ArrayList<>();
            steps.apply(input, at.onLate(Events.idsInto(fixture, late)))
                    .toFlux(fixture.rig.gpu)
                    .as(GpuFlux.use(tables -> tables.map(table -> {
                                Optional<StreamPosition> reached = table.position();
                                pending.addAll(fixture.rig.rows(table));
                                reached.ifPresent(position -> {
                                    store.rows.addAll(pending);
                                    pending.clear();
                                    store.position = StreamPosition.decode(position.encode());
                                    positionsLeft.decrementAndGet();
                                });
                                return positionsLeft.get();
                            })
                            .takeUntil(left -> left == 0)))
                    .blockLast();
            ended = positionsLeft.get() > 0;
            fixture.rig.assertNothingIsHeld();
            late.stream()
                    .filter(id -> wasRead(events.get(id.intValue()), store.position))
                    .forEach(store.late::add);
        }
        return store;
    }

    /** Whether the stored position has settled if the event was late. */
    private static boolean wasRead(Event event, StreamPosition position) {
        Progress progress = Internals.progress(position);
        return Stream.concat(Stream.of(progress.offsets()), progress.replayStops().stream())
                .anyMatch(offsets -> offsets.includes(Integer.toString(event.part()), event.id()));
    }

    @OnBothBackends
    void everyWindowComesOnceAndEveryRowIsInItsWindowsOrLate(BackendKind kind) {
        int lateRows = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + STREAMS; seed++) {
            Random random = new Random(seed);
            Shape shape = Shape.random(random, (int) seed);
            List<Event> events = Events.random(random, 300, DISORDER);
            boolean waitsForAll = seed % 4 == 3;
            EventTime at = waitsForAll
                    ? AT.allowedLateness(Duration.ofMillis(DISORDER)).partitionedBy("part", Events.PARTITIONS)
                    : AT.allowedLateness(Duration.ofMillis(random.nextInt(DISORDER)));
            Aggregate[] aggregates = {Aggregate.count(), Aggregate.sum("id")};
            try (Fixture fixture = Fixture.open(kind)) {
                Store store = runWithCrashes(
                        fixture,
                        random,
                        events,
                        at,
                        (rows, time) ->
                                rows.groupBy("key").window(shape.window(), time).aggregate(aggregates));

                List<Event> kept = events.stream()
                        .filter(event -> !store.late.contains(event.id()))
                        .toList();
                assertThat(store.rows)
                        .as("seed %d, %s", seed, shape)
                        .containsExactlyInAnyOrderElementsOf(Events.batchQuery(fixture, shape, kept, aggregates));
                assertThat(store.restarts).isGreaterThan(1);
                assertThat(store.late.isEmpty() || !waitsForAll).isTrue();
                assertThat(events)
                        .allMatch(event -> store.position.offset(event.part()).orElse(-1) >= event.id());
                lateRows += store.late.size();
            }
        }
        assertThat(lateRows).isPositive();
    }

    @OnBothBackends
    void duplicatesAreDroppedAcrossRestartsAlsoBeforeAJoinAndAWindow(BackendKind kind) {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + STREAMS; seed++) {
            Random random = new Random(seed);
            List<Event> originals = Events.random(random, 200, DISORDER);
            List<Event> events = new ArrayList<>();
            for (Event event : originals) {
                for (int copy = random.nextInt(3); copy >= 0; copy--) {
                    events.add(new Event(
                            events.size(),
                            random.nextInt(Events.PARTITIONS),
                            event.at(),
                            "e" + event.id(),
                            event.value()));
                }
            }
            EventTime at = AT.allowedLateness(Duration.ofMillis(DISORDER)).partitionedBy("part", Events.PARTITIONS);
            Shape shape = Shape.random(random, (int) seed);
            // Every second lookup table is too large to build on.
            boolean large = seed % 2 == 1;
            try (Fixture fixture = large ? Fixture.tiny(kind, 64 << 10, backend -> backend) : Fixture.open(kind)) {
                Frame weights = Frame.from(Flux.range(0, large ? 10 : 1)
                        .map(table -> fixture.rig.gpu.fromRecords(
                                Weight.class,
                                IntStream.range(200 * table, 200 * table + 200)
                                        .mapToObj(value -> new Weight(value, 2 * value))
                                        .toList())));

                Store store = runWithCrashes(
                        fixture,
                        random,
                        events,
                        at,
                        (rows, time) -> weights.join(
                                        rows.distinctWithin(Duration.ofMillis(50), time, "key"),
                                        JoinType.RIGHT,
                                        JoinOn.on("value"))
                                .with(Expr.lit("all").as("key"))
                                .groupBy("key")
                                .window(shape.window(), time)
                                .aggregate(Aggregate.count(), Aggregate.sum("weight")));

                List<Event> expected = originals.stream()
                        .map(event -> new Event(event.id(), 0, event.at(), "all", event.value()))
                        .toList();
                assertThat(store.late).isEmpty();
                assertThat(store.rows)
                        .as("seed %d, %s", seed, shape)
                        .containsExactlyInAnyOrderElementsOf(Events.batchQuery(
                                fixture,
                                shape,
                                expected,
                                Aggregate.count(),
                                Aggregate.sum(col("value").times(2))));
            }
        }
    }

    @Test
    void soItIsWhenTinyTablesAreMerged() {
        Random random = new Random(0);
        List<Event> events = Events.random(random, 3000, DISORDER);
        Shape shape = new Shape(5000, 2500);
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            Function<StreamPosition, Frame> counts = from -> source(fixture, events, 1, from)
                    .groupBy("key")
                    .window(shape.window(), AT.allowedLateness(Duration.ofMillis(DISORDER)))
                    .aggregate(Aggregate.sum("id"));
            List<List<Object>> rows = new ArrayList<>();
            Map<StreamPosition, Integer> rowsUpTo = new LinkedHashMap<>();
            counts.apply(StreamPosition.start())
                    .toFlux(fixture.rig.gpu)
                    .doOnNext(table -> {
                        table.position().ifPresent(position -> rowsUpTo.put(position, rows.size()));
                        rows.addAll(fixture.rig.rows(table));
                    })
                    .blockLast();
            List<StreamPosition> positions = List.copyOf(rowsUpTo.keySet());
            StreamPosition restart = positions.get(positions.size() - 3);

            List<List<Object>> restarted = new ArrayList<>(rows.subList(0, rowsUpTo.get(restart)));
            restarted.addAll(fixture.rows(counts.apply(restart)));

            assertThat(positions).hasSizeLessThan(events.size());
            assertThat(restarted)
                    .containsExactlyInAnyOrderElementsOf(rows)
                    .containsExactlyInAnyOrderElementsOf(
                            Events.batchQuery(fixture, shape, events, Aggregate.sum("id")));
        }
    }

    private static Frame perSecond(Frame rows, int seconds) {
        return rows.window(TimeWindow.tumbling(Duration.ofSeconds(seconds)), AT).aggregate(Aggregate.count());
    }

    private static List<StreamPosition> positions(Fixture fixture, Frame frame) {
        return frame.toFlux(fixture.rig.gpu)
                .as(GpuFlux.use(
                        tables -> tables.mapNotNull(table -> table.position().orElse(null))))
                .collectList()
                .block();
    }

    @Test
    void aPositionStaysBeforeOpenWindowsAndBelongsToItsStep() {
        List<Event> events = List.of(Events.at(0, 100, "a"), Events.at(1, 1100, "a"), Events.at(2, 1200, "a"));
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            List<StreamPosition> positions =
                    positions(fixture, perSecond(source(fixture, events, 1, StreamPosition.start()), 1));

            assertThat(positions.stream().map(position -> position.offset(0).orElse(-1)))
                    .containsExactly(-1L, -1L, 0L, 0L, 2L);
            StreamPosition open = positions.get(3);
            assertThat(open.encode())
                    .isEqualTo(
                            "1;0=0;window+PT1S+every+PT1S+of+at+in+PT0.000001S+by+%5B%5D,1000000,-9223372036854775808:0=2");
            assertThatThrownBy(() -> fixture.rows(perSecond(source(fixture, events, 1, open), 2)))
                    .hasMessageContainingAll("window PT1S", "window PT2S");
            assertThatThrownBy(() -> fixture.rows(perSecond(source(fixture, events.subList(0, 2), 1, open), 1)))
                    .hasMessageContaining("0=2");
        }
    }

    /** Datasets store these names, so a later release must still find its steps by them. */
    @Test
    void aPositionNamesItsSteps() {
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            Frame sessions = source(fixture, List.of(), 1, StreamPosition.start())
                    .distinctWithin(Duration.ofMinutes(1), AT, "id")
                    .groupBy("key", "part")
                    .window(TimeWindow.session(Duration.ofSeconds(30)), AT)
                    .aggregate();

            assertThat(Internals.progress(positions(fixture, sessions).get(0)).steps())
                    .map(StepProgress::step)
                    .containsExactly(
                            "distinctWithin PT1M of at in PT0.000001S by [id]",
                            "session PT30S of at in PT0.000001S by [key, part]");
        }
    }

    @Test
    void stepsThatWaitCarryTheLastPositionAndOthersThatCannotAreRefused() {
        List<Event> events = Events.random(new Random(1), 50, 0);
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            Frame rows = source(fixture, events, 5, StreamPosition.start());
            Frame other = source(fixture, events, 5, StreamPosition.start());
            List<StreamPosition> all = positions(fixture, rows);
            StreamPosition end = all.get(all.size() - 1);

            assertThat(positions(
                            fixture, rows.filter(col("id").lt(0)).rebatch(7).offset(1)))
                    .isEqualTo(all);
            assertThat(positions(
                            fixture,
                            rows.transform(tables -> tables, rows.schema().block())))
                    .isEqualTo(all);
            assertThat(positions(
                            fixture,
                            rows.groupBy("key").aggregate(Aggregate.median("value"), Aggregate.countDistinct("id"))))
                    .containsExactly(StreamPosition.start(), end);
            assertThat(positions(
                            fixture,
                            rows.filter(col("id")
                                    .gt(rows.aggregate(Aggregate.mean("id")).scalar()))))
                    .containsExactly(StreamPosition.start(), end);
            assertThatThrownBy(() -> fixture.rows(rows.union(other))).hasMessageContainingAll("union", "positions");
            assertThatThrownBy(() -> fixture.rows(rows.join(other.select("id"), JoinType.INNER, JoinOn.on("id"))))
                    .hasMessageContainingAll("join", "positions");
            assertThatThrownBy(() -> fixture.rows(rows.join(other.select("id"), JoinType.LEFT, JoinOn.on("id"))))
                    .hasMessageContaining("Two inputs");
            assertThatThrownBy(() -> fixture.rows(perSecond(
                            perSecond(rows, 1).select(col("window_start").as("at")), 2)))
                    .hasMessageContaining("follows a time window");
        }
    }
}
