package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.cudf.CudfFunction;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class MapTest {
    @OnBothBackends
    void stepsOverlapKeepTheirOrderAndCloseEachInstance(BackendKind kind) {
        AtomicInteger made = new AtomicInteger();
        AtomicInteger closed = new AtomicInteger();
        CountDownLatch together = new CountDownLatch(3);
        class Meeting implements ArrowFunction {
            private final Thread owner = Thread.currentThread();

            Meeting() {
                made.incrementAndGet();
            }

            @Override
            public VectorSchemaRoot apply(VectorSchemaRoot input, Step step) throws InterruptedException {
                assertThat(Thread.currentThread()).isSameAs(owner);
                together.countDown();
                assertThat(together.await(20, TimeUnit.SECONDS)).isTrue();
                return input;
            }

            @Override
            public void close() {
                closed.incrementAndGet();
            }
        }
        try (Rig rig = Rig.open(kind)) {
            assertThat(Numbers.read(rig, Numbers.tables(rig, 50, 10).transform(GpuFlux.map(Meeting::new))))
                    .isEqualTo(Numbers.upTo(500));
            assertThat(made.get()).isBetween(3, 4).isEqualTo(closed.get());
        }
    }

    @OnBothBackends
    void noStepRunsWithoutDemand(BackendKind kind) {
        AtomicInteger calls = new AtomicInteger();
        ArrowFunction counting = (input, step) -> {
            calls.incrementAndGet();
            return input;
        };
        try (Rig rig = Rig.open(kind)) {
            StepVerifier.create(Numbers.tables(rig, 50, 1).transform(GpuFlux.map(() -> counting)), 2)
                    .consumeNextWith(GpuTable::close)
                    .consumeNextWith(GpuTable::close)
                    .thenCancel()
                    .verify();
            rig.assertNothingIsHeld();
            assertThat(calls).hasValue(2);
        }
    }

    @OnBothBackends
    void cancellingLeavesARunningStepItsInput(BackendKind kind) throws Exception {
        CountDownLatch running = new CountDownLatch(1);
        CountDownLatch cancelled = new CountDownLatch(1);
        CompletableFuture<Integer> seen = new CompletableFuture<>();
        try (Rig rig = Rig.open(kind)) {
            TableFunction slow = (input, step) -> {
                running.countDown();
                cancelled.await();
                seen.complete(rig.rows(input.share()).size());
                return input;
            };
            Disposable subscription = Numbers.tables(rig, 1, 7)
                    .transform(GpuFlux.map(() -> slow))
                    .as(GpuFlux.use(Flux::count))
                    .subscribe();
            running.await();
            subscription.dispose();
            cancelled.countDown();
            assertThat(seen.get()).isEqualTo(7);
        }
    }

    @OnBothBackends
    void aFatalErrorInAFunctionIsStillSignalled(BackendKind kind) {
        ArrowFunction broken = (input, step) -> {
            throw new UnsatisfiedLinkError("no such library");
        };
        try (Rig rig = Rig.open(kind)) {
            assertThatThrownBy(() -> rig.rows(Numbers.tables(rig, 9, 1).transform(GpuFlux.map(() -> broken))))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContainingAll("map at MapTest.java", "no such library");
        }
    }

    @OnBothBackends
    void closingTheContextFailsARunningPipeline(BackendKind kind) {
        Rig rig = Rig.open(kind);
        Flux<GpuTable> endless = Numbers.tables(rig, Long.MAX_VALUE, 1).doOnNext(table -> rig.gpu.close());
        assertThatThrownBy(() -> rig.rows(endless)).hasMessage("The GpuContext is closed.");
        Rig.await("the context is freed", () -> Internals.engine(rig.gpu).isFreed());
    }

    @Test
    void aCudfFunctionOnTheCpuSaysWhatItNeeds() {
        CudfFunction function = (input, step) -> input;
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThatThrownBy(() -> rig.rows(Numbers.tables(rig, 1, 1).transform(GpuFlux.map(() -> function))))
                    .hasMessageContaining("needs the GPU backend");
        }
    }
}
