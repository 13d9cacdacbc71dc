package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.VectorSchemaRoot;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A function whose steps keep their streams until the test lets them go. */
final class Gate implements ArrowFunction {
    private final AtomicInteger arrivals = new AtomicInteger();
    private final Semaphore passes = new Semaphore(0);

    @Override
    public VectorSchemaRoot apply(VectorSchemaRoot input, Step step) throws InterruptedException {
        pass();
        return input;
    }

    void pass() throws InterruptedException {
        arrivals.incrementAndGet();
        assertThat(passes.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
    }

    /** Sends tables of one row through the gate, and counts them. */
    Mono<Long> pipeline(Rig rig, int tables) {
        return Flux.range(0, tables)
                .map(i -> Numbers.table(rig, i, 1))
                .transform(GpuFlux.map(() -> this, MapOptions.defaults().named("gate")))
                .as(GpuFlux.use(flux -> flux.doOnNext(GpuTable::close)))
                .count();
    }

    int arrivals() {
        return arrivals.get();
    }

    void awaitArrivals(int count) {
        Rig.await(count + " have reached the gate", () -> arrivals() >= count);
    }

    void letOnePass() {
        passes.release();
    }

    void open() {
        passes.release(1 << 20);
    }
}
