package dev.reactorgpu.jmh.job;

import java.util.Random;
import java.util.SplittableRandom;

/** Normal values from a table, with random low bits so that they repeat no more than real ones do. */
public final class NormalVectors {
    private static final float[] TABLE = table();

    private NormalVectors() {}

    private static float[] table() {
        float[] table = new float[1 << 16];
        Random random = new Random(1);
        for (int i = 0; i < table.length; i++) {
            table[i] = (float) random.nextGaussian();
        }
        return table;
    }

    public static void fill(long row, float[] vector) {
        SplittableRandom random = new SplittableRandom(row);
        for (int i = 0; i < vector.length; i++) {
            int bits = random.nextInt();
            vector[i] = Float.intBitsToFloat(Float.floatToRawIntBits(TABLE[bits >>> 16]) ^ (bits & 0xFFFF));
        }
    }
}
