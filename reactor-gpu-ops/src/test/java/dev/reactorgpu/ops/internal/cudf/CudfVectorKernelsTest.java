package dev.reactorgpu.ops.internal.cudf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.cpu.CpuVectorKernels;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import dev.reactorgpu.testing.Rig;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** Sizes that take several launches, and scores that float16 cannot tell apart, against the host's kernels. */
class CudfVectorKernelsTest {
    private static final int WIDTH = 170;
    private static final Schema MATCHES = RowType.of(
                    Symbol.scratch("row", ValueType.INT32), Symbol.scratch("score", ValueType.FLOAT32))
            .schema();

    /** Unit vectors in groups whose cosines are within about 0.00001 of 1. */
    private static HostMatrix crowded(int rows, long seed) {
        Random noise = new Random(seed);
        float[] values = new float[rows * WIDTH];
        for (int row = 0; row < rows; row++) {
            double[] vector = new Random(1000L * noise.nextInt(500))
                    .doubles(WIDTH)
                    .map(x -> x - 0.5 + 1e-3 * noise.nextGaussian())
                    .toArray();
            double length = Math.sqrt(Arrays.stream(vector).map(x -> x * x).sum());
            for (int i = 0; i < WIDTH; i++) {
                values[row * WIDTH + i] = (float) (vector[i] / length);
            }
        }
        return new HostMatrix(rows, WIDTH, values);
    }

    private static Matrix upload(Backend backend, HostMatrix matrix, Rig rig, Owned owned) {
        HostTable table = owned.add(new HostTable(matrix.rows(), List.of(matrix.toColumn(rig.allocator))));
        return new Matrix(owned.add(backend.upload(table, new Schema(List.of(Matrix.TYPE.field("v"))))), WIDTH);
    }

    private static float[] scores(Backend backend, Batch matches, Rig rig) {
        try (matches;
                HostTable table = backend.download(matches, MATCHES, rig.allocator::buffer)) {
            float[] scores = new float[table.rows()];
            IntStream.range(0, scores.length)
                    .forEach(row -> scores[row] = table.column(1).data().getFloat(4L * row));
            return scores;
        }
    }

    /** One test for all three ways, because the host's answers take most of the time. */
    @Test
    void closeCallsAreSettledInFloat32() {
        try (Rig rig = Rig.open(BackendKind.GPU);
                Owned owned = new Owned()) {
            Backend backend = Internals.engine(rig.gpu).backend();
            VectorKernels host = new CpuVectorKernels(backend, rig.allocator);
            Matrix rows = upload(backend, crowded(1501, 1), rig, owned);
            Matrix columns = upload(backend, crowded(12_003, 2), rig, owned);
            int[] starts = IntStream.range(0, columns.rows())
                    .map(row -> row < 300 ? row / 7 * 7 : row < 9_000 ? 300 : 9_000)
                    .toArray();
            float[] floors = new float[rows.rows()];
            Arrays.fill(floors, -0.01f);

            float[] nearest = scores(backend, host.nearest(rows, columns), rig);
            float[] earlier = scores(backend, host.nearestEarlier(columns, starts), rig);
            float[] top = scores(backend, host.top(rows, columns, null, 20, false), rig);
            int[] pairs = host.closer(rows, columns, floors, 1_000_000);

            Map<String, VectorKernels> ways = Map.of(
                    "the best tensor cores", new CudfVectorKernels(),
                    "mma", CudfVectorKernels.asOlderGpu(true),
                    "no tensor cores", CudfVectorKernels.asOlderGpu(false));
            ways.forEach((way, device) -> {
                assertClose(way, scores(backend, device.nearest(rows, columns), rig), nearest);
                assertClose(way, scores(backend, device.nearestEarlier(columns, starts), rig), earlier);
                assertClose(way, scores(backend, device.top(rows, columns, null, 20, false), rig), top);
                assertThat(device.closer(rows, columns, floors, pairs.length / 3))
                        .as(way)
                        .isNotEmpty()
                        .hasSameSizeAs(pairs);
                assertThat(device.closer(rows, columns, floors, pairs.length / 3 - 1))
                        .as(way)
                        .isNull();
            });
        }
    }

    private static void assertClose(String way, float[] actual, float[] expected) {
        assertThat(actual).as(way).hasSameSizeAs(expected);
        assertThat(IntStream.range(0, actual.length)
                        .filter(i -> actual[i] != expected[i] && !(Math.abs(actual[i] / expected[i] - 1) < 1e-5))
                        .limit(5))
                .as("positions of scores that differ with %s", way)
                .isEmpty();
    }
}
