package dev.reactorgpu.ops.internal.vector.cpu;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.ops.internal.vector.CentroidMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Computes on the host, for the CPU backend and for a GPU without NVRTC. */
public final class CpuNearestCentroid {
    private final CentroidMatrix centroids;
    /** A row for each dimension, so that the inner loop runs over centroids and the compiler can vectorise it. */
    private final float[][] transposed;

    private final float[] scores;
    private final float[] unit;

    private CpuNearestCentroid(CentroidMatrix centroids) {
        this.centroids = centroids;
        transposed = new float[centroids.width()][centroids.count()];
        for (int i = 0; i < centroids.values().length; i++) {
            transposed[i % centroids.width()][i / centroids.width()] = centroids.values()[i];
        }
        scores = new float[centroids.count()];
        unit = new float[centroids.width()];
    }

    /** Takes the vector column alone. The result has the unit vectors, the ids and both distances, as {@code schema} says. */
    public static Batch compute(
            Batch vectors, Schema schema, CentroidMatrix centroids, Backend backend, BufferAllocator allocator) {
        List<Field> fields = schema.getFields();
        try (HostTable input = backend.download(vectors, new Schema(fields.subList(0, 1)), allocator::buffer);
                TableBuilder added = new TableBuilder(fields.subList(1, 4), allocator)) {
            HostColumn lists = input.column(0);
            if (lists.child(0).nullCount() > 0) {
                throw CentroidMatrix.nullElement(fields.get(0));
            }
            CpuNearestCentroid search = new CpuNearestCentroid(centroids);
            for (int row = 0; row < input.rows(); row++) {
                int length = lists.offset(row + 1) - lists.offset(row);
                if (length != 0 && length != centroids.width()) {
                    throw centroids.wrongWidth(fields.get(0), length);
                } else if (length != 0 && search.normalizeInPlace(lists.child(0), lists.offset(row))) {
                    search.appendNearest(added);
                } else {
                    IntStream.range(0, 3).forEach(column -> added.column(column).appendNull());
                }
            }
            try (HostTable results = added.build(input.rows())) {
                List<HostColumn> columns = Stream.concat(Stream.of(lists), results.columns().stream())
                        .toList();
                return backend.upload(new HostTable(input.rows(), columns), schema);
            }
        }
    }

    /** The elements are a private copy. Returns false if the vector has no direction. */
    private boolean normalizeInPlace(HostColumn elements, long start) {
        ArrowBuf data = elements.data();
        boolean half = elements.layout().width() == 2;
        double squares = 0;
        for (int i = 0; i < unit.length; i++) {
            unit[i] = half ? Float16.toFloat(data.getShort(2 * (start + i))) : data.getFloat(4 * (start + i));
            squares += (double) unit[i] * unit[i];
        }
        if (squares == 0 || !Double.isFinite(squares)) {
            return false;
        }
        double scale = 1 / Math.sqrt(squares);
        for (int i = 0; i < unit.length; i++) {
            unit[i] = (float) (unit[i] * scale);
            if (half) {
                data.setShort(2 * (start + i), Float16.toFloat16(unit[i]));
            } else {
                data.setFloat(4 * (start + i), unit[i]);
            }
        }
        return true;
    }

    private void appendNearest(TableBuilder added) {
        Arrays.fill(scores, 0);
        for (int i = 0; i < unit.length; i++) {
            float[] dimension = transposed[i];
            float value = unit[i];
            for (int id = 0; id < scores.length; id++) {
                scores[id] += value * dimension[id];
            }
        }
        float[] halfSquares = centroids.halfSquares();
        int best = 0;
        for (int id = 1; id < scores.length; id++) {
            best = scores[id] - halfSquares[id] > scores[best] - halfSquares[best] ? id : best;
        }
        // The distance from the score would lose its digits for a vector that is close to its centroid.
        double squares = 0;
        for (int i = 0; i < unit.length; i++) {
            double difference = unit[i] - centroids.values()[best * unit.length + i];
            squares += difference * difference;
        }
        double cosine = scores[best] / Math.sqrt(2.0 * halfSquares[best]);
        added.column(0).appendLong(best);
        added.column(1).appendLong(Float.floatToIntBits((float) Math.sqrt(squares)));
        added.column(2).appendLong(Float.floatToIntBits((float) Math.max(0, 1 - cosine)));
    }
}
