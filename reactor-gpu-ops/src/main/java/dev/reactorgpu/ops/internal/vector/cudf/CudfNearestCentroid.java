package dev.reactorgpu.ops.internal.vector.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import dev.reactorgpu.cudf.CudaKernel;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.vector.CentroidMatrix;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Launches the kernels of {@code nearest_centroid.cu}. The matrix product and the choice are fused, so no scores are stored. */
public final class CudfNearestCentroid {
    private static final int TILE = 128;

    private static final int WARP = 32;
    private static final String SOURCE = Program.source(CudfNearestCentroid.class, "nearest_centroid.cu");
    private static final Kernels FLOATS = new Kernels("#define HALF 0\n" + SOURCE);
    private static final Kernels HALVES = new Kernels("#define HALF 1\n" + SOURCE);

    private record Kernels(CudaKernel normalize, CudaKernel nearest, CudaKernel distances) {
        Kernels(String source) {
            this(
                    CudaKernel.of(source, "normalize"),
                    CudaKernel.of(source, "nearest"),
                    CudaKernel.of(source, "distances"));
        }
    }

    private CudfNearestCentroid() {}

    /** Takes the vector column alone. The result has the unit vectors, the ids and both distances, as {@code schema} says. */
    public static Batch compute(Batch vectors, Schema schema, CentroidMatrix centroids) {
        Field field = schema.getFields().get(0);
        ColumnVector lists = CudfBatch.columnsOf(vectors).get(0);
        Kernels kernels = Layout.of(field).children().get(0).width() == 2 ? HALVES : FLOATS;
        int rows = vectors.rows();
        int width = centroids.width();
        try (Owned temporary = new Owned();
                Owned result = new Owned()) {
            if (temporary.add(lists.getChildColumnView(0)).getNullCount() > 0) {
                throw CentroidMatrix.nullElement(field);
            }
            ColumnVector unit = result.add(copyOf(lists, temporary));
            DeviceMemoryBuffer matrix = upload(centroids.values(), temporary);
            DeviceMemoryBuffer halfSquares = upload(centroids.halfSquares(), temporary);
            DeviceMemoryBuffer scales = allocate(rows, temporary);
            DeviceMemoryBuffer ids = allocate(rows, temporary);
            DeviceMemoryBuffer l2 = allocate(rows, temporary);
            DeviceMemoryBuffer cosine = allocate(rows, temporary);
            DeviceMemoryBuffer validity = allocate(rows / WARP + 16, temporary);
            // The length of a vector of the wrong width, and the number of vectors without a direction.
            DeviceMemoryBuffer status = upload(new float[2], temporary);
            if (rows > 0) {
                Cuda.asyncMemset(validity.getAddress(), (byte) -1, validity.getLength());
                BaseDeviceMemoryBuffer offsets = lists.getOffsets();
                kernels.normalize.launch(
                        (long) WARP * rows, lists, offsets, rows, width, unit, scales, validity, status);
                kernels.nearest.launchBlocks(
                        (rows + TILE - 1) / TILE,
                        256,
                        lists,
                        offsets,
                        scales,
                        rows,
                        width,
                        matrix,
                        halfSquares,
                        centroids.count(),
                        ids);
                kernels.distances.launch(
                        (long) WARP * rows, lists, offsets, scales, rows, width, matrix, halfSquares, ids, l2, cosine);
            }
            long found = Launches.download(status, 0, 1)[0];
            if ((int) found != 0) {
                throw centroids.wrongWidth(field, (int) found);
            }
            long nulls = found >>> Integer.SIZE;
            BiFunction<DType, DeviceMemoryBuffer, ColumnVector> column = (type, data) -> result.add(temporary
                    .add(new ColumnView(type, rows, Optional.of(nulls), data, nulls > 0 ? validity : null))
                    .copyToColumnVector());
            return result.handOver(new CudfBatch(
                    rows,
                    List.of(
                            unit,
                            column.apply(DType.INT32, ids),
                            column.apply(DType.FLOAT32, l2),
                            column.apply(DType.FLOAT32, cosine))));
        }
    }

    /** A vector would only count another reference. A view of it is really copied. */
    private static ColumnVector copyOf(ColumnVector lists, Owned temporary) {
        ColumnView[] elements = {temporary.add(lists.getChildColumnView(0))};
        long rows = lists.getRowCount();
        return temporary
                .add(new ColumnView(
                        DType.LIST,
                        rows,
                        Optional.of(lists.getNullCount()),
                        lists.getValid(),
                        rows > 0 ? lists.getOffsets() : null,
                        elements))
                .copyToColumnVector();
    }

    private static DeviceMemoryBuffer allocate(long words, Owned owner) {
        return owner.add(Launches.allocate(4 * words));
    }

    private static DeviceMemoryBuffer upload(float[] values, Owned owner) {
        try (HostMemoryBuffer host = HostMemoryBuffer.allocate(4L * values.length, false)) {
            host.setFloats(0, values, 0, values.length);
            DeviceMemoryBuffer device = allocate(values.length, owner);
            device.copyFromHostBuffer(host);
            return device;
        }
    }
}
