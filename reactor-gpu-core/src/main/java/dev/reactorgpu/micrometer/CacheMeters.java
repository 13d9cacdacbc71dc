package dev.reactorgpu.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.reactorgpu.internal.engine.Caches;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Keeps meters in a registry for each cache, while that is open. */
final class CacheMeters implements Caches.Listener {
    private static final String PREFIX = "reactor.gpu.cache.";
    private static final String TAG = "cache";

    private final MeterRegistry registry;
    private final Map<String, List<Meter>> meters = new HashMap<>();

    CacheMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void opened(Caches.Cache cache) {
        meters.put(
                cache.name(),
                List.of(
                        gauge(cache, "rows", null, "A cache's rows", Caches.Contents::rows),
                        gauge(cache, "stored", "bytes", "What a cache holds in any tier", Caches.Contents::storedBytes),
                        gauge(
                                cache,
                                "device",
                                "bytes",
                                "What a cache holds on the device",
                                Caches.Contents::deviceBytes),
                        gauge(
                                cache,
                                "plain",
                                "bytes",
                                "A cache's rows as ordinary tables",
                                Caches.Contents::plainBytes),
                        FunctionCounter.builder(
                                        PREFIX + "loads",
                                        cache,
                                        open -> open.contents().loads())
                                .tag(TAG, cache.name())
                                .description("How often a cache has got new rows")
                                .register(registry),
                        TimeGauge.builder(PREFIX + "age", cache, MILLISECONDS, CacheMeters::ageMillis)
                                .tag(TAG, cache.name())
                                .description("The time since a cache last got new rows")
                                .register(registry)));
    }

    @Override
    public void closed(Caches.Cache cache) {
        List<Meter> removed = meters.remove(cache.name());
        if (removed != null) {
            removed.forEach(registry::remove);
        }
    }

    private Meter gauge(
            Caches.Cache cache,
            String name,
            @Nullable String unit,
            String description,
            ToDoubleFunction<Caches.Contents> value) {
        return Gauge.builder(PREFIX + name, cache, open -> value.applyAsDouble(open.contents()))
                .tag(TAG, cache.name())
                .baseUnit(unit)
                .description(description)
                .register(registry);
    }

    private static double ageMillis(Caches.Cache cache) {
        Instant loadedAt = cache.contents().loadedAt();
        return loadedAt == null
                ? Double.NaN
                : (double) Duration.between(loadedAt, Instant.now()).toMillis();
    }
}
