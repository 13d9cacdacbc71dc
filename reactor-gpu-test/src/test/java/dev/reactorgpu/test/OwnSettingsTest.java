package dev.reactorgpu.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OwnSettingsTest {
    @RegisterExtension
    static final GpuExtension GPU = GpuExtension.with(builder -> builder.deviceMemory(1 << 20));

    private static GpuContext shared;

    @BeforeAll
    static void takeAContext(GpuContext gpu) {
        shared = gpu;
    }

    @Test
    void testsShareTheContextOfBeforeAll(GpuContext gpu) {
        assertThat(gpu).isSameAs(shared);
        assertThat(gpu.stats().deviceBudget()).isEqualTo(1 << 20);
    }
}
