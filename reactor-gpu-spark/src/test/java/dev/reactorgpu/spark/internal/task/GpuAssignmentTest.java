package dev.reactorgpu.spark.internal.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class GpuAssignmentTest {
    @Test
    void anAddressIsOneOfTheVisibleGpusOrAPositionAmongThem() {
        assertThat(GpuAssignment.choose("3", null)).isEqualTo("3");
        assertThat(GpuAssignment.choose("1", "1,0")).isEqualTo("1");
        assertThat(GpuAssignment.choose("1", "GPU-a, GPU-b")).isEqualTo("GPU-b");
        assertThatThrownBy(() -> GpuAssignment.choose("2", "0,1")).hasMessageContaining("CUDA_VISIBLE_DEVICES");
        assertThatThrownBy(() -> GpuAssignment.choose("0", "")).hasMessageContaining("CUDA_VISIBLE_DEVICES");
    }

    @Test
    void severalGpusForOneExecutorAreRefused() {
        assertThatThrownBy(() -> GpuAssignment.use(List.of("0", "1")))
                .hasMessageContaining("spark.executor.resource.gpu.amount");
    }
}
