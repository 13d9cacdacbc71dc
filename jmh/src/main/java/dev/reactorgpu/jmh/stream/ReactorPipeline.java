package dev.reactorgpu.jmh.stream;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** The job with plain Reactor operators: a rail on each core assigns chunks of events, and one counter makes the windows. */
record ReactorPipeline(CentroidFinder finder, Duration windowSize) implements Pipeline {
    /** Enough to keep a rail busy, and few enough that a slow one gets less work. */
    private static final int CHUNKS_AHEAD = 8;

    private record Chunk(long index, List<Event> events, int[] centroids) {}

    @Override
    public Flux<WindowCount> count(Flux<Event> events) {
        return Flux.defer(() -> {
            WindowCounter counter = new WindowCounter(windowSize);
            Flux<WindowCount> closed = events.buffer(CentroidFinder.CHUNK)
                    .index()
                    .parallel(Schedulers.DEFAULT_POOL_SIZE, CHUNKS_AHEAD * Schedulers.DEFAULT_POOL_SIZE)
                    .runOn(Schedulers.parallel(), CHUNKS_AHEAD)
                    .map(chunk -> new Chunk(chunk.getT1(), chunk.getT2(), finder.nearest(chunk.getT2())))
                    .sequential()
                    .concatMapIterable(counter::add);
            return Flux.concat(List.of(closed, Flux.defer(() -> Flux.fromIterable(counter.closeWindow()))));
        });
    }

    /** Puts the chunks back in order itself, since an ordered merge would wait until every rail has one. */
    private static final class WindowCounter {
        private final Duration size;
        private final Map<Long, Chunk> early = new HashMap<>();
        private final long[] counts = new long[VectorPool.CENTROIDS];
        private Instant end;
        private long next;

        WindowCounter(Duration size) {
            this.size = size;
            end = Instant.EPOCH.plus(size);
        }

        /** Returns the counts of the windows that this closes. */
        List<WindowCount> add(Chunk arrived) {
            List<WindowCount> closed = new ArrayList<>();
            early.put(arrived.index, arrived);
            for (Chunk chunk = early.remove(next); chunk != null; chunk = early.remove(++next)) {
                for (int i = 0; i < chunk.centroids.length; i++) {
                    while (!chunk.events.get(i).at().isBefore(end)) {
                        closed.addAll(closeWindow());
                    }
                    counts[chunk.centroids[i]]++;
                }
            }
            return closed;
        }

        List<WindowCount> closeWindow() {
            List<WindowCount> rows = new ArrayList<>();
            Instant start = end.minus(size);
            for (int centroid = 0; centroid < counts.length; centroid++) {
                if (counts[centroid] > 0) {
                    rows.add(new WindowCount(start, centroid, counts[centroid]));
                }
            }
            Arrays.fill(counts, 0);
            end = end.plus(size);
            return rows;
        }
    }
}
