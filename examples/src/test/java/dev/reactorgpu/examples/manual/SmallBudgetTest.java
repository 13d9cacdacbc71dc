package dev.reactorgpu.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.test.GpuExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The extension with settings, as the manual quotes it. */
class SmallBudgetTest {
    @RegisterExtension
    static final GpuExtension GPU = GpuExtension.with(builder -> builder.deviceMemory(1 << 20));

    @Test
    void theContextHasThatBudget(GpuContext gpu) {
        assertThat(gpu.stats().deviceBudget()).isEqualTo(1 << 20);
    }
}
