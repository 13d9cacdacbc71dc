package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.tables;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.micrometer.GpuMetrics;
import dev.reactorgpu.micrometer.GpuObservations;
import dev.reactorgpu.test.GpuExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** The meters and traces that the manual quotes. */
@ExtendWith(GpuExtension.class)
class ObservationsTest {
    record Sale(long amount) {}

    @Test
    void aWriteJoinsItsCallersTraceAndItsOutcomeIsThatOfItsCommit(GpuContext gpu, @TempDir Path folder)
            throws InterruptedException {
        MeterRegistry meterRegistry = new SimpleMeterRegistry();
        ObservationRegistry observationRegistry = ObservationRegistry.create();
        BlockingQueue<Observation.Context> stopped = new LinkedBlockingQueue<>();
        observationRegistry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                stopped.add(context);
            }
        });
        new GpuMetrics(gpu).bindTo(meterRegistry);
        new GpuObservations(gpu).bindTo(observationRegistry);

        // Another writer gets there first, so all stages succeed and only the commit is refused.
        ParquetSink sink = ParquetSink.to(folder);
        Mono<WriteResult> pipeline = sink.write(tables(gpu, new Sale(1))
                .concatWith(Mono.defer(() -> Mono.fromFuture(
                                sink.write(tables(gpu, new Sale(2))).toFuture()))
                        .then(Mono.empty())));
        Observation parent = Observation.start("request", observationRegistry);
        Mono<WriteResult> traced = pipeline.contextWrite(Context.of("micrometer.observation", parent));

        assertThatThrownBy(traced::block).hasMessageContaining("already has data");
        assertThat(stopped.take().getError()).isNull();
        Observation.Context refused = stopped.take();
        assertThat(refused.getError()).hasMessageContaining("already has data");
        assertThat(refused.getParentObservation()).isSameAs(parent);
        assertThat(meterRegistry
                        .get("reactor.gpu.rows")
                        .tag("direction", "written")
                        .functionCounter()
                        .count())
                .isEqualTo(2);
    }
}
