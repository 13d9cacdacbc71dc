package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;
import reactor.test.publisher.PublisherProbe;

class EndlessTest {
    record Count(long n) {}

    @Test
    void theMarkChangesNothingForStepsThatStream() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(Numbers.read(
                            rig,
                            Numbers.tables(rig, 3, 2)
                                    .transform(GpuFlux.endless())
                                    .transform(GpuFlux.map(() -> Numbers.IDENTITY))))
                    .isEqualTo(Numbers.upTo(6));
        }
    }

    @Test
    void aStepThatWaitsIsRefusedByNameBeforeTheSourceIsSubscribedTo() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            PublisherProbe<Count> source = PublisherProbe.of(Flux.never());
            Flux<Row> rows = source.flux()
                    .transform(GpuFlux.endless())
                    .take(5)
                    .transform(MicroBatches.of(rig.gpu, Count.class))
                    .transform(GpuFlux.map(() -> Numbers.IDENTITY))
                    .transform(EndlessInput.refusedBy("sort", "Use a window."))
                    .as(GpuFlux.rows());
            StepVerifier.create(rows)
                    .expectErrorMessage(
                            "The step sort waits for the end of its input, which is marked as endless. Use a window.")
                    .verify(Duration.ofSeconds(20));
            source.assertWasNotSubscribed();
        }
    }

    @Test
    void aStepBeforeTheMarkIsNotRefused() {
        StepVerifier.create(Flux.just(1)
                        .transform(EndlessInput.refusedBy("sort", ""))
                        .transform(GpuFlux.endless()))
                .expectNext(1)
                .verifyComplete();
    }

    @Test
    void onlyTheNearestListenerHearsIt() {
        AtomicInteger heard = new AtomicInteger();
        EndlessInput listener = heard::incrementAndGet;
        StepVerifier.create(Flux.just(1)
                        .transform(GpuFlux.endless())
                        .contextWrite(listener::putInto)
                        .transform(EndlessInput.refusedBy("sort", "")))
                .expectNext(1)
                .verifyComplete();
        assertThat(heard).hasValue(1);
    }
}
