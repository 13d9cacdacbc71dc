package dev.reactorgpu.cudf;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaMemoryBuffer;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.Step;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class CudfFunctionTest {
    private static final String SOURCE = """
            extern "C" __global__ void scale(const long long* in, double* out, int rows, float factor) {
                int row = blockIdx.x * blockDim.x + threadIdx.x;
                if (row < rows) out[row] = in[row] * factor;
            }
            """;

    private static List<List<Object>> apply(Rig rig, CudfFunction function) {
        return rig.rows(Numbers.tables(rig, 20, 1000).transform(GpuFlux.map(() -> function)));
    }

    @Test
    void aFunctionUsesJcudfOrReturnsItsInput() {
        try (Rig rig = Rig.open(BackendKind.GPU)) {
            assertThat(apply(rig, (input, step) -> input)).hasSize(20_000).endsWith(row(19_999L));
            assertThat(apply(rig, (input, step) -> {
                        try (ColumnVector twice = input.getColumn(0).add(input.getColumn(step.columnIndex("n")))) {
                            return new Table(twice);
                        }
                    }))
                    .isEqualTo(LongStream.range(0, 20_000)
                            .mapToObj(n -> row(2 * n))
                            .toList());
        }
    }

    private static Table scale(Table input, CudaKernel kernel, Object factor) {
        int rows = (int) input.getRowCount();
        try (Scalar zero = Scalar.fromDouble(0);
                ColumnVector out = ColumnVector.fromScalar(zero, rows)) {
            kernel.launch(rows, input.getColumn(0), out, rows, factor);
            return new Table(out);
        }
    }

    @Test
    void aKernelRunsOverAColumnsDeviceMemory() {
        CudaKernel kernel = CudaKernel.of(SOURCE, "scale");
        try (Rig rig = Rig.open(BackendKind.GPU)) {
            CudfFunction halve = new CudfFunction() {
                @Override
                public Table apply(Table input, Step step) {
                    return scale(input, kernel, 0.5f);
                }

                @Override
                public Schema outputSchema(Schema input) {
                    return schema(field("half", FLOAT64));
                }
            };
            assertThat(apply(rig, halve))
                    .isEqualTo(LongStream.range(0, 20_000)
                            .mapToObj(n -> row(n / 2.0))
                            .toList());
        }
    }

    @Test
    void mistakesInAKernelOrASchemaAreNamed() {
        CudaKernel kernel = CudaKernel.of(SOURCE, "scale");
        try (Rig rig = Rig.open(BackendKind.GPU)) {
            assertThatThrownBy(() -> apply(rig, (input, step) -> scale(input, kernel, 1f)))
                    .hasMessageContainingAll("FLOAT64", "\"n\"", "int64");
            assertThatThrownBy(() -> apply(rig, (input, step) -> scale(input, kernel, 1.0)))
                    .hasMessageContaining("takes parameters of [8, 8, 4, 4] bytes");
            assertThatThrownBy(() -> apply(rig, (input, step) -> scale(input, CudaKernel.of(SOURCE, "other"), 1f)))
                    .hasMessageContaining("no kernel \"other\"");
            assertThatThrownBy(() -> apply(rig, (input, step) -> scale(input, CudaKernel.of("nonsense", "x"), 1f)))
                    .hasMessageContainingAll("does not compile", "kernel.cu(1)");
        }
    }

    /** Memory that the budget cannot see fills the card, so that it is CUDA that refuses, not our limit. */
    @Test
    void aDeviceThatIsReallyFullIsSurvived() {
        long spare = 1L << 30;
        CudfFunction hungry = (input, step) -> {
            assertThat(step.scratch(2 * spare / 1024 * input.getRowCount())).isNotZero();
            return input;
        };
        try (Rig rig = Rig.open(BackendKind.GPU, builder -> builder.deviceMemory(8 * spare));
                CudaMemoryBuffer unseen = CudaMemoryBuffer.allocate(Cuda.memGetInfo().free - spare)) {
            assertThat(unseen.getLength()).isGreaterThan(spare);
            Flux<GpuTable> tables = Numbers.tables(rig, 4, 1024)
                    .transform(GpuFlux.map(() -> hungry, MapOptions.defaults().retryable()));
            assertThat(Numbers.read(rig, tables)).isEqualTo(Numbers.upTo(4096));
            assertThat(rig.gpu.stats().retries()).isPositive();
        }
    }
}
