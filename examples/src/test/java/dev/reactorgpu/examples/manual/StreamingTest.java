package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Aggregate.count;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.ops.EventTime;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.TimeWindow;
import dev.reactorgpu.test.GpuExtension;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;

/** The endless pipeline that the manual quotes. */
@ExtendWith(GpuExtension.class)
class StreamingTest {
    record Click(long id, Instant at, String page) {}

    record Views(Instant windowStart, String page, long views) {}

    private static Click click(long id, int second) {
        return new Click(id, Instant.ofEpochSecond(second), "home");
    }

    @Test
    void aMinuteComesWhileTheStreamGoesOn(GpuContext gpu) {
        Flux<Click> clicks =
                Flux.just(click(1, 3), click(2, 59), click(1, 3), click(3, 65)).concatWith(Flux.never());

        Flux<GpuTable> tables = clicks.transform(GpuFlux.endless()).transform(MicroBatches.of(gpu, Click.class));
        EventTime time = EventTime.of("at").allowedLateness(Duration.ofSeconds(5));

        Flux<Views> perMinute = Frame.from(tables)
                .distinctWithin(Duration.ofMinutes(10), time, "id")
                .groupBy("page")
                .window(TimeWindow.tumbling(Duration.ofMinutes(1)), time)
                .aggregate(count().as("views"))
                .toFlux(gpu)
                .as(GpuFlux.rows(Views.class));

        assertThat(perMinute.blockFirst()).isEqualTo(new Views(Instant.EPOCH, "home", 2));
    }
}
