package dev.reactorgpu.io.internal.arrow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;

/** The dictionaries of some columns, at one place in a file. Only {@link #decode} is thread-safe. */
final class Dictionaries implements Resource {
    private final Map<Long, Field> fields;

    /** Each begins with a null, for the rows that have no index. */
    private final Map<Long, HostColumn> values = new HashMap<>();

    private Dictionaries(Map<Long, Field> fields) {
        this.fields = fields;
    }

    static Dictionaries empty(List<Field> columns, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            Dictionaries empty = owned.add(new Dictionaries(new HashMap<>()));
            columns.stream()
                    .flatMap(StoredFields::flatten)
                    .filter(field -> field.getDictionary() != null)
                    .forEach(field -> empty.fields.put(field.getDictionary().getId(), field));
            empty.fields.forEach((id, field) -> empty.values.put(
                    id, Conversions.nulls(StoredFields.logical(List.of(field)).get(0), 1, allocator)));
            return owned.handOver(empty);
        }
    }

    /** A copy that later changes do not reach. */
    Dictionaries snapshot() {
        Dictionaries copy = new Dictionaries(fields);
        values.forEach((id, column) -> copy.values.put(id, column.retain()));
        return copy;
    }

    /** Replaces or extends a dictionary, if a column needs it. It borrows the body. */
    void update(String path, DictionaryBatch change, ArrowBuf body, BufferAllocator allocator) {
        Field encoded = fields.get(change.id());
        if (encoded == null) {
            return;
        }
        Field field = StoredFields.values(encoded);
        try (StoredBatch batch =
                        new StoredBatch(path, change.data(), body, List.of(StoredFields.physical(field)), List.of(0));
                HostColumn stored = batch.copy(0, 0, batch.rows(), allocator);
                HostColumn added = decode(stored, field, allocator)) {
            HostColumn old = requireNonNull(values.get(change.id()));
            values.put(
                    change.id(),
                    RowCopier.copy(
                            List.of(
                                    new RowCopier.Rows(old, RowRanges.of(0, change.isDelta() ? old.length() : 1)),
                                    new RowCopier.Rows(added, RowRanges.of(0, added.length()))),
                            allocator));
            old.close();
        }
    }

    /** What decoding adds to a row, if it has an average entry of each dictionary. */
    long bytesPerRow() {
        return values.values().stream()
                .mapToLong(column -> column.bytes() / Math.max(1, column.length() - 1))
                .sum();
    }

    /** Puts the values in the place of their indices, at any depth. It borrows the column. */
    HostColumn decode(HostColumn column, Field stored, BufferAllocator allocator) {
        DictionaryEncoding encoding = stored.getDictionary();
        if (encoding == null) {
            List<Field> children = stored.getChildren();
            return children.isEmpty()
                    ? column.retain()
                    : Conversions.withChildren(
                            column, children.size(), i -> decode(column.child(i), children.get(i), allocator));
        }
        HostColumn dictionary = requireNonNull(values.get(encoding.getId()));
        RowRanges entries = new RowRanges();
        for (int row = 0; row < column.length(); row++) {
            int entry = 0;
            if (!column.isNull(row)) {
                long index = Conversions.integer(column, encoding.getIndexType(), row);
                Malformed.unless(
                        index >= 0 && index < dictionary.length() - 1, "an index is outside of its dictionary");
                entry = (int) index + 1;
            }
            entries.add(entry, entry + 1);
        }
        return RowCopier.copy(List.of(new RowCopier.Rows(dictionary, entries)), allocator);
    }

    @Override
    public void close() {
        Owned.closeAll(values.values());
        values.clear();
    }
}
