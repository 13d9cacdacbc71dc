package dev.reactorgpu.jmh.tpch.data;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;

/**
 * Draws whole columns of random numbers for some consecutive groups of rows, such as the lines of each order. A stream
 * sets aside the same count of numbers for every group, so any part of a table can be made on its own.
 */
final class Draws {
    // The Lehmer generator of Park and Miller, which the specification's reference generator uses.
    private static final long MULTIPLIER = 16_807;
    private static final long MODULUS = Integer.MAX_VALUE;

    private final long firstGroup;
    private final int[] sizes;
    private final int largestSize;
    private final int rows;

    Draws(long firstGroup, int[] sizes, int largestSize) {
        this.firstGroup = firstGroup;
        this.sizes = sizes;
        this.largestSize = largestSize;
        rows = Arrays.stream(sizes).sum();
    }

    static Draws ofEqualGroups(long firstGroup, int groups, int size) {
        int[] sizes = new int[groups];
        Arrays.fill(sizes, size);
        return new Draws(firstGroup, sizes, size);
    }

    int rows() {
        return rows;
    }

    /** For each row, the position of its group among these. */
    int[] groupOfRow() {
        int[] groups = new int[rows];
        for (int group = 0, row = 0; group < sizes.length; row += sizes[group++]) {
            Arrays.fill(groups, row, row + sizes[group], group);
        }
        return groups;
    }

    /** What a state is multiplied by to skip this many numbers. */
    private static long jump(long numbers) {
        return BigInteger.valueOf(MULTIPLIER)
                .modPow(BigInteger.valueOf(numbers), BigInteger.valueOf(MODULUS))
                .longValue();
    }

    /** The stream's states, row after row, with as many for each row as it takes. */
    private int[] states(long seed, int numbersInRow) {
        int setAside = numbersInRow * largestSize;
        long toNextGroup = jump(setAside);
        long atGroup = seed * jump(firstGroup * setAside) % MODULUS;
        int[] states = new int[rows * numbersInRow + setAside];
        long[] toNumber = LongStream.rangeClosed(1, setAside).map(Draws::jump).toArray();
        int next = 0;
        for (int size : sizes) {
            // A loop of one length is faster than one that stops early, and the next group overwrites the surplus.
            for (int i = 0; i < setAside; i++) {
                states[next + i] = times(atGroup, toNumber[i]);
            }
            next += size * numbersInRow;
            atGroup = times(atGroup, toNextGroup);
        }
        return states;
    }

    /** The modulus is one below a power of two, so the product's halves can be added in place of a division. */
    private static int times(long state, long factor) {
        long product = state * factor;
        long folded = (product & MODULUS) + (product >>> 31);
        return (int) ((folded & MODULUS) + (folded >>> 31));
    }

    private static int scaled(int state, int low, int high) {
        return low + (int) ((double) state / MODULUS * (high - low + 1));
    }

    /** Both limits are included. */
    int[] between(long seed, int low, int high) {
        int[] states = states(seed, 1);
        int[] values = new int[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = scaled(states[row], low, high);
        }
        return values;
    }

    /** The other rows get -1, and leave their number to the next row of their group. */
    int[] between(long seed, int low, int high, IntPredicate draws) {
        int[] numbers = between(seed, low, high);
        int[] values = new int[rows];
        int row = 0;
        for (int size : sizes) {
            for (int next = row, end = row + size; row < end; row++) {
                values[row] = draws.test(row) ? numbers[next++] : -1;
            }
        }
        return values;
    }

    /** Where each row's comment starts in a longer text, and how long it is. */
    record Excerpts(int[] starts, int[] lengths) {}

    Excerpts excerpts(long seed, int averageLength, int textLength) {
        int shortest = averageLength * 2 / 5;
        int longest = averageLength * 8 / 5;
        int[] states = states(seed, 2);
        Excerpts excerpts = new Excerpts(new int[rows], new int[rows]);
        for (int row = 0; row < rows; row++) {
            excerpts.starts[row] = scaled(states[2 * row], 0, textLength - longest);
            excerpts.lengths[row] = scaled(states[2 * row + 1], shortest, longest);
        }
        return excerpts;
    }
}
