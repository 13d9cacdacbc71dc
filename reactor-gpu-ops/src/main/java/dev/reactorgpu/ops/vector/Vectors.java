package dev.reactorgpu.ops.vector;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Operators on a column of lists of float16, float32 or float64, for {@link Flux#transform}. */
public final class Vectors {
    /** The int32 column with the nearest centroid's id. */
    public static final String CENTROID = "centroid";
    /** The float32 column with the Euclidean distance from the unit vector to that centroid. */
    public static final String L2_DISTANCE = "l2_dist_to_cent";
    /** The float32 column with one minus the cosine between them. */
    public static final String COSINE_DISTANCE = "cosine_dist_to_cent";

    private Vectors() {}

    /**
     * Scales each vector to unit length in its own element type, and adds the three columns above. The nearest centroid is
     * the one at the least Euclidean distance from the unit vector, and the lowest id wins a tie.
     *
     * <p>A vector that has no direction stays as it is and gets nulls in all three: one that is null, empty or zero, or that
     * has a NaN or an infinity. A null element, or a width other than the centroids', is an error.
     *
     * <p>The operator owns its inputs and keeps their order. The subscriber owns the results.
     */
    public static TableOperator nearestCentroid(String column, Centroids centroids) {
        return centroids.assignment.operator(column, true, Vectors::outputSchema);
    }

    private static Schema outputSchema(Schema input) {
        List<Field> fields = new ArrayList<>(input.getFields());
        for (String name : List.of(CENTROID, L2_DISTANCE, COSINE_DISTANCE)) {
            if (Types.find(fields, name) >= 0) {
                throw new GpuException("The input already has a column \"" + name + "\". Select the other columns.");
            }
            fields.add(Field.nullable(
                    name,
                    name.equals(CENTROID)
                            ? new ArrowType.Int(32, true)
                            : new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)));
        }
        return new Schema(fields);
    }
}
