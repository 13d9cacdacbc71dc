package dev.reactorgpu.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.reactorgpu.internal.observe.Monitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Records how long tasks waited and ran. Users name operators too, so the number of their tags has a limit. */
final class TaskTimers implements Monitor.TaskListener {
    static final int MOST_OPERATORS = 64;

    private final Place streams;
    private final Place io;

    TaskTimers(MeterRegistry registry) {
        streams = new Place(registry, "stream");
        io = new Place(registry, "io");
    }

    @Override
    public void ended(String operator, boolean onStream, long waitNanos, long runNanos) {
        Place place = onStream ? streams : io;
        place.waits.record(waitNanos, NANOSECONDS);
        Timer known = place.operators.get(operator);
        (known != null ? known : place.add(operator)).record(runNanos, NANOSECONDS);
    }

    private static final class Place {
        private final MeterRegistry registry;
        private final String name;
        private final Timer waits;
        private final Map<String, Timer> operators = new ConcurrentHashMap<>();

        Place(MeterRegistry registry, String name) {
            this.registry = registry;
            this.name = name;
            waits = Timer.builder("reactor.gpu.wait")
                    .tag("on", name)
                    .description("Time that tasks waited for their turn")
                    .register(registry);
        }

        synchronized Timer add(String operator) {
            boolean fits = operators.size() < MOST_OPERATORS || operators.containsKey(operator);
            return operators.computeIfAbsent(
                    fits ? operator : "other",
                    tag -> Timer.builder("reactor.gpu.operator")
                            .tags("operator", tag, "on", name)
                            .description("Time that an operator's tasks ran")
                            .register(registry));
        }
    }
}
