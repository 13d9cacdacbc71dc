package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Whole pipelines beside each other. {@code MemorySemaphoreTest} has the order of single grants. */
class SharingTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final long MIB = 1 << 20;
    private static final int BACKLOG = 1000;

    private record Step(Engine engine, long estimate, boolean isSource, Gate gate) implements DeviceTask<Resource> {
        @Override
        public Result<Resource> run(StepContext step) throws InterruptedException {
            gate.pass();
            return Result.nothing();
        }
    }

    private static HostTask<Resource> ioTask(Gate gate) {
        return () -> {
            try {
                gate.pass();
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
            return Result.nothing();
        };
    }

    /** A pipeline that has all of its tasks in flight at once. */
    private static Mono<Void> job(Rig rig, int count, Task<Resource> task) {
        HostTask<Resource> plan = () -> Result.then(Collections.nCopies(count, task));
        return Stages.source(Internals.engine(rig.gpu), new Stages.Options("job", count, false), () -> plan)
                .then();
    }

    private static Gate openGate() {
        Gate gate = new Gate();
        gate.open();
        return gate;
    }

    private static void awaitWaiters(Rig rig, int count) {
        Rig.await(
                count + " steps wait",
                () -> Internals.engine(rig.gpu).semaphore().waiters() == count);
    }

    @Test
    void aSmallQueryGetsTheNextStreamAndKeepsItWhateverTheBacklog() throws Exception {
        Gate batch = new Gate();
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Engine engine = Internals.engine(rig.gpu);
            CompletableFuture<Void> large =
                    job(rig, BACKLOG, new Step(engine, 1, false, batch)).toFuture();
            awaitWaiters(rig, BACKLOG - engine.streams());
            Gate query = openGate();
            CompletableFuture<Void> small =
                    job(rig, 10, new Step(engine, 1, false, query)).toFuture();
            awaitWaiters(rig, BACKLOG - engine.streams() + 10);
            try {
                batch.letOnePass();
                Mono.fromFuture(small).block(PATIENCE);
                assertThat(query.arrivals()).isEqualTo(10);
                assertThat(batch.arrivals()).isLessThanOrEqualTo(engine.streams() + 1);
            } finally {
                batch.open();
            }
            large.get();
        }
    }

    @Test
    void aSmallQueryGetsAnIoThreadWhileABatchJobBlocksAllOfThem() throws Exception {
        Gate batch = new Gate();
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CompletableFuture<Void> large = job(rig, BACKLOG, ioTask(batch)).toFuture();
            batch.awaitArrivals(16);
            Gate query = openGate();
            try {
                job(rig, 10, ioTask(query)).block(PATIENCE);
                assertThat(query.arrivals()).isEqualTo(10);
                assertThat(batch.arrivals()).isLessThan(BACKLOG);
            } finally {
                batch.open();
            }
            large.get();
            assertThat(batch.arrivals()).isEqualTo(BACKLOG);
        }
    }

    @Test
    void aSmallScanStartsWhileABatchJobFillsTheSourcesShareOfMemory() throws Exception {
        Gate batch = new Gate();
        try (Rig rig = Rig.open(BackendKind.CPU, builder -> builder.deviceMemory(100 * MIB))) {
            Engine engine = Internals.engine(rig.gpu);
            CompletableFuture<Void> large =
                    job(rig, 50, new Step(engine, 40 * MIB, false, batch)).toFuture();
            awaitWaiters(rig, 48);
            Gate query = openGate();
            try {
                job(rig, 1, new Step(engine, MIB, true, query)).block(PATIENCE);
                assertThat(query.arrivals()).isOne();
                assertThat(batch.arrivals()).isLessThanOrEqualTo(2);
            } finally {
                batch.open();
            }
            large.get();
        }
    }

    @OnBothBackends
    void consumersThatHaveStoppedHoldNoStreamAndTheirTablesMakeRoom(BackendKind kind) {
        int rows = 16_384;
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(MIB).streams(2))) {
            int stalled = 20;
            CountDownLatch stuck = new CountDownLatch(stalled);
            CompletableFuture<Void> resume = new CompletableFuture<>();
            List<Disposable> clients = Flux.range(0, stalled)
                    .map(client -> Numbers.tables(rig, 100, rows)
                            .as(GpuFlux.use(tables -> tables.doOnNext(table -> {
                                        stuck.countDown();
                                        resume.join();
                                    })
                                    .count()))
                            .subscribe())
                    .collectList()
                    .block();
            try {
                Rig.await("every consumer has stopped", () -> stuck.getCount() == 0);
                assertThat(Numbers.read(rig, Numbers.tables(rig, 20, rows))).isEqualTo(Numbers.upTo(20L * rows));
                assertThat(rig.gpu.stats().spilledBytes()).isPositive();
            } finally {
                clients.forEach(Disposable::dispose);
                resume.complete(null);
            }
        }
    }
}
