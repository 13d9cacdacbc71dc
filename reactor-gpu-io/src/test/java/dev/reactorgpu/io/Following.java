package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.publisher.Signal;

/** A running follower, which a test takes one position at a time. */
final class Following implements AutoCloseable {
    private final BlockingQueue<Signal<Table>> signals = new LinkedBlockingQueue<>();
    private final Disposable subscription;
    private StreamPosition position;

    private record Table(Optional<StreamPosition> position, List<List<Object>> rows) {}

    Following(Rig rig, ParquetSource source, StreamPosition from) {
        subscription = source.follow(rig.gpu, from)
                .as(GpuFlux.use(tables -> tables.map(table -> new Table(table.position(), rig.rows(table)))))
                .materialize()
                .subscribe(signals::add);
    }

    /** The first column of the rows up to the next position. It throws the flux's error. */
    List<Long> next() {
        List<Long> numbers = new ArrayList<>();
        while (true) {
            Signal<Table> signal = take();
            if (signal.isOnError()) {
                throw (RuntimeException) signal.getThrowable();
            }
            signal.get().rows.forEach(row -> numbers.add((Long) row.get(0)));
            if (signal.get().position.isPresent()) {
                position = signal.get().position.get();
                return numbers;
            }
        }
    }

    /** Takes positions until it has at least so many rows. */
    List<Long> next(int rows) {
        List<Long> numbers = new ArrayList<>();
        while (numbers.size() < rows) {
            numbers.addAll(next());
        }
        return numbers;
    }

    StreamPosition position() {
        return position;
    }

    private Signal<Table> take() {
        try {
            Signal<Table> signal = signals.poll(30, TimeUnit.SECONDS);
            assertThat(signal).as("the follower's next signal").isNotNull();
            return signal;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() {
        subscription.dispose();
    }
}
