package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.schema.Binding;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads some of the columns of a {@link DatasetFooters}, whose row groups describe them all. Thread-safe. */
final class ProjectedScan {
    private final DatasetFooters footers;
    private final ParquetScan scan;
    private final IdentityHashMap<FileLayout, FileLayout> layouts = new IdentityHashMap<>();

    ProjectedScan(Engine engine, DatasetFooters footers, List<String> columns, boolean withRowIds) {
        this.footers = footers;
        ParquetDataset dataset = footers.dataset();
        scan = new ParquetScan(
                engine,
                dataset,
                dataset.choose(columns.stream()),
                dataset.choose(
                        Stream.concat(columns.stream(), dataset.spec().filter().columns())
                                .distinct()),
                withRowIds ? footers.rowIds() : null);
    }

    DatasetFooters footers() {
        return footers;
    }

    ParquetScan scan() {
        return scan;
    }

    Engine engine() {
        return scan.engine();
    }

    /** The same rows, with this scan's columns. They must be among the row group's. */
    RowGroupRead project(RowGroupRead rowGroup) {
        RowGroupRead whole =
                RowGroupRead.of(rowGroup.file(), rowGroup.footer(), narrowed(rowGroup.layout()), rowGroup.metadata());
        RowRanges selection = rowGroup.selection();
        return selection == null ? whole : whole.withRows(selection);
    }

    List<RowGroupRead> project(List<RowGroupRead> rowGroups) {
        return rowGroups.stream().map(this::project).toList();
    }

    /** A task for each batch. */
    List<Task<TableHandle>> read(List<RowGroupRead> rowGroups) {
        return read(rowGroups, batchBytes(decodedBytes(rowGroups)));
    }

    List<Task<TableHandle>> read(List<RowGroupRead> rowGroups, long batchBytes) {
        return scan.batches(rowGroups, batchBytes).stream().map(scan::read).toList();
    }

    static long decodedBytes(List<RowGroupRead> rowGroups) {
        return rowGroups.stream().mapToLong(RowGroupRead::decodedBytes).sum();
    }

    long batchBytes(long scanBytes) {
        return FooterScan.batchBytes(scanBytes, engine().streams(), engine().batchBytes());
    }

    private synchronized FileLayout narrowed(FileLayout layout) {
        return layouts.computeIfAbsent(layout, unused -> narrowed(layout, scan.readSchema()));
    }

    private static FileLayout narrowed(FileLayout layout, Schema read) {
        List<String> names = read.getFields().stream().map(Field::getName).toList();
        List<Binding> stored = layout.stored().stream()
                .filter(column -> names.contains(column.target().getName()))
                .toList();
        List<Field> constants = layout.constants().stream()
                .filter(field -> names.contains(field.getName()))
                .toList();
        List<Field> found = Stream.concat(stored.stream().map(Binding::target), constants.stream())
                .toList();
        return new FileLayout(
                stored,
                constants,
                names.stream().mapToInt(name -> Types.find(found, name)).toArray());
    }
}
