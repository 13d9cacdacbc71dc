package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Reducer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Launches the kernels of {@code groups.cu}. They take the reductions that no generated kernel does. Where there are few groups, cuDF's threads would all wait for the same few addresses. */
final class FewGroups {
    private static final Program PROGRAM = new Program(FewGroups.class, "hashing.cu", "index.cu", "groups.cu");

    /** As in the kernels, and so is the size of their {@code Groups}. */
    private static final int MOST_GROUPS = 4096;

    private static final long GROUPS_BYTES = 8 + 4 * MOST_GROUPS + (4 + 2) * 4 * MOST_GROUPS;
    private static final int STATE_BYTES = 16;
    private static final int ROWS_IN_BLOCK = 4096;
    private static final int MOST_BLOCKS = 1024;

    private FewGroups() {}

    /** Gives the keys and then the reductions, or null if there are too many groups or an operand is too wide. The table has the keys first too. */
    static @Nullable Table aggregate(Table table, List<Reducer> reducers) {
        List<ColumnVector> columns = IntStream.range(0, table.getNumberOfColumns())
                .mapToObj(table::getColumn)
                .toList();
        List<ColumnVector> keys = columns.subList(0, columns.size() - reducers.size());
        List<ColumnVector> operands = columns.subList(keys.size(), columns.size());
        if (!IntStream.range(0, reducers.size())
                .allMatch(i -> fitsWord(resultType(reducers.get(i), operands.get(i))))) {
            return null;
        }
        int rows = (int) table.getRowCount();
        int blocks = Math.min(MOST_BLOCKS, (rows - 1) / ROWS_IN_BLOCK + 1);
        try (Owned scratch = new Owned()) {
            DeviceMemoryBuffer groups = scratch.add(Launches.zeros(GROUPS_BYTES));
            long slotOfRow = scratch.add(Launches.allocate(2L * rows)).getAddress();
            long described = scratch.add(Launches.describe(keys)).getAddress();
            PROGRAM.launchBlocks("find_groups", blocks, described, keys.size(), rows, groups.getAddress(), slotOfRow);
            int count = (int) Launches.download(groups, 0, 1)[0];
            if (count > MOST_GROUPS) {
                return null;
            }
            ColumnVector firstRows = scratch.add(Launches.unfilled(DType.INT32, count));
            Launches.copy(groups.getAddress() + 8, Launches.data(firstRows), 4L * count);
            Table distinct = scratch.add(
                    scratch.add(new Table(keys.toArray(ColumnVector[]::new))).gather(firstRows));
            List<ColumnVector> result = new ArrayList<>();
            IntStream.range(0, keys.size()).mapToObj(distinct::getColumn).forEach(result::add);
            if (!reducers.isEmpty()) {
                reduce(operands, reducers, new Found(groups.getAddress(), slotOfRow, count), blocks).stream()
                        .map(scratch::add)
                        .forEach(result::add);
            }
            return new Table(result.toArray(ColumnVector[]::new));
        }
    }

    private record Found(long groups, long slotOfRow, int count) {}

    private static List<ColumnVector> reduce(
            List<ColumnVector> operands, List<Reducer> reducers, Found found, int blocks) {
        int size = reducers.size();
        try (Owned scratch = new Owned();
                Owned result = new Owned()) {
            List<DeviceMemoryBuffer> values = new ArrayList<>();
            List<DeviceMemoryBuffer> validities = new ArrayList<>();
            LongStream.Builder words = LongStream.builder();
            for (int i = 0; i < size; i++) {
                DType type = resultType(reducers.get(i), operands.get(i));
                values.add(scratch.add(Launches.allocate((long) found.count * type.getSizeInBytes())));
                validities.add(scratch.add(Launches.allocate(Sizes.roundUp(Buffers.bitmapBytes(found.count), 64))));
                Launches.describe(operands.get(i), words);
                words.add(type.getSizeInBytes()).add(code(reducers.get(i))).add(code(type));
                words.add(values.get(i).getAddress()).add(validities.get(i).getAddress());
            }
            long reductions =
                    scratch.add(Launches.upload(words.build().toArray())).getAddress();
            long states = scratch.add(Launches.zeros((long) STATE_BYTES * size * found.count))
                    .getAddress();
            DeviceMemoryBuffer nulls = scratch.add(Launches.zeros(8L * size));
            PROGRAM.launchBlocks(
                    "reduce_groups",
                    (long) blocks * size,
                    reductions,
                    blocks,
                    operands.get(0).getRowCount(),
                    found.groups,
                    found.slotOfRow,
                    states);
            PROGRAM.launchBlocks("store_groups", size, reductions, found.count, states, nulls.getAddress());
            long[] nullCounts = Launches.download(nulls, 0, size);
            List<ColumnVector> columns = new ArrayList<>();
            for (int i = 0; i < size; i++) {
                values.get(i).incRefCount();
                validities.get(i).incRefCount();
                columns.add(result.add(new ColumnVector(
                        resultType(reducers.get(i), operands.get(i)),
                        found.count,
                        Optional.of(nullCounts[i]),
                        values.get(i),
                        validities.get(i),
                        null)));
            }
            return result.handOver(columns);
        }
    }

    private static DType resultType(Reducer reducer, ColumnView operand) {
        return reducer == Reducer.COUNT ? DType.INT64 : operand.getType();
    }

    private static boolean fitsWord(DType type) {
        return type.getSizeInBytes() > 0 && type.getSizeInBytes() <= Long.BYTES;
    }

    private static int code(Reducer reducer) {
        return switch (reducer) {
            case COUNT -> 0;
            case SUM -> 1;
            case MIN -> 2;
            case MAX -> 3;
        };
    }

    /** The kernels' {@code Number}. A float32 is never reduced. */
    private static int code(DType type) {
        return switch (type.getTypeId()) {
            case UINT8, UINT16, UINT32, UINT64 -> 1;
            case FLOAT64 -> 2;
            default -> 0;
        };
    }
}
