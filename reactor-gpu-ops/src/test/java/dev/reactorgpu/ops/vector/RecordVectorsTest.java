package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.ops.Aggregate.count;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import reactor.core.publisher.Flux;

class RecordVectorsTest {
    record Event(UUID user, float[] vector) {}

    private static final UUID ANN = new UUID(1, -1);
    private static final UUID BOB = new UUID(-1, 1);

    private static Flux<GpuTable> events(Rig rig) {
        return Flux.just(new Event(ANN, new float[] {0, 2}), new Event(BOB, null), new Event(ANN, new float[] {4, 0}))
                .transform(MicroBatches.of(rig.gpu, Event.class).maxRows(2).maxDelay(Duration.ofDays(1)));
    }

    @OnBothBackends
    void anArrayOfFloatsIsAVector(BackendKind kind) {
        record Assigned(float[] vector, Integer centroid) {}
        try (Rig rig = Rig.open(kind)) {
            List<Assigned> assigned = events(rig)
                    .transform(Vectors.nearestCentroid("vector", Centroids.of(new float[] {1, 0}, new float[] {0, 1})))
                    .as(GpuFlux.rows(Assigned.class))
                    .collectList()
                    .block();
            assertThat(assigned).extracting(Assigned::centroid).containsExactly(1, null, 0);
            assertThat(assigned)
                    .extracting(Assigned::vector)
                    .containsExactly(new float[] {0, 1}, null, new float[] {1, 0});
        }
    }

    @OnBothBackends
    void aUuidIsAKey(BackendKind kind) {
        record Total(UUID user, long events) {}
        try (Rig rig = Rig.open(kind)) {
            assertThat(Frame.from(events(rig))
                            .groupBy("user")
                            .aggregate(count().as("events"))
                            .toFlux(rig.gpu)
                            .as(GpuFlux.rows(Total.class))
                            .toIterable())
                    .containsExactlyInAnyOrder(new Total(ANN, 2), new Total(BOB, 1));
        }
    }
}
