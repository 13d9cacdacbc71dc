package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Fixture;
import dev.reactorgpu.ops.Frame;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Seeded vectors, and plain double-precision arithmetic to check results against. */
final class Embeddings {
    static final Schema SCHEMA = schema(field("id", INT64), listOf("v", FLOAT32));

    private Embeddings() {}

    static float[][] gaussian(Random random, int count, int width) {
        return around(random, new float[][] {new float[width]}, count, 1);
    }

    /** Vectors near each of the centres in turn. */
    static float[][] around(Random random, float[][] centres, int count, double noise) {
        float[][] vectors = new float[count][];
        for (int row = 0; row < count; row++) {
            vectors[row] = centres[row % centres.length].clone();
            for (int i = 0; i < vectors[row].length; i++) {
                vectors[row][i] += (float) (noise * random.nextGaussian());
            }
        }
        return vectors;
    }

    /** A row's id is its position. */
    static List<List<Object>> rows(float[]... vectors) {
        return IntStream.range(0, vectors.length)
                .mapToObj(id -> row(
                        (long) id,
                        IntStream.range(0, vectors[id].length)
                                .mapToObj(i -> vectors[id][i])
                                .toList()))
                .toList();
    }

    static Frame frame(Fixture fixture, float[][] vectors, int rowsInTable) {
        return Frame.from(fixture.rig.tables(SCHEMA, rows(vectors), rowsInTable), SCHEMA);
    }

    /** A context that a thousand narrow vectors outgrow. */
    static Fixture spilling(BackendKind kind) {
        return Fixture.tiny(kind, 150_000, backend -> backend);
    }

    static double[] widen(float[] vector) {
        return IntStream.range(0, vector.length).mapToDouble(i -> vector[i]).toArray();
    }

    static double[] unit(float[] vector) {
        double[] wide = widen(vector);
        double length = Math.sqrt(dot(wide, wide));
        return Arrays.stream(wide).map(value -> value / length).toArray();
    }

    static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    static double squaredDistance(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += (a[i] - b[i]) * (a[i] - b[i]);
        }
        return sum;
    }

    static int nearest(double[] vector, List<double[]> centroids) {
        int best = 0;
        for (int id = 1; id < centroids.size(); id++) {
            best = squaredDistance(vector, centroids.get(id)) < squaredDistance(vector, centroids.get(best))
                    ? id
                    : best;
        }
        return best;
    }

    static List<double[]> valuesOf(Centroids centroids) {
        return IntStream.range(0, centroids.count())
                .mapToObj(id -> widen(centroids.vector(id)))
                .toList();
    }
}
