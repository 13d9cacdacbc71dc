package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.tables;
import static dev.reactorgpu.test.TestTables.verifyRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.SharedState;
import dev.reactorgpu.test.GpuExtension;
import org.apache.arrow.memory.util.MemoryUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The shared state that the manual quotes. */
@ExtendWith(GpuExtension.class)
class SharedStateTest {
    record Value(long n) {}

    @Test
    void aFunctionFindsItsWeights(GpuContext gpu) {
        float[] values = {1, 2, 3};
        SharedState weights = SharedState.of(4L * values.length, target -> {
            for (float value : values) {
                target.writeFloat(value);
            }
        });
        MapOptions options = MapOptions.defaults().sharing(weights);

        ArrowFunction function = (input, step) -> {
            long address = step.address(weights);
            assertThat(address).isNotZero();
            if (gpu.backend() == BackendKind.CPU) {
                assertThat(Float.intBitsToFloat(MemoryUtil.getInt(address + 8))).isEqualTo(3);
            }
            return input;
        };
        verifyRows(tables(gpu, new Value(1)).transform(GpuFlux.map(() -> function, options)), Value.class)
                .expectNext(new Value(1))
                .verifyComplete();
    }
}
