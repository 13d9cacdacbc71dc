package dev.reactorgpu.ops.internal.operator;

import java.util.List;

/** Neighbouring rows of a table. */
record TableSlice(PartitionedTable table, int from, int to) {
    int rows() {
        return to - from;
    }

    /** An estimate, which takes all the table's rows to be of one size. */
    long bytes() {
        return table.bytes() * rows() / Math.max(1, table.rows());
    }

    static long bytes(List<TableSlice> slices) {
        return slices.stream().mapToLong(TableSlice::bytes).sum();
    }

    static List<PartitionedTable> tables(List<TableSlice> slices) {
        return slices.stream().map(TableSlice::table).toList();
    }

    /** The table must be among the step's inputs. */
    Columns open(KernelContext step) {
        return step.open(table).slice(from, to);
    }
}
