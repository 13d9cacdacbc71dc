package dev.reactorgpu.internal.cudf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import org.junit.jupiter.api.Test;

class KernelPreloadTest {
    @OnBothBackends
    void runningTheKernelsTakesLittleMemoryAndLeavesNone(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Backend backend = Internals.engine(rig.gpu).backend();
            KernelPreload.partitionSomeRows(backend);
            assertThat(backend.peakBytes()).isBetween(Sizes.MIB, 64 * Sizes.MIB);
            assertThat(backend.allocatedBytes()).isZero();
        }
    }

    @Test
    void aPreloadThatIsClosedAtOnceLeavesNothing() {
        // Only the process's first context has a preload of its own.
        Rig.open(BackendKind.GPU).close();
        try (Rig rig = Rig.open(BackendKind.GPU, builder -> builder.deviceMemory(KernelPreload.SMALLEST_BUDGET))) {
            Backend backend = Internals.engine(rig.gpu).backend();
            for (int i = 0; i < 20; i++) {
                KernelPreload.start(backend).close();
            }
            assertThat(backend.allocatedBytes()).isZero();
            assertThat(rig.gpu.isUsable()).isTrue();
        }
    }
}
