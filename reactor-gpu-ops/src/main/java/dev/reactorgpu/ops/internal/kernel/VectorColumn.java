package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.io.Serializable;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A user's column of vectors, and what they must match.
 *
 * @param others what has that width, as in "the centroids"
 * @param unit whether the vectors are scaled to unit length
 */
public record VectorColumn(Field field, int width, String others, boolean unit) implements Serializable {
    /** The squared distance between two vectors of this length still fits float32. */
    public static final double LONGEST = 1e18;

    public VectorColumn {
        requireVectors(field);
    }

    public static void requireVectors(Field field) {
        if (!ValueType.of(field).isVector()) {
            throw new GpuException("Column \"" + field.getName() + "\" is " + Types.describe(field)
                    + ", not a list of float16, float32 or float64.");
        }
    }

    public int elementBytes() {
        return Layout.of(field).children().get(0).width();
    }

    public GpuException wrongWidth(int length) {
        return has("a vector of " + length + " elements, but " + others + " have " + width + ".");
    }

    public GpuException nullElement() {
        return has("a vector with a null element.");
    }

    public GpuException tooLong() {
        return has("a vector that is longer than " + LONGEST + ", whose scores would not fit float32.");
    }

    private GpuException has(String problem) {
        return new GpuException("Column \"" + field.getName() + "\" has " + problem);
    }
}
