package dev.reactorgpu.jmh.job;

import dev.reactorgpu.internal.util.Resource;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import reactor.core.Disposable;
import reactor.core.scheduler.Schedulers;

/** Samples the process's descriptors while it is open. */
public final class Watch implements Resource {
    private final LongAccumulator descriptors = new LongAccumulator(Math::max, 0);
    private final Disposable sampling =
            Schedulers.single().schedulePeriodically(this::sample, 0, 10, TimeUnit.MILLISECONDS);

    private void sample() {
        if (ManagementFactory.getOperatingSystemMXBean() instanceof com.sun.management.UnixOperatingSystemMXBean unix) {
            descriptors.accumulate(unix.getOpenFileDescriptorCount());
        }
    }

    public long mostDescriptors() {
        return descriptors.get();
    }

    @Override
    public void close() {
        sampling.dispose();
    }
}
