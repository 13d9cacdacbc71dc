package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on vectors of one width and without null elements, in float64. It rounds in the same order as {@code vectors.cu}, so
 * that both backends give the same bits and a threshold keeps the same rows.
 */
public final class VectorMath {
    private static final int LANES = 32;

    private VectorMath() {}

    public static double dot(FloatList a, FloatList b) {
        double[] sums = new double[LANES];
        for (int i = 0; i < a.size(); i++) {
            sums[i % LANES] = Math.fma(a.get(i), b.get(i), sums[i % LANES]);
        }
        for (int step = LANES / 2; step > 0; step /= 2) {
            for (int lane = 0; lane < step; lane++) {
                sums[lane] += sums[lane + step];
            }
        }
        return sums[0];
    }

    public static double norm(FloatList vector) {
        Scaled scaled = Scaled.of(vector);
        return Math.sqrt(scaled.squares()) / scaled.scale();
    }

    public static double l2Distance(FloatList a, FloatList b) {
        double[] difference = new double[a.size()];
        for (int i = 0; i < difference.length; i++) {
            difference[i] = a.get(i) - b.get(i);
        }
        return norm(FloatList.copyOf(difference));
    }

    /** Null if either vector has no direction. */
    public static @Nullable Double cosineSimilarity(FloatList left, FloatList right) {
        Scaled a = Scaled.of(left);
        Scaled b = Scaled.of(right);
        if (!a.hasDirection() || !b.hasDirection()) {
            return null;
        }
        // In this form, equal vectors give exactly 1.
        double cosine = dot(a.vector(), b.vector()) / a.squares() * (Math.sqrt(a.squares()) / Math.sqrt(b.squares()));
        return Math.max(-1, Math.min(1, cosine));
    }

    /** Null if the vector has no direction. */
    public static @Nullable FloatList normalize(FloatList vector, ValueType element) {
        Scaled scaled = Scaled.of(vector);
        double length = Math.sqrt(scaled.squares());
        return scaled.hasDirection() ? scaled.vector().map(value -> value / length, element) : null;
    }

    /** A vector times a power of two, at which the sum of its squares neither overflows nor loses digits. */
    private record Scaled(FloatList vector, double scale, double squares) {
        static Scaled of(FloatList vector) {
            double squares = dot(vector, vector);
            double scale = squares < 0x1p-500 ? 0x1p600 : squares > 0x1p500 ? 0x1p-600 : 1;
            if (scale == 1) {
                return new Scaled(vector, scale, squares);
            }
            FloatList scaled = vector.map(value -> value * scale, ValueType.FLOAT64);
            return new Scaled(scaled, scale, dot(scaled, scaled));
        }

        boolean hasDirection() {
            return squares > 0 && Double.isFinite(squares);
        }
    }
}
