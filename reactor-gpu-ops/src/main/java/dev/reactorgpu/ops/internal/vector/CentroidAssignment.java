package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.SharedState;
import dev.reactorgpu.Step;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.cpu.CpuVectorKernels;
import dev.reactorgpu.ops.internal.cudf.CudfVectorKernels;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.io.Serializable;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds each row's nearest centroid. All streams share one copy of the centroids. */
public record CentroidAssignment(SharedState centroids, int count, int width) implements Serializable {
    public static CentroidAssignment of(HostMatrix centroids) {
        return new CentroidAssignment(
                SharedState.of(centroids.bytes(), centroids::copyTo), centroids.rows(), centroids.width());
    }

    /** Gives the result's columns, for those of the input. */
    public interface Output extends Function<Schema, Schema>, Serializable {}

    /**
     * Puts the unit vectors in the column's place, and adds the centroid, the distance and the cosine distance.
     *
     * @param asLists whether the vectors keep their type. Otherwise they become a {@link Matrix}
     */
    public TableOperator operator(String column, boolean asLists, Output output) {
        long scratch = count * Matrix.rowBytes(width) + VectorKernels.LEAST_SCRATCH;
        long forRow = 2 * Matrix.rowBytes(width) + 40;
        MapOptions options = MapOptions.defaults()
                .named("nearestCentroid(" + column + ")")
                .scratch((bytes, rows) -> scratch + forRow * rows + (asLists ? bytes : 0))
                .sharing(centroids)
                .retryable();
        return GpuFlux.map(() -> (input, step) -> assign(input, step, column, asLists, output), options);
    }

    private GpuTable assign(GpuTable input, Step step, String name, boolean asLists, Output output) {
        StepContext context = Internals.context(step);
        Backend backend = context.backend();
        int index = step.columnIndex(name);
        VectorColumn column = new VectorColumn(input.schema().getFields().get(index), width, "the centroids", true);
        Schema schema = output.apply(input.schema());
        Batch batch = Internals.batch(input);
        if (batch.rows() == 0) {
            HostTable none =
                    context.temporary(HostTable.empty(schema, context.engine().hostAllocator()));
            return Internals.publish(context.emit(backend.upload(none, schema), schema));
        }
        VectorKernels kernels = backend.isGpu() && Nvrtc.isUsableOrWarn("nearestCentroid computes on the host.")
                ? new CudfVectorKernels()
                : new CpuVectorKernels(backend, context.engine().hostAllocator());
        Batch unit =
                context.temporary(kernels.toMatrix(context.temporary(backend.select(batch, index)), column, asLists));
        Matrix rows = new Matrix(unit, width);
        Matrix shared = new Matrix(Internals.batch(step, centroids), ValueType.INT64, count, width);
        Batch distances =
                context.temporary(kernels.distances(rows, shared, context.temporary(kernels.nearest(rows, shared))));
        Batch all = context.temporary(backend.beside(context.temporary(backend.beside(batch, distances)), unit));
        int columns = schema.getFields().size();
        int[] order = IntStream.range(0, columns)
                .map(i -> i != index ? i : asLists ? columns + 2 : columns)
                .toArray();
        return Internals.publish(context.emit(backend.select(all, order), schema));
    }
}
