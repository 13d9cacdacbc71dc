package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.ScanAggregation;
import ai.rapids.cudf.ScanType;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Launches the kernels of {@code index.cu}. */
final class HashIndex {
    static final Program PROGRAM = new Program(HashIndex.class, "hashing.cu", "index.cu", "bitmap.cu");

    private HashIndex() {}

    private static long data(Batch batch, int column) {
        return Launches.data(CudfBatch.columnsOf(batch).get(column));
    }

    private static DeviceMemoryBuffer describe(Batch... keys) {
        return Launches.describe(Stream.of(keys)
                .flatMap(batch -> CudfBatch.columnsOf(batch).stream())
                .toList());
    }

    private static ColumnVector runningSum(ColumnView column) {
        return column.scan(ScanAggregation.sum(), ScanType.INCLUSIVE, NullPolicy.EXCLUDE);
    }

    static Batch build(Batch keys) {
        try (DeviceMemoryBuffer longest = Launches.zeros(8)) {
            return build(keys, true, null, longest);
        }
    }

    static JoinIndex.Built buildForJoin(Kernels.Typed keys, boolean nullsMatch, long room) {
        try (Owned result = new Owned();
                DeviceMemoryBuffer longest = Launches.zeros(8)) {
            KeyBitmap bitmap = nullsMatch ? null : KeyBitmap.of(keys, room, result);
            Batch runs = result.add(build(keys.batch(), nullsMatch, keys.type().size() == 1 ? bitmap : null, longest));
            int longestRun = Math.max(1, (int) Launches.download(longest, 0, 1)[0]);
            return result.handOver(
                    bitmap == null
                            ? new JoinIndex.Built(runs, null, new JoinIndex.Layout(nullsMatch, longestRun, 0, null))
                            : new JoinIndex.Built(
                                    runs,
                                    bitmap.words(),
                                    new JoinIndex.Layout(false, longestRun, bitmap.key(), bitmap.range())));
        }
    }

    /** Takes a bitmap that gives the slots, if they are not hashed, and a zero that becomes the longest run if that has several rows. */
    private static Batch build(Batch keys, boolean nullsMatch, @Nullable KeyBitmap places, DeviceMemoryBuffer longest) {
        int rows = keys.rows();
        try (Owned result = new Owned();
                Owned scratch = new Owned()) {
            ColumnVector slots = result.add(Launches.unfilled(DType.INT64, rows));
            ColumnVector sizes = scratch.add(Launches.unfilled(DType.INT32, rows));
            long firsts = scratch.add(Launches.allocate(8L * rows)).getAddress();
            long ranks = firsts + 4L * rows;
            Cuda.asyncMemset(Launches.data(slots), (byte) 0, 8L * rows);
            Cuda.asyncMemset(Launches.data(sizes), (byte) 0, 4L * rows);
            long described = scratch.add(describe(keys)).getAddress();
            if (places == null) {
                PROGRAM.launch(
                        "enter",
                        rows,
                        described,
                        CudfBatch.columnsOf(keys).size(),
                        rows,
                        nullsMatch ? 1 : 0,
                        Launches.data(slots),
                        Launches.data(sizes),
                        firsts,
                        ranks,
                        longest.getAddress());
            } else {
                PROGRAM.launch(
                        "enter_by_place",
                        rows,
                        rows,
                        data(places.words(), 0),
                        places.range().least(),
                        places.range().count(),
                        Launches.data(slots),
                        described,
                        Launches.data(sizes),
                        firsts,
                        ranks,
                        longest.getAddress());
            }
            ColumnVector ends = result.add(runningSum(sizes));
            ColumnVector order = result.add(Launches.unfilled(DType.INT32, rows));
            PROGRAM.launch("place", rows, rows, Launches.data(ends), firsts, ranks, Launches.data(order));
            return result.handOver(new CudfBatch(rows, List.of(slots, ends, order)));
        }
    }

    static Batch find(Batch index, Batch keys, Batch probe, boolean nullsMatch) {
        int rows = probe.rows();
        try (Owned result = new Owned();
                DeviceMemoryBuffer described = describe(keys, probe)) {
            ColumnVector found = result.add(Launches.unfilled(DType.INT32, rows));
            PROGRAM.launch(
                    "find",
                    rows,
                    described.getAddress(),
                    CudfBatch.columnsOf(keys).size(),
                    rows,
                    data(index, 0),
                    2L * keys.rows(),
                    nullsMatch ? 1 : 0,
                    Launches.data(found));
            return result.handOver(new CudfBatch(rows, List.of(found)));
        }
    }

    static Batch countPairs(Batch index, Batch found) {
        int rows = found.rows();
        try (ColumnVector counts = Launches.unfilled(DType.INT64, rows)) {
            PROGRAM.launch("count_pairs", rows, rows, data(found, 0), data(index, 1), Launches.data(counts));
            return new CudfBatch(rows, List.of(runningSum(counts)));
        }
    }

    static Batch pairs(Batch index, Batch found, Batch counted, long from, int count) {
        try (Owned result = new Owned()) {
            ColumnVector probeRows = result.add(Launches.unfilled(DType.INT32, count));
            ColumnVector indexedRows = result.add(Launches.unfilled(DType.INT32, count));
            PROGRAM.launch(
                    "pairs",
                    count,
                    from,
                    count,
                    found.rows(),
                    data(counted, 0),
                    data(found, 0),
                    data(index, 1),
                    data(index, 2),
                    Launches.data(probeRows),
                    Launches.data(indexedRows));
            return result.handOver(new CudfBatch(count, List.of(probeRows, indexedRows)));
        }
    }

    static void mark(Batch flags, Batch rows) {
        PROGRAM.launch("mark", rows.rows(), rows.rows(), data(rows, 0), data(flags, 0));
    }

    /** For each row, a number below {@code count} that depends only on its key and the seed. */
    static ColumnVector buckets(Batch keys, int count, int seed) {
        try (Owned result = new Owned();
                DeviceMemoryBuffer described = describe(keys)) {
            ColumnVector buckets = result.add(Launches.unfilled(DType.INT32, keys.rows()));
            PROGRAM.launch(
                    "hash_partition",
                    keys.rows(),
                    described.getAddress(),
                    CudfBatch.columnsOf(keys).size(),
                    keys.rows(),
                    count,
                    seed,
                    Launches.data(buckets));
            return result.handOver(buckets);
        }
    }
}
