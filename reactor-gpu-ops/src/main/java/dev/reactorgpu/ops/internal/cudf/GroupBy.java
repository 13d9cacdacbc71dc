package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.GroupByAggregation;
import ai.rapids.cudf.GroupByAggregationOnColumn;
import ai.rapids.cudf.GroupByOptions;
import ai.rapids.cudf.GroupByScanAggregation;
import ai.rapids.cudf.ReplacePolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Reducer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reduces columns by key, with cuDF's group-by unless there are {@link FewGroups}. */
final class GroupBy {
    private static final Program MAGNITUDES = new Program(GroupBy.class, "magnitudes.cu");

    private GroupBy() {}

    static Batch aggregate(Batch keys, Batch values, List<Reducer> reducers) {
        int[] keyColumns = IntStream.range(0, CudfBatch.columnsOf(keys).size()).toArray();
        try (Owned scratch = new Owned()) {
            Table table = operands(keys, values, reducers, scratch);
            Table few = FewGroups.aggregate(table, reducers);
            if (few != null) {
                return widened(scratch.add(few), 0, reducers);
            } else if (reducers.isEmpty()) {
                return CudfBatch.consume(table.dropDuplicates(keyColumns, Table.DuplicateKeepOption.KEEP_ANY, true));
            }
            GroupByAggregationOnColumn[] requests = IntStream.range(0, reducers.size())
                    .mapToObj(i -> (switch (reducers.get(i)) {
                                case COUNT -> GroupByAggregation.count();
                                case SUM -> GroupByAggregation.sum();
                                case MIN -> GroupByAggregation.min();
                                case MAX -> GroupByAggregation.max();
                            })
                            .onColumn(keyColumns.length + i))
                    .toArray(GroupByAggregationOnColumn[]::new);
            return widened(scratch.add(table.groupBy(keyColumns).aggregate(requests)), 0, reducers);
        }
    }

    static Batch runningReduce(Batch keys, Batch values, Reducer reducer) {
        int[] keyColumns = IntStream.range(0, CudfBatch.columnsOf(keys).size()).toArray();
        GroupByOptions inRuns = GroupByOptions.builder()
                .withIgnoreNullKeys(false)
                .withKeysSorted(true)
                .build();
        try (Owned scratch = new Owned()) {
            GroupByScanAggregation scan = switch (reducer) {
                case MIN -> GroupByScanAggregation.min();
                case MAX -> GroupByScanAggregation.max();
                case SUM -> GroupByScanAggregation.sum();
                case COUNT -> throw new IllegalArgumentException("A running count is a sum");
            };
            Table scanned = scratch.add(operands(keys, values, List.of(reducer), scratch)
                    .groupBy(inRuns, keyColumns)
                    .scan(scan.onColumn(keyColumns.length)));
            if (CudfBatch.columnsOf(values).get(0).hasNulls()) {
                // cuDF leaves the result null wherever the value is.
                scanned = scratch.add(scanned.groupBy(inRuns, keyColumns)
                        .replaceNulls(ReplacePolicy.PRECEDING.onColumn(keyColumns.length)));
            }
            return widened(scanned, keyColumns.length, List.of(reducer));
        }
    }

    static ColumnVector collect(ColumnVector values, ColumnVector starts, boolean joined) {
        long runs = starts.getRowCount();
        try (Owned scratch = new Owned()) {
            ColumnVector end =
                    scratch.add(ColumnVector.fromScalar(scratch.add(Scalar.fromInt((int) values.getRowCount())), 1));
            ColumnVector bounds = scratch.add(ColumnVector.concatenate(starts, end));
            if (!joined) {
                return values.makeListFromOffsets(runs, bounds);
            }
            // The texts of a run lie side by side already, so only the offsets between them go.
            ColumnVector offsets = scratch.add(scratch.add(ColumnView.fromDeviceBuffer(
                            values.getOffsets(), 0, DType.INT32, (int) values.getRowCount() + 1))
                    .copyToColumnVector());
            ColumnVector kept =
                    scratch.add(scratch.add(new Table(offsets)).gather(bounds)).getColumn(0);
            return scratch.add(
                            new ColumnView(DType.STRING, runs, Optional.of(0L), values.getData(), null, kept.getData()))
                    .copyToColumnVector();
        }
    }

    private static Table operands(Batch keys, Batch values, List<Reducer> reducers, Owned scratch) {
        List<ColumnVector> operands = new ArrayList<>(CudfBatch.columnsOf(values));
        int[] decimalSums = IntStream.range(0, reducers.size())
                .filter(i -> reducers.get(i) == Reducer.SUM
                        && operands.get(i).getType().isDecimalType())
                .toArray();
        long[] bits =
                magnitudes(IntStream.of(decimalSums).mapToObj(operands::get).toList(), keys.rows());
        for (int i = 0; i < decimalSums.length; i++) {
            ColumnVector column = operands.get(decimalSums[i]);
            operands.set(decimalSums[i], scratch.add(column.castTo(accumulator(column, bits[i]))));
        }
        return scratch.add(new Table(Stream.concat(CudfBatch.columnsOf(keys).stream(), operands.stream())
                .toArray(ColumnVector[]::new)));
    }

    /** cuDF's own minimum and maximum would wait for the stream several times for each column. */
    private static long[] magnitudes(List<ColumnVector> columns, int rows) {
        if (columns.isEmpty()) {
            return new long[0];
        }
        try (DeviceMemoryBuffer described = Launches.describe(columns);
                DeviceMemoryBuffer bits = Launches.zeros(8L * columns.size())) {
            MAGNITUDES.launch("magnitudes", rows, described.getAddress(), columns.size(), rows, bits.getAddress());
            return Launches.download(bits, 0, columns.size());
        }
    }

    /** cuDF sums in the type of the input. It is faster in 64 bits, so they are used where no sum can overflow them. */
    private static DType accumulator(ColumnVector column, long bits) {
        int scale = column.getType().getScale();
        int rowBits = Long.SIZE - Long.numberOfLeadingZeros(column.getRowCount());
        boolean narrow = bits + rowBits < Long.SIZE && -scale <= DType.DECIMAL64_MAX_PRECISION;
        return DType.create(narrow ? DType.DTypeEnum.DECIMAL64 : DType.DTypeEnum.DECIMAL128, scale);
    }

    /** Takes the columns from {@code first} on, and gives the reducers, which come last, their promised types. */
    private static Batch widened(Table table, int first, List<Reducer> reducers) {
        int firstReduced = table.getNumberOfColumns() - reducers.size();
        try (Owned result = new Owned()) {
            List<ColumnVector> columns = new ArrayList<>();
            for (int i = first; i < table.getNumberOfColumns(); i++) {
                DType type = table.getColumn(i).getType();
                Reducer reducer = i < firstReduced ? null : reducers.get(i - firstReduced);
                if (reducer == Reducer.COUNT) {
                    type = DType.INT64;
                } else if (reducer == Reducer.SUM && type.isDecimalType()) {
                    type = DType.create(DType.DTypeEnum.DECIMAL128, type.getScale());
                }
                columns.add(result.add(table.getColumn(i).castTo(type)));
            }
            return result.handOver(new CudfBatch((int) table.getRowCount(), columns));
        }
    }
}
