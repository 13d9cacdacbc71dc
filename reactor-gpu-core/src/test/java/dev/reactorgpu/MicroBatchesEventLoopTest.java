package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.BlockingCalls;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

class MicroBatchesEventLoopTest {
    record Event(long offset, float[] vector, String text) {}

    /** BlockHound cannot be removed again, so it gets a JVM of its own. */
    @OnBothBackends
    void nothingBlocksAnEventLoop(BackendKind kind) throws Exception {
        if (kind == BackendKind.GPU) {
            Rig.assumeGpu();
        }
        ProcessBuilder jvm = Jvm.command(MicroBatchesEventLoopTest.class, kind.name());
        jvm.command().addAll(1, List.of("-XX:+AllowRedefinitionToAddDeleteMethods", "-XX:+EnableDynamicAgentLoading"));
        Jvm.assertSucceeds(jvm);
    }

    public static void main(String[] arguments) {
        BlockingCalls.watch();
        // So little host memory that converting a batch writes to the disk.
        try (Rig rig = Rig.open(
                BackendKind.valueOf(arguments[0]),
                builder -> builder.hostMemory(10_000).deviceMemory(64 << 20))) {
            Flux<Event> events = Flux.range(0, 20_000).map(i -> new Event(i, new float[16], "text"));
            Flux<Event> onLoop = events.publishOn(Schedulers.parallel());
            assertThat(rows(rig, events).reduce(Integer::sum).block()).isEqualTo(20_000);
            assertThat(rows(rig, onLoop).reduce(Integer::sum).block()).isEqualTo(20_000);
            assertThat(rows(rig, onLoop).take(3, false).count().block()).isEqualTo(3);
            assertThat(rows(rig, Flux.merge(onLoop.take(1), Flux.never()))
                            .filter(rows -> rows > 0)
                            .blockFirst())
                    .as("a table that the timer ends")
                    .isEqualTo(1);
            assertThat(rows(
                                    rig,
                                    onLoop.doOnNext(
                                            event -> assertThat(event.offset).isLessThan(900)))
                            .onErrorComplete()
                            .reduce(Integer::sum)
                            .block())
                    .isEqualTo(900);
            assertThat(rig.gpu.stats().spilledToDiskBytes()).isPositive();
        }
        assertThat(BlockingCalls.take()).as("blocking calls").isEmpty();
    }

    /** Subscribes, requests and cancels on event loops, and closes the tables there. */
    private static Flux<Integer> rows(Rig rig, Flux<Event> events) {
        return events.transform(MicroBatches.of(rig.gpu, Event.class)
                        .maxRows(500)
                        .maxDelay(Duration.ofMillis(1))
                        .offsets(event -> 0, Event::offset, StreamPosition.start()))
                .as(GpuFlux.use(tables -> tables.publishOn(Schedulers.parallel(), 2)
                        .map(table -> {
                            try (table) {
                                return table.rowCount();
                            }
                        })))
                .subscribeOn(Schedulers.parallel());
    }
}
