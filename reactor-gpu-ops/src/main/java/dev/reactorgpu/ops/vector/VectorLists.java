package dev.reactorgpu.ops.vector;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import reactor.core.publisher.Mono;

/** Reads and checks the few vectors that stay on the heap: centroids and queries. */
final class VectorLists {
    private VectorLists() {}

    /** Copies the vectors, which must have one width and be finite. */
    static HostMatrix matrix(List<float[]> vectors, String origin) {
        if (vectors.isEmpty()) {
            throw new GpuException("There are no rows in " + origin + ".");
        }
        int width = vectors.get(0).length;
        HostMatrix matrix = new HostMatrix(vectors.size(), width, new float[Math.multiplyExact(vectors.size(), width)]);
        for (int row = 0; row < vectors.size(); row++) {
            float[] vector = vectors.get(row);
            if (vector.length == 0) {
                throw bad(row, origin, "is null or empty");
            } else if (vector.length != width) {
                throw bad(row, origin, "has " + vector.length + " elements, but row 0 has " + width);
            }
            System.arraycopy(vector, 0, matrix.values(), row * width, width);
            if (!Double.isFinite(matrix.squaredLength(row))) {
                throw bad(row, origin, "has an element that is not a finite number");
            }
        }
        return matrix;
    }

    static GpuException bad(int row, String origin, String problem) {
        return new GpuException("Row " + row + " of " + origin + " " + problem + ".");
    }

    /** The vectors of the source's one list column. They arrive on a thread that may block. */
    static Mono<HostMatrix> read(ParquetSource source, GpuContext gpu) {
        return source.read(gpu)
                .as(GpuFlux.use(tables -> tables.concatMapIterable(table -> vectorsOf(table, source))))
                .collectList()
                .map(vectors -> matrix(vectors, source.toString()))
                .contextWrite(ContextBoundary::enter);
    }

    private static List<float[]> vectorsOf(GpuTable table, ParquetSource source) {
        try (table;
                BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot root = table.toArrow(allocator)) {
            List<FieldVector> lists = root.getFieldVectors().stream()
                    .filter(ListVector.class::isInstance)
                    .toList();
            if (lists.size() != 1
                    || !(((ListVector) lists.get(0)).getDataVector() instanceof FloatingPointVector elements)) {
                throw new GpuException(source + " must have exactly one list column, of floating-point numbers.");
            }
            ListVector list = (ListVector) lists.get(0);
            List<float[]> vectors = new ArrayList<>();
            for (int row = 0; row < root.getRowCount(); row++) {
                int start = list.getElementStartIndex(row);
                float[] vector = new float[list.getElementEndIndex(row) - start];
                for (int i = 0; i < vector.length; i++) {
                    vector[i] = elements.isNull(start + i) ? Float.NaN : (float) elements.getValueAsDouble(start + i);
                }
                vectors.add(vector);
            }
            return vectors;
        }
    }
}
