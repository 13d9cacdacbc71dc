package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.List;
import reactor.core.publisher.Mono;

/**
 * CUDA loads a kernel at its first launch, and every stream waits meanwhile. So this partitions a few numbers while a command
 * is still listing and fetching its first files.
 */
record KernelPreload(Engine engine) implements DeviceTask<Resource> {
    private static final int ROWS = 100_000;

    /** It cannot fail: the command itself meets and reports whatever is wrong. */
    static Mono<Void> of(GpuContext gpu) {
        Engine engine = Internals.engine(gpu);
        if (!engine.backend().isGpu()) {
            return Mono.empty();
        }
        HostTask<Resource> findCompiler = () -> {
            var unused = Nvrtc.isUsable();
            return Result.nothing();
        };
        HostTask<Resource> both = () -> Result.then(List.of(new KernelPreload(engine), findCompiler));
        return Stages.source(engine, Stages.Options.named("loading kernels"), () -> both)
                .then()
                .onErrorComplete();
    }

    @Override
    public long estimate() {
        return 8 * Sizes.MIB;
    }

    @Override
    public Result<Resource> run(StepContext step) {
        Backend backend = step.backend();
        Batch keys = step.temporary(backend.repeat(
                step.temporary(backend.sequences(new long[] {0}, new int[] {2})), new int[] {ROWS, ROWS}));
        Backend.Groups groups = step.temporary(backend.group(keys));
        Batch order = step.temporary(
                backend.take(groups.order(), RowRanges.of(ROWS, 2 * ROWS).add(0, ROWS)));
        backend.split(step.temporary(backend.gather(keys, order)), groups.bounds())
                .forEach(step::temporary);
        return Result.nothing();
    }
}
