package dev.reactorgpu.io.internal.cudf;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.value.Malformed;

/** The head of a {@link PageTable} as the measuring kernels left it. It takes the addresses for the writing kernels. */
final class MeasuredColumns {
    // Words of a leaf.
    private static final int DATA = 0;
    private static final int LEVEL_SCRATCH = 1;
    private static final int TEXT_BYTES = 2;

    // Words of a node.
    private static final int VALIDITY = 0;
    private static final int OFFSETS = 1;
    private static final int SLOTS = 2;
    private static final int NULLS = 3;

    private final PageTable table;
    private final long[] head;

    /** @throws Malformed unless the pages make columns of this many rows */
    MeasuredColumns(PageTable table, long[] head, int rows) {
        this.table = table;
        this.head = head;
        requireNoFaults(head[0]);
        for (PageTable.Column column : table.columns()) {
            Malformed.unless(slots(column) == rows, "a chunk does not have the rows of its row group");
            check(column, 0);
        }
    }

    static void requireNoFaults(long faults) {
        Malformed.unless(faults == 0, "a page cannot be decoded");
    }

    /** A field of a null struct is null too, whatever its schema says. */
    private void check(PageTable.Column column, long inheritedNulls) {
        for (PageTable.Leaf leaf : column.leaves()) {
            int node = node(column, leaf);
            Malformed.unless(
                    head[node + SLOTS] == slots(column) && head[node + NULLS] == nulls(column),
                    "the fields of a struct disagree");
        }
        Malformed.unless(
                nulls(column) <= (column.binding().target().isNullable() ? slots(column) : inheritedNulls),
                "a column has too many nulls");
        Malformed.unless(!isText(column) || dataBytes(column) < Integer.MAX_VALUE, "a column has too much text");
        boolean isStruct = layout(column).kind() == Layout.Kind.STRUCT;
        for (PageTable.Column child : column.children()) {
            Malformed.unless(!isStruct || slots(child) == slots(column), "the fields of a struct disagree");
            check(child, isStruct ? nulls(column) : 0);
        }
    }

    static Layout layout(PageTable.Column column) {
        return Layout.of(column.binding().target());
    }

    private static boolean isText(PageTable.Column column) {
        return layout(column).kind() == Layout.Kind.BYTES;
    }

    private int node(PageTable.Column column, PageTable.Leaf leaf) {
        return table.firstNodeWord() + PageTable.NODE_WORDS * (leaf.firstNode() + column.depth());
    }

    private int node(PageTable.Column column) {
        return node(column, column.leaves().get(0));
    }

    private static int leaf(PageTable.Column column) {
        return 1 + PageTable.LEAF_WORDS * column.leaves().get(0).index();
    }

    long slots(PageTable.Column column) {
        return head[node(column) + SLOTS];
    }

    long nulls(PageTable.Column column) {
        return head[node(column) + NULLS];
    }

    long dataBytes(PageTable.Column column) {
        return isText(column)
                ? head[leaf(column) + TEXT_BYTES]
                : slots(column) * layout(column).width();
    }

    /** Only a leaf with nulls, empty lists or lists in lists has its levels expanded. */
    long levelScratchBytes(PageTable.Column column) {
        ParquetField field = column.binding().node();
        long entries = column.leaves().get(0).entries();
        if (!field.isLeaf() || (slots(column) - nulls(column) == entries && field.repetition() <= 1)) {
            return 0;
        }
        return Arena.SPARE_BYTES + entries * PageTable.levelScratchBytes(column.binding());
    }

    /** An address is 0 where its size is. */
    void setAddresses(PageTable.Column column, long validity, long offsets, long data, long levelScratch) {
        head[node(column) + VALIDITY] = validity;
        head[node(column) + OFFSETS] = offsets;
        if (column.children().isEmpty()) {
            head[leaf(column) + DATA] = data;
            head[leaf(column) + LEVEL_SCRATCH] = levelScratch;
        }
    }

    long[] head() {
        return head;
    }
}
