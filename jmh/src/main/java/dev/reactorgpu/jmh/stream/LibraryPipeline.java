package dev.reactorgpu.jmh.stream;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.EventTime;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.TimeWindow;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.time.Duration;
import reactor.core.publisher.Flux;

/** The job as a user of the library writes it. */
record LibraryPipeline(GpuContext gpu, MicroBatches<Event> batches, Centroids centroids, Duration windowSize)
        implements Pipeline {

    @Override
    public Flux<WindowCount> count(Flux<Event> events) {
        Flux<GpuTable> assigned = events.transform(batches).transform(Vectors.nearestCentroid("vector", centroids));
        return Frame.from(assigned)
                .groupBy(Vectors.CENTROID)
                .window(TimeWindow.tumbling(windowSize), EventTime.of("at"))
                .aggregate(Aggregate.count().as("events"))
                .toFlux(gpu)
                .as(GpuFlux.rows(WindowCount.class));
    }
}
