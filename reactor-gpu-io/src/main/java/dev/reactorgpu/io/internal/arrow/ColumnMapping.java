package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Where one file has the wanted columns, and how they get their types. Thread-safe. */
final class ColumnMapping {
    /** The positions of the file's columns that are read, in order. */
    final List<Integer> read;

    /** Those columns. */
    final List<Field> stored;

    private final List<Field> logical;
    private final List<Field> wanted;

    /** For each wanted column, its place among those that are read, or -1 for a gap. */
    private final int[] sources;

    /** @param dataset the columns that the wanted ones are some of */
    ColumnMapping(List<Field> inFile, List<Field> dataset, List<Field> wanted) {
        this.wanted = wanted;
        List<Integer> positions = wanted.stream()
                .map(field -> Conversions.find(inFile, dataset, field.getName()))
                .toList();
        read = positions.stream().filter(index -> index >= 0).sorted().toList();
        stored = read.stream().map(inFile::get).toList();
        logical = StoredFields.logical(stored);
        sources = positions.stream().mapToInt(read::indexOf).toArray();
        for (int i = 0; i < sources.length; i++) {
            if (sources[i] >= 0 && !Conversions.canWiden(logical.get(sources[i]), wanted.get(i))) {
                throw new GpuException("Column \"" + wanted.get(i).getName() + "\" is "
                        + Types.describe(logical.get(sources[i])) + ", which cannot be widened to "
                        + Types.describe(wanted.get(i)) + ".");
            }
        }
    }

    boolean isGap(int column) {
        return sources[column] < 0;
    }

    /** At least a byte, and about what the gaps add to a row. */
    long gapBytes() {
        return 1 + 2L * Long.BYTES * (wanted.size() - read.size());
    }

    /** Copies some rows of a batch that has the columns {@link #read}. */
    HostTable copy(StoredBatch batch, int from, int to, Dictionaries dictionaries, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            List<HostColumn> columns = new ArrayList<>();
            for (int i = 0; i < sources.length; i++) {
                int source = sources[i];
                Field field = wanted.get(i);
                if (source < 0) {
                    columns.add(owned.add(Conversions.nulls(field, to - from, allocator)));
                } else {
                    try (HostColumn encoded = batch.copy(source, from, to, allocator);
                            HostColumn decoded =
                                    dictionaries.decode(encoded, stored.get(source), batch.growth, allocator)) {
                        columns.add(owned.add(Conversions.widen(decoded, logical.get(source), field, allocator)));
                    }
                }
                requireNoStrayNulls(field.getName(), field, columns.get(i), 0);
            }
            return owned.handOver(new HostTable(to - from, columns));
        }
    }

    /** @param inherited the nulls that a struct's field has because its struct is null */
    private static void requireNoStrayNulls(String path, Field field, HostColumn column, int inherited) {
        if (!field.isNullable() && column.nullCount() > inherited) {
            throw new GpuException("Column \"" + path + "\" holds a null, but does not allow one.");
        }
        for (int i = 0; i < field.getChildren().size(); i++) {
            Field child = field.getChildren().get(i);
            requireNoStrayNulls(
                    path + "." + child.getName(),
                    child,
                    column.child(i),
                    column.layout().hasOffsets() ? 0 : column.nullCount());
        }
    }
}
