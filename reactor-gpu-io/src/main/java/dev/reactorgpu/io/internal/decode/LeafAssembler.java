package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.List;

/**
 * Rebuilds rows from one leaf's levels and values.
 *
 * <p>All leaves below a list or a struct repeat its shape, so only the first of them builds it.
 */
final class LeafAssembler {
    private final Binding leaf;
    private final List<Level> levels;
    private final ChunkReader chunk;
    private final long mostBytes;
    private final boolean bulkLevels;
    private long unchecked;

    /** A column that this leaf builds. An entry adds a row to it if it starts one and is inside its nearest list. */
    static final class Level {
        final Binding binding;
        final ColumnBuilder column;
        final int repetition;
        final int definition;
        final int insideFrom;
        final boolean list;
        boolean open;

        Level(Binding binding, ColumnBuilder column, int insideFrom) {
            this.binding = binding;
            this.column = column;
            this.repetition = binding.node().repetition();
            this.definition = binding.node().definition();
            this.insideFrom = insideFrom;
            this.list = !binding.node().isLeaf() && column.layout().kind() == Layout.Kind.LIST;
        }
    }

    /** The levels go from the outermost that this leaf builds down to the leaf itself. */
    LeafAssembler(List<Level> levels, ChunkReader chunk, long mostBytes) {
        this.leaf = levels.get(levels.size() - 1).binding;
        this.levels = levels;
        this.chunk = chunk;
        this.mostBytes = mostBytes;
        bulkLevels = levels.stream().noneMatch(level -> level.list);
    }

    Binding leaf() {
        return leaf;
    }

    void skipTo(long row) {
        chunk.skipTo(row);
    }

    /** With {@code last}, the chunk must end after these rows. */
    void read(int rows, boolean last) {
        int left = rows;
        // Looking at the next entry may open a page that nobody wants.
        while (left > 0 || last || !chunk.isKnownToBeBetweenRows()) {
            int count = chunk.run(ValueReaders.STEP);
            if (count == 0) {
                break;
            }
            int repetition = chunk.repetition();
            if (repetition == 0 && left == 0) {
                Malformed.unless(!last, "a chunk has more rows than its row group");
                break;
            }
            Malformed.unless(repetition == 0 || left < rows, "a row begins in the middle of a list");
            if (!bulkLevels && repetition < leaf.node().repetition()) {
                count = 1;
            }
            if (repetition == 0) {
                count = Math.min(count, left);
                left -= count;
            }
            add(repetition, chunk.definition(), count);
            unchecked += count;
            if (unchecked >= ValueReaders.STEP) {
                unchecked = 0;
                checkSize();
            }
        }
        Malformed.unless(left == 0, "a chunk has fewer rows than its row group");
        closeLists(0);
    }

    private void add(int repetition, int definition, int count) {
        closeLists(repetition);
        for (int i = 0; i < levels.size(); i++) {
            Level level = levels.get(i);
            if (repetition > level.repetition) {
                Malformed.unless(!level.list || (level.open && definition > level.definition), "a list is broken");
            } else if (definition >= level.insideFrom && !level.binding.standIn()) {
                addRows(level, definition, count);
            }
        }
        chunk.consume(count);
    }

    private void addRows(Level level, int definition, int count) {
        if (definition < level.definition) {
            boolean ownNull = level.binding.node().field().isNullable() && definition == level.definition - 1;
            if (ownNull && !level.binding.target().isNullable()) {
                throw new GpuException("it has a null, but is not nullable in the schema. Use unionSchemas().");
            }
            for (int i = 0; i < count; i++) {
                if (level.binding.node().isLeaf()) {
                    level.column.appendNull();
                } else {
                    level.column.endNullRow();
                }
            }
        } else if (level.list) {
            level.open = true;
        } else if (!level.binding.node().isLeaf()) {
            level.column.endRows(count);
        }
    }

    /** Ends the lists in which an entry with this repetition starts a new row, the innermost first. */
    private void closeLists(int repetition) {
        for (int i = levels.size() - 1; i >= 0 && levels.get(i).repetition >= repetition; i--) {
            Level level = levels.get(i);
            if (level.open) {
                level.open = false;
                level.column.endRow();
            }
        }
    }

    private void checkSize() {
        if (levels.get(0).column.bytes() > mostBytes) {
            throw new GpuException(
                    "a few of its rows take more than " + Sizes.format(mostBytes) + ". Raise deviceMemory.");
        }
    }
}
