package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.PageLocations;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Decodes the selected rows of one row group's bound columns into a table builder, some rows at a time. */
public final class RowGroupDecoder {
    private static final long WINDOW_BYTES = 32 * Sizes.MIB;

    private final RowGroupInput source;
    private final List<Column> columns = new ArrayList<>();
    private final int windowBytes;
    private long rowsLeft;
    /** The selection's range that comes next, and how many of its rows have been read. */
    private int range;

    private int doneInRange;

    /**
     * Where the row group is.
     *
     * @param selection ascending rows, or null for all
     * @param mostBytes what one column of the builder may grow to
     */
    public record RowGroupInput(
            FileInput file, RowGroup group, @Nullable RowRanges selection, long mostBytes, FetchedChunks fetched) {}

    /** It shares nothing with the others, so each can have a thread. Its leaves are opened by the first read. */
    private record Column(Binding binding, ColumnBuilder builder, List<LeafAssembler> leaves) {}

    /** The builder has a column for each binding, and each binding has a source. It reads nothing yet. */
    public RowGroupDecoder(RowGroupInput source, List<Binding> bindings, TableBuilder table) {
        this.source = source;
        rowsLeft = source.selection() == null
                ? source.group().num_rows
                : source.selection().rows();
        long count = Math.max(1, bindings.stream().flatMap(Binding::leaves).count());
        windowBytes = (int) Sizes.clamp(WINDOW_BYTES / count, 64 * Sizes.KIB, 4 * Sizes.MIB);
        for (int i = 0; i < bindings.size(); i++) {
            columns.add(new Column(bindings.get(i), table.column(i), new ArrayList<>()));
        }
    }

    /** {@code unbuilt} holds the ancestors that no earlier leaf builds. */
    private void addLeaves(
            Binding binding,
            ColumnBuilder column,
            int insideFrom,
            List<LeafAssembler.Level> unbuilt,
            List<LeafAssembler> leaves) {
        ParquetField node = binding.source();
        if (node == null) {
            return;
        }
        unbuilt.add(new LeafAssembler.Level(binding, column, insideFrom));
        if (node.isLeaf()) {
            leaves.add(new LeafAssembler(List.copyOf(unbuilt), open(binding, column), source.mostBytes()));
            unbuilt.clear();
        }
        int childrenInsideFrom = column.layout().kind() == Layout.Kind.LIST ? node.definition() + 1 : insideFrom;
        for (int i = 0; i < binding.children().size(); i++) {
            addLeaves(binding.children().get(i), column.child(i), childrenInsideFrom, unbuilt, leaves);
        }
    }

    private ChunkReader open(Binding leaf, ColumnBuilder column) {
        FileInput file = source.file();
        Footer footer = file.footer();
        ParquetField node = leaf.node();
        ColumnMetaData chunk = footer.chunk(source.group(), node);
        RowRanges selection = source.selection();
        boolean mayLeaveOutPages = selection != null && !footer.faults().chainsPages(chunk, node);
        PageSource pages =
                selection != null && mayLeaveOutPages ? selectedPages(node, chunk, selection) : allPages(chunk);
        return new ChunkReader(pages, footer, chunk, node, new ValueSink(leaf, column), mayLeaveOutPages);
    }

    private PageSource selectedPages(ParquetField leaf, ColumnMetaData chunk, RowRanges selection) {
        FileInput file = source.file();
        PageLocations locations = PageLocations.read(file, source.group(), leaf);
        if (locations != null) {
            return new IndexedPages(file, locations.select(selection), windowBytes);
        }
        return file.isLocal() ? PageStream.hopping(file, chunk) : allPages(chunk);
    }

    private PageSource allPages(ColumnMetaData chunk) {
        return PageStream.readingAhead(
                source.file(), chunk, windowBytes, source.fetched().take(chunk));
    }

    public long rowsLeft() {
        return rowsLeft;
    }

    /** Shares the columns among this many threads. */
    public void read(int rows, int threads) {
        rowsLeft -= rows;
        RowRanges selection = source.selection();
        if (selection == null) {
            Parallel.forEach(columns, threads, column -> read(column, leaf -> leaf.read(rows, rowsLeft == 0)));
            return;
        }
        RowRanges next = take(selection, rows);
        Parallel.forEach(
                columns,
                threads,
                column -> read(column, leaf -> {
                    for (int i = 0; i < next.size(); i++) {
                        leaf.skipTo(next.from(i));
                        leaf.read(next.to(i) - next.from(i), false);
                    }
                }));
    }

    private RowRanges take(RowRanges selection, int rows) {
        RowRanges next = new RowRanges();
        while (next.rows() < rows) {
            int from = selection.from(range) + doneInRange;
            int count = (int) Math.min(selection.to(range) - from, rows - next.rows());
            next.add(from, from + count);
            doneInRange += count;
            if (from + count == selection.to(range)) {
                range++;
                doneInRange = 0;
            }
        }
        return next;
    }

    private void read(Column column, Consumer<LeafAssembler> action) {
        if (column.leaves().isEmpty()) {
            addLeaves(column.binding(), column.builder(), 0, new ArrayList<>(), column.leaves());
        }
        for (LeafAssembler leaf : column.leaves()) {
            try {
                action.accept(leaf);
            } catch (RuntimeException e) {
                throw failure(leaf.leaf(), e);
            }
        }
        completeStructs(column.binding(), column.builder());
    }

    /** Fills the fields that the file lacks, and checks that the others agree on the length. */
    private void completeStructs(Binding binding, ColumnBuilder column) {
        for (int i = 0; i < binding.children().size(); i++) {
            Binding child = binding.children().get(i);
            ColumnBuilder inner = column.child(i);
            while ((child.source() == null || child.standIn()) && inner.length() < column.length()) {
                if (child.defaultValue() == null || column.isNull(inner.length())) {
                    inner.appendNull();
                } else {
                    inner.appendBytes(child.defaultValue(), 0, child.defaultValue().length);
                }
            }
            if (column.layout().kind() == Layout.Kind.STRUCT && inner.length() != column.length()) {
                throw failure(child, new Malformed("the fields of a struct differ in length"));
            }
            completeStructs(child, inner);
        }
    }

    private GpuException failure(Binding column, RuntimeException cause) {
        return Malformed.in(
                "column \"" + column.path() + "\" of "
                        + source.file().footer().file().path(),
                cause);
    }
}
