package dev.reactorgpu.internal.memory;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.internal.util.Resource;
import java.util.function.Supplier;

/** The places where a context's tables can be. {@code keepAlive} gives a hold on the context's native resources. */
public record Tiers(
        Backend backend,
        MemorySemaphore semaphore,
        SpillStore spillStore,
        Counters counters,
        Supplier<Resource> keepAlive) {}
