package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Events.Event;
import dev.reactorgpu.ops.Events.Shape;
import dev.reactorgpu.testing.OnBothBackends;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Compares windows and de-duplication with batch queries, for disordered events in random batches. {@code -Dstreams} runs more. */
class EventTimePropertyTest {
    private static final int STREAMS = Integer.getInteger("streams", 12);
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final int DISORDER = 150;

    /** Plain state, bins, bins with a join, and two lists that keep the rows. */
    private static final List<Aggregate[]> AGGREGATES = List.of(
            new Aggregate[] {Aggregate.count(), Aggregate.sum("id"), Aggregate.argMax("value", "id")},
            new Aggregate[] {Aggregate.median("value"), Aggregate.max("id")},
            new Aggregate[] {
                Aggregate.countDistinct("value"),
                Aggregate.count().filter(col("value").gt(4))
            },
            new Aggregate[] {Aggregate.collectList("id", col("id").asc())});

    @RegisterExtension
    final VirtualTime time = new VirtualTime();

    private static Fixture open(BackendKind kind, long seed) {
        return seed % 5 == 4 ? Fixture.tiny(kind, 24 << 10, backend -> backend) : Fixture.open(kind);
    }

    @OnBothBackends
    void windowsAgreeWithABatchQueryOverTheRowsThatWereNotLate(BackendKind kind) {
        long lateRows = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + STREAMS; seed++) {
            Random random = new Random(seed);
            Shape shape = Shape.random(random, (int) seed);
            Aggregate[] aggregates = AGGREGATES.get((int) seed % AGGREGATES.size());
            List<Event> events = Events.random(random, 400, DISORDER);
            List<List<Event>> batches = Events.cut(random, events, 30);
            int lateness = List.of(0, 60, DISORDER, 100_000).get(random.nextInt(4));
            try (Fixture fixture = open(kind, seed)) {
                List<Long> late = new CopyOnWriteArrayList<>();
                EventTime at = EventTime.of("at")
                        .allowedLateness(Duration.ofMillis(lateness))
                        .onLate(Events.idsInto(fixture, late));

                List<List<Object>> windows = fixture.rows(Events.frame(fixture, batches)
                        .groupBy("key")
                        .window(shape.window(), at)
                        .aggregate(aggregates));

                List<Event> kept = events.stream()
                        .filter(event -> !late.contains(event.id()))
                        .toList();
                assertThat(windows)
                        .as("seed %d, %s", seed, shape)
                        .containsExactlyInAnyOrderElementsOf(Events.batchQuery(fixture, shape, kept, aggregates));
                assertThat(fixture.rig.gpu.stats().lateRows()).isEqualTo(late.size());
                if (shape.hop() > 0) {
                    assertThat(late).as("seed %d", seed).isEqualTo(behind(batches, lateness, shape::closedAt));
                } else {
                    assertThat(late)
                            .as("seed %d", seed)
                            .isSubsetOf(behind(batches, lateness, watermark -> watermark))
                            .containsAll(behind(batches, lateness, watermark -> watermark - shape.size() / 30));
                }
                lateRows += late.size();
            }
        }
        assertThat(lateRows).isPositive();
    }

    /** The ids of the events before the time that the batches before theirs have closed. */
    private static List<Long> behind(List<List<Event>> batches, long lateness, LongUnaryOperator closedAt) {
        List<Long> late = new ArrayList<>();
        long closed = Long.MIN_VALUE;
        for (List<Event> batch : batches) {
            long before = closed;
            for (Event event : batch) {
                if (event.time() < before) {
                    late.add(event.id());
                }
                closed = Math.max(closed, closedAt.applyAsLong(event.time() - lateness));
            }
        }
        return late;
    }

    @OnBothBackends
    void distinctWithinKeepsTheRowsThatNoEarlierOneIsNearTo(BackendKind kind) {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + STREAMS; seed++) {
            Random random = new Random(seed);
            int bound = seed == 0 ? 0 : random.nextInt(60);
            int lateness = List.of(0, 60, DISORDER, 100_000).get(random.nextInt(4));
            List<Event> events = Events.random(random, 400, DISORDER);
            List<List<Event>> batches = Events.cut(random, events, 30);
            try (Fixture fixture = open(kind, seed)) {
                List<Long> late = new CopyOnWriteArrayList<>();
                EventTime at = EventTime.of("at")
                        .allowedLateness(Duration.ofMillis(lateness))
                        .onLate(Events.idsInto(fixture, late));

                List<Object> ids = fixture.values(
                        Events.frame(fixture, batches).distinctWithin(Duration.ofMillis(bound), at, "key"), col("id"));

                List<Event> kept = events.stream()
                        .filter(event -> !late.contains(event.id()))
                        .toList();
                assertThat(ids)
                        .as("seed %d", seed)
                        .isEqualTo(Events.distinct(kept, bound).stream()
                                .map(Event::id)
                                .toList());
                assertThat(late).isSubsetOf(behind(batches, lateness, watermark -> watermark));
            }
        }
    }
}
