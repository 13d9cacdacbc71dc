package dev.reactorgpu.jmh.embeddings;

import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Geometry;
import dev.reactorgpu.jmh.job.NormalVectors;
import dev.reactorgpu.jmh.job.RowVectors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A mixture of Gaussians with planted near duplicates. A row is its topic's center plus noise of the same length, so two
 * rows of a topic have a cosine of about 0.5. Each twentieth row is a copy of a distant one, with a cosine of about 0.999.
 */
final class Mixture implements RowVectors {
    static final String ID = "id";
    static final String VECTOR = "embedding";

    /** Between the cosine distance of a planted pair and that of any other. */
    static final double EPS = 0.01;

    private static final int ROWS_FOR_A_COPY = 20;
    private static final float COPY_NOISE = 0.05f;
    private static final float QUERY_NOISE = 0.3f;

    // Ranges of seeds that no row has.
    private static final long CENTERS = 1L << 40;
    private static final long DRAWS = 2L << 40;
    private static final long QUERIES = 3L << 40;
    private static final long TOPICS = 4L << 40;

    private final int rows;
    private final int width;
    private final float[][] centers;

    Mixture(int rows, int width, int topics) {
        this.rows = rows;
        this.width = width;
        centers = new float[topics][width];
        for (int topic = 0; topic < topics; topic++) {
            NormalVectors.fill(CENTERS + topic, centers[topic]);
        }
    }

    int rows() {
        return rows;
    }

    int width() {
        return width;
    }

    int topics() {
        return centers.length;
    }

    int copies() {
        return rows / ROWS_FOR_A_COPY;
    }

    /** The row that this one is a copy of, or else itself. No row has two copies. */
    long original(long row) {
        if (row % ROWS_FOR_A_COPY != ROWS_FOR_A_COPY - 1) {
            return row;
        }
        return (row / ROWS_FOR_A_COPY + copies() / 2) % copies() * ROWS_FOR_A_COPY;
    }

    /** The number in an id of {@link RowVectors#write}. */
    static long rowOf(String id) {
        return Long.parseLong(id.substring("doc-".length()));
    }

    @Override
    public void fill(long row, float[] vector) {
        long original = original(row);
        draw(original, vector);
        if (original != row) {
            addNoise(row, COPY_NOISE, vector);
        }
    }

    private void draw(long seed, float[] vector) {
        NormalVectors.fill(seed, vector);
        float[] center = centers[new SplittableRandom(TOPICS + seed).nextInt(centers.length)];
        for (int i = 0; i < width; i++) {
            vector[i] += center[i];
        }
    }

    private void addNoise(long seed, float scale, float[] vector) {
        float[] noise = new float[width];
        NormalVectors.fill(seed, noise);
        for (int i = 0; i < width; i++) {
            vector[i] += scale * noise[i];
        }
    }

    float[] unitVector(long row) {
        float[] vector = new float[width];
        fill(row, vector);
        return Geometry.unit(vector);
    }

    float[][] unitCenters() {
        return Arrays.stream(centers)
                .map(center -> Geometry.unit(center.clone()))
                .toArray(float[][]::new);
    }

    /** Unit vectors from the same distribution as the rows. As centroids, many of them compete for each row. */
    float[][] unitDraws(int count) {
        return IntStream.range(0, count)
                .parallel()
                .mapToObj(number -> {
                    float[] vector = new float[width];
                    draw(DRAWS + number, vector);
                    return Geometry.unit(vector);
                })
                .toArray(float[][]::new);
    }

    /** The row that a query was made from. It or its copy is the query's best match. */
    long answer(int query) {
        return original(new SplittableRandom(QUERIES + TOPICS + query).nextInt(rows));
    }

    float[][] unitQueries(int count) {
        return IntStream.range(0, count)
                .mapToObj(query -> {
                    float[] vector = new float[width];
                    fill(answer(query), vector);
                    addNoise(QUERIES + query, QUERY_NOISE, vector);
                    return Geometry.unit(vector);
                })
                .toArray(float[][]::new);
    }

    /** Returns the folder of the rows, after generating it if need be. */
    Path keptIn(Path parent) throws IOException {
        return Folders.keptIn(parent, toString(), folder -> write(folder, rows, width));
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%,d rows x %d float32 around %,d topics", rows, width, topics());
    }
}
