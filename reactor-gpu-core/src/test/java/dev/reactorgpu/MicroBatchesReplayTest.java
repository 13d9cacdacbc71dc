package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.CheckpointOrder;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

class MicroBatchesReplayTest {
    record Event(int partition, long offset) {
        boolean isIn(Offsets offsets) {
            return offsets.includes(Integer.toString(partition), offset);
        }
    }

    private record Table(List<Event> events, Checkpoint checkpoint) {}

    private static StreamPosition position(Offsets stored, List<Offsets> stops) {
        List<StepProgress.Span> spans =
                stops.stream().map(stop -> new StepProgress.Span(stop, 0)).toList();
        return new StreamPosition(new Progress(stored, List.of(new StepProgress("window", 0, spans))));
    }

    private static MicroBatches<Event> resuming(Rig rig, StreamPosition from) {
        return MicroBatches.of(rig.gpu, Event.class).offsets(Event::partition, Event::offset, from);
    }

    private static Table read(Rig rig, GpuTable table) {
        List<Event> events = rig.rows(table).stream()
                .map(row -> new Event(((Number) row.get(0)).intValue(), (Long) row.get(1)))
                .toList();
        return new Table(events, table.handle().checkpoint());
    }

    /** Mixes the partitions in runs, and now and then goes back in one, as a broker does after a rebalance. */
    private static List<Event> deliver(List<List<Event>> partitions, Random random) {
        List<Event> delivered = new ArrayList<>();
        int[] next = new int[partitions.size()];
        while (IntStream.range(0, next.length)
                .anyMatch(p -> next[p] < partitions.get(p).size())) {
            int p = random.nextInt(next.length);
            int from = random.nextInt(8) == 0 ? Math.max(0, next[p] - 3) : next[p];
            next[p] = Math.min(partitions.get(p).size(), next[p] + random.nextInt(12));
            delivered.addAll(partitions.get(p).subList(from, next[p]));
        }
        return delivered;
    }

    @OnBothBackends
    void everyStopIsReachedBeforeAnyRecordBeyondIt(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            for (int seed = 0; seed < 60; seed++) {
                Random random = new Random(seed);
                int count = 1 + random.nextInt(4);
                List<Offsets> marks = new ArrayList<>(List.of(Offsets.NONE));
                for (int stop = random.nextInt(7); stop > 0; stop--) {
                    Offsets next = marks.get(marks.size() - 1);
                    for (int moves = random.nextInt(4); moves >= 0; moves--) {
                        next = next.with(Map.of("" + random.nextInt(count), (long) random.nextInt(40 / stop)));
                    }
                    marks.add(next);
                }
                // Some records are deleted, also at the stops.
                List<List<Event>> partitions = IntStream.range(0, count)
                        .mapToObj(p -> IntStream.rangeClosed(0, 40)
                                .filter(offset -> offset == 40 || random.nextInt(4) > 0)
                                .mapToObj(offset -> new Event(p, offset))
                                .toList())
                        .toList();
                Offsets stored = marks.get(random.nextInt(Math.min(3, marks.size())));
                List<Event> delivered = deliver(partitions, random);
                boolean whole = seed % 4 > 0;
                check(
                        rig,
                        position(stored, marks),
                        whole ? delivered : delivered.subList(0, random.nextInt(delivered.size())),
                        whole,
                        1 + random.nextInt(20),
                        "seed " + seed);
            }
        }
    }

    private static void check(
            Rig rig, StreamPosition from, List<Event> delivered, boolean whole, int maxRows, String seed) {
        List<Table> tables = Flux.fromIterable(delivered)
                .transform(resuming(rig, from).maxRows(maxRows))
                .map(table -> read(rig, table))
                .collectList()
                .block();
        List<Event> expected = delivered.stream()
                .distinct()
                .filter(event -> !event.isIn(from.progress.offsets()))
                .toList();
        assertThat(tables.get(0).events).isEmpty();
        assertThat(tables.get(0).checkpoint.unclaimed()).isEqualTo(from.progress.steps());

        CheckpointOrder order = new CheckpointOrder("The test");
        List<Event> emitted = new ArrayList<>();
        List<Offsets> reached = new ArrayList<>();
        for (Table table : tables) {
            emitted.addAll(table.events);
            order.require(table.checkpoint);
            Offsets read = table.checkpoint.read();
            reached.add(read);
            assertThat(emitted)
                    .as(seed)
                    .containsExactlyInAnyOrderElementsOf(
                            expected.stream().filter(event -> event.isIn(read)).toList());
        }
        assertThat(emitted).as(seed).hasSameSizeAs(expected);

        List<Offsets> stops = from.progress.replayStops();
        assertThat(emitted.stream()
                        .map(event ->
                                stops.stream().filter(stop -> !event.isIn(stop)).count()))
                .as(seed)
                .isSorted();
        if (whole) {
            assertThat(reached).as(seed).containsAll(stops);
        } else {
            Offsets arrived = expected.stream()
                    .reduce(
                            from.progress.offsets(),
                            (sum, event) -> sum.with(Map.of("" + event.partition, event.offset)),
                            (first, second) -> first.with(second.last()));
            assertThat(reached).as(seed).endsWith(arrived);
        }
    }
}
