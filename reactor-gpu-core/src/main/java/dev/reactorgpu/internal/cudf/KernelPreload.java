package dev.reactorgpu.internal.cudf;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.compile.CompilerThreads;
import dev.reactorgpu.internal.compile.OptionalJobs;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * CUDA loads a kernel at its first launch, and every stream waits meanwhile. So a process's first context loads the common
 * ones in the background, while its first pipeline is still listing and fetching files.
 */
final class KernelPreload {
    /** cuDF's kernels can be loaded only by running them, on a few megabytes that no step has reserved. */
    static final long SMALLEST_BUDGET = 4 * Sizes.GIB;

    /** Fewer rows would be sorted by other kernels than a real table. */
    private static final int ROWS = 100_000;

    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private KernelPreload() {}

    /** Close the result before the backend's pool. That waits for what is under way. */
    static Resource startOnce(Backend backend) {
        return STARTED.getAndSet(true) ? () -> {} : start(backend);
    }

    static Resource start(Backend backend) {
        OptionalJobs jobs = new OptionalJobs(CompilerThreads::execute);
        jobs.start(KernelPreload::loadCommonPrograms);
        if (backend.capacity() >= SMALLEST_BUDGET) {
            jobs.start(() -> partitionSomeRows(backend));
        }
        return jobs;
    }

    private static void loadCommonPrograms() {
        if (Nvrtc.isUsable()) {
            ServiceLoader.load(CommonPrograms.class, CommonPrograms.class.getClassLoader())
                    .forEach(module -> module.programs().forEach(Program::loadIfCompiled));
        }
    }

    static void partitionSomeRows(Backend backend) {
        try (Owned owned = new Owned()) {
            Batch distinct = owned.add(backend.sequences(new long[] {0}, new int[] {2}));
            Batch keys = owned.add(backend.repeat(distinct, new int[] {ROWS, ROWS}));
            Backend.Groups groups = owned.add(backend.group(keys));
            Batch order = owned.add(
                    backend.take(groups.order(), RowRanges.of(ROWS, 2 * ROWS).add(0, ROWS)));
            backend.split(owned.add(backend.gather(keys, order)), groups.bounds())
                    .forEach(owned::add);
        } finally {
            backend.await();
        }
    }
}
