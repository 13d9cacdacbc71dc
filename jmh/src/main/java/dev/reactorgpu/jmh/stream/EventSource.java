package dev.reactorgpu.jmh.stream;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/** The events of one run, from one thread and at even steps of event time. It can be subscribed to once. */
final class EventSource {
    private static final long MICROS_IN_SECOND = 1_000_000;
    private static final long NANOS_IN_SECOND = 1_000_000_000;
    private static final int UNPACED_RATE = 10_000_000;
    private static final int EVENTS_BETWEEN_CLOCK_READS = 256;
    private static final int MOST_OVERRUN = 3;

    private final VectorPool pool;
    private final long rate;
    private final boolean paced;
    private final Duration length;

    // Only the source's thread writes these. Others read them after the flux has ended.
    private long startNanos;
    private long emitted;
    private long released;

    private EventSource(VectorPool pool, long rate, boolean paced, Duration length) {
        this.pool = pool;
        this.rate = rate;
        this.paced = paced;
        this.length = length;
    }

    /** Gives events as fast as they are requested, with ten for each microsecond of event time. */
    static EventSource unpaced(VectorPool pool, Duration length) {
        return new EventSource(pool, UNPACED_RATE, false, length);
    }

    /** Gives each event when its time has come, or as soon after that as it is requested. */
    static EventSource paced(VectorPool pool, int perSecond, Duration length) {
        return new EventSource(pool, perSecond, true, length);
    }

    Flux<Event> events() {
        return Flux.generate(this::next).subscribeOn(Schedulers.boundedElastic());
    }

    private void next(SynchronousSink<Event> sink) {
        if (emitted == released && !release()) {
            sink.complete();
            return;
        }
        long event = emitted++;
        long micros = event * MICROS_IN_SECOND / rate;
        sink.next(new Event(
                Instant.ofEpochSecond(micros / MICROS_IN_SECOND, micros % MICROS_IN_SECOND * 1000),
                pool.vector(event)));
    }

    /** Lets further events go, once they are due. Returns false when the run's time is over. */
    private boolean release() {
        if (emitted == 0) {
            startNanos = System.nanoTime();
        }
        while (paced && dueNanos(emitted) - System.nanoTime() > 0) {
            LockSupport.parkNanos(dueNanos(emitted) - System.nanoTime());
        }
        long elapsed = System.nanoTime() - startNanos;
        long due = paced ? Math.max(1, elapsed / 1000 * rate / MICROS_IN_SECOND - emitted) : Long.MAX_VALUE;
        released += Math.min(due, EVENTS_BETWEEN_CLOCK_READS);
        // A paced run that has fallen behind catches up, since its latest events have the longest delays.
        return paced
                ? dueNanos(emitted) - startNanos < length.toNanos() && elapsed < MOST_OVERRUN * length.toNanos()
                : elapsed < length.toNanos();
    }

    long startNanos() {
        return startNanos;
    }

    long emitted() {
        return emitted;
    }

    /** When an event of a paced run should be emitted, by {@link System#nanoTime}. */
    long dueNanos(long event) {
        return startNanos + event / rate * NANOS_IN_SECOND + event % rate * NANOS_IN_SECOND / rate;
    }

    /** The first event whose time is this or later. It may not have been emitted. */
    long firstEventFrom(Instant time) {
        long micros = time.getEpochSecond() * MICROS_IN_SECOND + time.getNano() / 1000;
        return (micros * rate + MICROS_IN_SECOND - 1) / MICROS_IN_SECOND;
    }

    /** The right counts for a span of event time. */
    long[] counts(Instant from, Instant to) {
        return pool.counts(firstEventFrom(from), Math.min(emitted, firstEventFrom(to)));
    }
}
