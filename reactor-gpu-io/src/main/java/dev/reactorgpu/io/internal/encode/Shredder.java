package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** Flattens rows into one leaf's levels and runs of values, for the page that is being filled. */
final class Shredder {
    private final SchemaWriter.LeafPath leaf;
    private final RunWriter repetitions;
    private final RunWriter definitions;
    private List<ValueRun> runs = new ArrayList<>();
    private int rows;
    private long entries;
    private long values;
    private long valueBytes;

    /** A page's content. {@code levels} is as a version 1 page begins. */
    record ShreddedPage(Bytes levels, int rows, int entries, int nulls, List<ValueRun> runs) {}

    Shredder(SchemaWriter.LeafPath leaf) {
        this.leaf = leaf;
        repetitions = new RunWriter(leaf.maxRepetition());
        definitions = new RunWriter(leaf.maxDefinition());
    }

    /** About how large the page would be now. */
    long bytes() {
        return valueBytes + entries - values;
    }

    int rows() {
        return rows;
    }

    /** Takes the table's column that the leaf is in. */
    void add(HostColumn column, int from, int to) {
        add(0, column, from, to, 0, 0, 0);
        rows += to - from;
    }

    /**
     * @param first the repetition level of the first row
     * @param rest the repetition level of the other rows
     * @param absent the definition level of a null
     */
    private void add(int depth, HostColumn column, int from, int to, int first, int rest, int absent) {
        Field field = leaf.fields().get(depth);
        int present = absent + (field.isNullable() ? 1 : 0);
        for (int row = from, end; row < to; row = end) {
            int repetition = row == from ? first : rest;
            boolean isNull = column.isNull(row);
            boolean list = !isNull && column.layout().kind() == Layout.Kind.LIST;
            if (list && depth == 0 && isDense(column)) {
                addDense(column, row, to, present);
                return;
            }
            end = list ? row + 1 : endOfRun(column, row, to);
            if (isNull) {
                ChunkEncoder.requireNullable(field, true, leaf.fields().get(0));
                levels(repetition, rest, absent, end - row);
            } else if (list && column.offset(row) == column.offset(end)) {
                levels(repetition, rest, present, 1);
            } else if (list) {
                add(
                        depth + 1,
                        column.child(0),
                        column.offset(row),
                        column.offset(end),
                        repetition,
                        rest + 1,
                        present + 1);
            } else if (depth + 1 < leaf.fields().size()) {
                add(depth + 1, column.child(leaf.steps().get(depth + 1)), row, end, repetition, rest, present);
            } else {
                levels(repetition, rest, present, end - row);
                addValues(column, row, end);
            }
        }
    }

    /** A list of values without any null, as vectors usually are. */
    private boolean isDense(HostColumn lists) {
        return leaf.fields().size() == 2
                && lists.nullCount() == 0
                && lists.child(0).nullCount() == 0;
    }

    /** The same as the general case, with one run of values for all rows. */
    private void addDense(HostColumn lists, int from, int to, int empty) {
        int present = empty + (leaf.field().isNullable() ? 2 : 1);
        int start = lists.offset(from);
        for (int row = from, count; row < to; row += count) {
            int length = lists.offset(row + 1) - start;
            for (count = 0; row + count < to && lists.offset(row + count + 1) - start == length; count++) {
                start += length;
            }
            int listEntries = Math.max(1, length);
            repetitions.addLists(listEntries, count);
            definitions.add(length == 0 ? empty : present, listEntries * count);
            entries += (long) listEntries * count;
        }
        if (start > lists.offset(from)) {
            addValues(lists.child(0), lists.offset(from), start);
        }
    }

    private static int endOfRun(HostColumn column, int row, int to) {
        int end = column.nullCount() == 0 ? to : row + 1;
        while (end < to && column.isNull(end) == column.isNull(row)) {
            end++;
        }
        return end;
    }

    private void levels(int first, int rest, int definition, int count) {
        if (repetitions.width() > 0) {
            repetitions.add(first, 1);
            repetitions.add(rest, count - 1);
        }
        if (definitions.width() > 0) {
            definitions.add(definition, count);
        }
        entries += count;
    }

    @SuppressWarnings("ReferenceEquality") // Runs join only within the very same column.
    private void addValues(HostColumn column, int from, int to) {
        values += to - from;
        valueBytes += column.bytes(from, to);
        ValueRun last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
        if (last != null && last.column() == column && last.to() == from) {
            runs.set(runs.size() - 1, new ValueRun(column, last.from(), to));
        } else {
            runs.add(new ValueRun(column, from, to));
        }
    }

    ShreddedPage takePage() {
        Bytes levels = new Bytes();
        for (RunWriter writer : List.of(repetitions, definitions)) {
            if (writer.width() > 0) {
                writer.drainTo(levels, true);
            }
        }
        ShreddedPage page = new ShreddedPage(levels, rows, Math.toIntExact(entries), (int) (entries - values), runs);
        runs = new ArrayList<>();
        rows = 0;
        entries = 0;
        values = 0;
        valueBytes = 0;
        return page;
    }
}
