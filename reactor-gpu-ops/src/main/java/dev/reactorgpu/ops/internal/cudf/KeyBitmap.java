package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Says which integers of a range one key of a join has. It is far smaller than a hash table, and rows in the order of their keys read it in
 * order too. {@code hashing.cu} describes its words.
 *
 * @param key the position of that key
 */
record KeyBitmap(Batch words, int key, KeyRange range) {
    /** So many integers take 16 MiB, which stay in the GPU's cache however sparse the keys are. */
    private static final long ALWAYS_WORTHWHILE = 1L << 26;

    private static final long SPARSEST = 1024;
    private static final int INTEGERS_IN_BYTE = 4;

    /** As in the kernels. */
    private static final int WORDS_IN_THREAD = 8;

    private static final int MOST_THREADS = 1 << 18;

    /** Takes the key with the widest range that is worthwhile and fits the room, if there is one. The owner gets the words. */
    static @Nullable KeyBitmap of(Kernels.Typed keys, long room, Owned owner) {
        int rows = keys.batch().rows();
        int[] suited = IntStream.range(0, keys.type().size())
                .filter(key -> KeyRange.suits(keys.type().symbols().get(key).type()))
                .toArray();
        if (suited.length == 0) {
            return null;
        }
        List<ColumnVector> columns = CudfBatch.columnsOf(keys.batch());
        long[] ranges = measure(IntStream.of(suited).mapToObj(columns::get).toList(), rows);
        long most = Math.min(Math.max(ALWAYS_WORTHWHILE, SPARSEST * rows), Math.min(INTEGERS_IN_BYTE * room, 1L << 34));
        int best = 0;
        KeyRange widest = null;
        for (int i = 0; i < suited.length; i++) {
            KeyRange range = measured(ranges, 2 * i, most);
            if (range != null && (widest == null || range.count() > widest.count())) {
                best = suited[i];
                widest = range;
            }
        }
        return widest == null ? null : new KeyBitmap(build(columns.get(best), widest, owner), best, widest);
    }

    /** Reads the two words that {@code merge_ranges} left, as {@link KeyRange#between} would. */
    static @Nullable KeyRange measured(long[] words, int at, long most) {
        return KeyRange.between(~words[at] ^ Long.MIN_VALUE, words[at + 1] ^ Long.MIN_VALUE, most);
    }

    private static long[] measure(List<ColumnVector> keys, int rows) {
        try (DeviceMemoryBuffer described = Launches.describe(keys);
                DeviceMemoryBuffer ranges = Launches.zeros(16L * keys.size())) {
            HashIndex.PROGRAM.launch(
                    "measure_keys",
                    Math.min(rows, MOST_THREADS),
                    described.getAddress(),
                    keys.size(),
                    rows,
                    ranges.getAddress());
            return Launches.download(ranges, 0, 2 * keys.size());
        }
    }

    private static Batch build(ColumnVector key, KeyRange range, Owned owner) {
        int count = (int) ((range.count() + 31) / 32);
        ColumnVector words = Launches.unfilled(DType.INT64, count);
        Batch batch = owner.add(new CudfBatch(count, List.of(words)));
        long bitmap = Launches.data(words);
        Cuda.asyncMemset(bitmap, (byte) 0, 8L * count);
        LongStream.Builder arguments =
                LongStream.builder().add(key.getRowCount()).add(range.least()).add(bitmap);
        Launches.describe(key, arguments);
        HashIndex.PROGRAM.launch(
                "set_bits",
                key.getRowCount(),
                arguments.add(key.getType().getSizeInBytes()).build().toArray());
        try (DeviceMemoryBuffer taken = Launches.zeros(4)) {
            HashIndex.PROGRAM.launch("assign_places", count / WORDS_IN_THREAD + 32, count, bitmap, taken.getAddress());
        }
        return batch;
    }
}
