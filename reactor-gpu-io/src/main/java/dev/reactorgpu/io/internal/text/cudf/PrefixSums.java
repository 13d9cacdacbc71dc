package dev.reactorgpu.io.internal.text.cudf;

import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Sizes;

/** Turns sizes into offsets on the device. */
public final class PrefixSums {
    public static final Program PROGRAM =
            new Program(PrefixSums.class, "/dev/reactorgpu/io/internal/cudf/block.cu", "sums.cu");

    private static final int MOST_TILES = 1024;
    private static final int SMALLEST_TILE = 1024;

    private PrefixSums() {}

    /** Replaces each of some ints by the sum of those before it, and writes the total after the last. It does not wait. */
    public static void exclusive(long ints, int count) {
        long tile = Sizes.roundUp(count / MOST_TILES + 1, SMALLEST_TILE);
        long tiles = count / tile + 1;
        try (DeviceMemoryBuffer sums = Launches.allocate(4 * tiles)) {
            PROGRAM.launchBlocks("sum_tiles", tiles, ints, count, tile, sums.getAddress());
            PROGRAM.launchBlocks("scan_tiles", tiles, ints, count, tile, sums.getAddress());
        }
    }
}
