package dev.reactorgpu.ops.vector;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.vector.CentroidAssignment;
import dev.reactorgpu.ops.internal.vector.CentroidMatrix;
import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The points that {@link Vectors#nearestCentroid} chooses from. A centroid's position is its id. Immutable. */
public final class Centroids implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Schema SCHEMA =
            new Schema(List.of(Types.list("centroid", false, Field.notNullable("element", ValueType.FLOAT32.arrow()))));

    /** Set only by a stream in the first serialized form, which has no other field. */
    private @Nullable CentroidMatrix matrix;

    private final HostMatrix vectors;
    final CentroidAssignment assignment;

    Centroids(HostMatrix vectors, String origin) {
        for (int row = 0; row < vectors.rows(); row++) {
            float halfSquares = (float) (vectors.squaredLength(row) / 2);
            if (halfSquares == 0 || Float.isInfinite(halfSquares)) {
                throw VectorLists.bad(row, origin, "is zero, or its squared length does not fit float32");
            }
        }
        this.vectors = vectors;
        assignment = CentroidAssignment.of(vectors);
    }

    /** Copies the vectors, which must have one width, be finite and not be zero. They need not have unit length. */
    public static Centroids of(float[]... vectors) {
        return new Centroids(VectorLists.matrix(List.of(vectors), "the centroids"), "the centroids");
    }

    /**
     * Reads them from the one list column of a source, whose elements may be of any floating-point type. They arrive on a
     * thread that may block.
     */
    public static Mono<Centroids> read(ParquetSource source, GpuContext gpu) {
        return VectorLists.read(source, gpu).map(matrix -> new Centroids(matrix, source.toString()));
    }

    /** Writes them in order, as the column {@code centroid} of {@code list<float32>}, for {@link #read}. */
    public Mono<WriteResult> write(ParquetSink sink, GpuContext gpu) {
        Engine engine = Internals.engine(gpu);
        int rowsInTable = (int) Sizes.clamp(engine.batchBytes() / Matrix.rowBytes(width()), 1, count());
        return sink.write(Flux.range(0, (count() + rowsInTable - 1) / rowsInTable)
                .map(part -> table(engine, part * rowsInTable, Math.min(count(), (part + 1) * rowsInTable)))
                .subscribeOn(Threads.signals()));
    }

    private GpuTable table(Engine engine, int from, int to) {
        try (TableBuilder builder = new TableBuilder(SCHEMA.getFields(), engine.hostAllocator())) {
            ColumnBuilder lists = builder.column(0);
            for (int row = from; row < to; row++) {
                for (float value : vectors.row(row)) {
                    lists.child(0).appendLong(Float.floatToRawIntBits(value));
                }
                lists.endRow();
            }
            return Internals.publish(engine.adopt(builder.build(to - from), SCHEMA, "Centroids.write"));
        }
    }

    /** A copy of one centroid's values. */
    public float[] vector(int id) {
        return vectors.row(id);
    }

    public int count() {
        return vectors.rows();
    }

    public int width() {
        return vectors.width();
    }

    private Object readResolve() {
        return matrix == null
                ? this
                : new Centroids(new HostMatrix(matrix.count(), matrix.width(), matrix.values()), "the centroids");
    }

    @Override
    public String toString() {
        return "Centroids[" + count() + " of width " + width() + "]";
    }
}
