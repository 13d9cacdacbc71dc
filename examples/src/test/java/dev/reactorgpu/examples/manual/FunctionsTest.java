package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.tables;
import static dev.reactorgpu.test.TestTables.verifyRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuStream;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.cudf.CudaKernel;
import dev.reactorgpu.cudf.CudfFunction;
import dev.reactorgpu.test.GpuExtension;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The functions that the manual quotes. */
@ExtendWith(GpuExtension.class)
class FunctionsTest {
    static final CudaKernel TWICE = CudaKernel.of("""
            extern "C" __global__ void twice(const long long* in, long long* out, int rows) {
                int row = blockIdx.x * blockDim.x + threadIdx.x;
                if (row < rows) out[row] = 2 * in[row];
            }""", "twice");

    record Value(long n) {}

    private static void assertDoubles(GpuContext gpu, TableOperator operator) {
        verifyRows(tables(gpu, new Value(1), new Value(21)).transform(operator), Value.class)
                .expectNext(new Value(2), new Value(42))
                .verifyComplete();
    }

    private static void assumeGpu(GpuContext gpu) {
        assumeTrue(gpu.backend() == BackendKind.GPU, "There is no GPU");
    }

    @Test
    void onArrowVectors(GpuContext gpu) {
        ArrowFunction twice = (input, step) -> {
            BigIntVector n = (BigIntVector) input.getVector("n");
            for (int row = 0; row < input.getRowCount(); row++) {
                n.set(row, 2 * n.get(row));
            }
            return input;
        };
        TableOperator operator = GpuFlux.map(() -> twice);
        assertDoubles(gpu, operator);

        MapOptions options =
                MapOptions.defaults().scratch((bytes, rows) -> 4096 * rows).retryable();
        TableOperator declared = GpuFlux.map(() -> twice, options);
        assertDoubles(gpu, declared);
    }

    @Test
    void onJcudfTables(GpuContext gpu) {
        assumeGpu(gpu);
        CudfFunction twice = (input, step) -> {
            ColumnVector n = input.getColumn(step.columnIndex("n"));
            try (ColumnVector sum = n.add(n)) {
                return new Table(sum);
            }
        };
        assertDoubles(gpu, GpuFlux.map(() -> twice));
    }

    @Test
    void inCudaC(GpuContext gpu) {
        assumeGpu(gpu);
        CudfFunction twice = (input, step) -> {
            int rows = (int) input.getRowCount();
            try (Scalar zero = Scalar.fromLong(0);
                    ColumnVector out = ColumnVector.fromScalar(zero, rows)) {
                TWICE.launch(rows, input.getColumn(0), out, rows);
                return new Table(out);
            }
        };
        assertDoubles(gpu, GpuFlux.map(() -> twice));
    }

    @Test
    void onABorrowedStream(GpuContext gpu) {
        assumeGpu(gpu);
        float[] values = {1, 2, 3};
        ColumnVector weights;
        try (GpuStream stream = gpu.borrowStream()) {
            weights = stream.run(() -> ColumnVector.fromFloats(values)).block();
        }
        try (ColumnVector loaded = weights) {
            assertThat(loaded.getRowCount()).isEqualTo(3);
        }
    }
}
