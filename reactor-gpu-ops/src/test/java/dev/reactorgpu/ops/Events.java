package dev.reactorgpu.ops;

import dev.reactorgpu.GpuTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Seeded events that are somewhat out of order, and what windows mean for them in plain Java. Times are in milliseconds. */
final class Events {
    static final int PARTITIONS = 3;

    /** The instant that fixed windows are counted from. */
    private static final long ORIGIN = Instant.parse("2000-01-03T00:00:00Z").toEpochMilli();

    /** The id also serves as the offset, since it rises in each partition. */
    record Event(long id, int part, Instant at, String key, int value) {
        long time() {
            return at.toEpochMilli();
        }
    }

    record InWindow(Instant window_start, Instant window_end, long id, String key, int value) {}

    /** A hop of 0 stands for sessions, with the size as their gap. */
    record Shape(long size, long hop) {
        static Shape random(Random random, int kind) {
            long size = random.nextLong(20, 220);
            return new Shape(size, kind % 3 == 0 ? size : kind % 3 == 1 ? size / 5 + random.nextLong(size / 2) : 0);
        }

        TimeWindow window() {
            return hop == 0
                    ? TimeWindow.session(Duration.ofMillis(size))
                    : TimeWindow.hopping(Duration.ofMillis(size), Duration.ofMillis(hop));
        }

        /** The end of the last fixed window that this watermark closes. */
        long closedAt(long watermark) {
            return watermark - Math.floorMod(watermark - size - ORIGIN, hop);
        }

        List<InWindow> assign(List<Event> events) {
            List<InWindow> rows = new ArrayList<>();
            for (Event event : events) {
                if (hop == 0) {
                    rows.add(in(edge(event, events, -1), edge(event, events, 1) + size, event));
                }
                for (long end = hop == 0 ? Long.MAX_VALUE : closedAt(event.time()) + hop;
                        end - size <= event.time();
                        end += hop) {
                    rows.add(in(end - size, end, event));
                }
            }
            return rows;
        }

        private long edge(Event event, List<Event> events, int direction) {
            long[] times = events.stream()
                    .filter(other -> Objects.equals(other.key, event.key))
                    .mapToLong(other -> direction * other.time())
                    .sorted()
                    .toArray();
            long edge = direction * event.time();
            for (long time : times) {
                edge = time > edge && time - edge < size ? time : edge;
            }
            return direction * edge;
        }

        private static InWindow in(long start, long end, Event event) {
            return new InWindow(
                    Instant.ofEpochMilli(start), Instant.ofEpochMilli(end), event.id, event.key, event.value);
        }
    }

    private Events() {}

    static Event at(long id, long millis, String key) {
        return new Event(id, 0, Instant.ofEpochMilli(millis), key, 1);
    }

    /** They begin before 1970. Each is up to {@code disorder} behind the clock, which now and then jumps. */
    static List<Event> random(Random random, int count, int disorder) {
        List<Event> events = new ArrayList<>();
        long clock = -500;
        for (int id = 0; id < count; id++) {
            clock += random.nextLong(random.nextInt(40) == 0 ? 500 : 12);
            int key = random.nextInt(8);
            events.add(new Event(
                    id,
                    random.nextInt(PARTITIONS),
                    Instant.ofEpochMilli(clock - random.nextInt(disorder + 1)),
                    key == 0 ? null : "k" + key,
                    random.nextInt(10)));
        }
        return events;
    }

    static <T> List<List<T>> cut(Random random, List<T> items, int most) {
        List<List<T>> batches = new ArrayList<>();
        for (int from = 0; from < items.size(); ) {
            int to = Math.min(items.size(), from + random.nextInt(most + 1));
            batches.add(items.subList(from, to));
            from = to;
        }
        return batches;
    }

    static Flux<GpuTable> tables(Fixture fixture, Flux<List<Event>> batches) {
        return batches.map(batch -> fixture.rig.gpu.fromRecords(Event.class, batch));
    }

    static Frame frame(Fixture fixture, List<List<Event>> batches) {
        return Frame.from(tables(fixture, Flux.fromIterable(batches)));
    }

    /** A listener that adds the late rows' ids. */
    static Consumer<GpuTable> idsInto(Fixture fixture, Collection<Long> ids) {
        return table -> fixture.rig.rows(table.share()).forEach(row -> ids.add((Long) row.get(0)));
    }

    /** The same aggregates from an ordinary query. */
    static List<List<Object>> batchQuery(Fixture fixture, Shape shape, List<Event> events, Aggregate... aggregates) {
        return fixture.rows(Frame.from(
                        Flux.defer(() -> Flux.just(fixture.rig.gpu.fromRecords(InWindow.class, shape.assign(events)))))
                .groupBy("window_start", "window_end", "key")
                .aggregate(aggregates));
    }

    /** Those that no earlier one with the same key is near to. */
    static List<Event> distinct(List<Event> events, long bound) {
        return IntStream.range(0, events.size())
                .filter(i -> events.subList(0, i).stream()
                        .noneMatch(other -> Objects.equals(other.key, events.get(i).key)
                                && Math.abs(other.time() - events.get(i).time()) <= bound))
                .mapToObj(events::get)
                .toList();
    }
}
