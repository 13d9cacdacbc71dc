package dev.reactorgpu.io.internal.arrow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;

/** The dictionaries of some columns, at one place in a file or a body. Only {@link #decode} is thread-safe. */
final class Dictionaries implements Resource {
    private final Map<Long, Field> fields;

    private final Map<Long, Dictionary> values = new HashMap<>();
    private long bytes;

    private Dictionaries(Map<Long, Field> fields) {
        this.fields = fields;
    }

    static Dictionaries empty(List<Field> columns, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            Dictionaries empty = owned.add(new Dictionaries(new HashMap<>()));
            columns.stream()
                    .flatMap(StoredFields::flatten)
                    .filter(field -> field.getDictionary() != null)
                    .forEach(field -> empty.declare(field, allocator));
            return owned.handOver(empty);
        }
    }

    /** Columns may share a dictionary. */
    private void declare(Field field, BufferAllocator allocator) {
        Field first = fields.putIfAbsent(field.getDictionary().getId(), field);
        if (first == null) {
            put(field.getDictionary().getId(), Dictionary.empty(logical(field), allocator));
        } else {
            Malformed.unless(
                    Types.renamed(logical(first), field.getName()).equals(logical(field)),
                    "columns of different types share a dictionary");
        }
    }

    private static Field logical(Field encoded) {
        return StoredFields.logical(List.of(encoded)).get(0);
    }

    private void put(long id, Dictionary dictionary) {
        try (Dictionary old = values.put(id, dictionary)) {
            bytes += dictionary.bytes() - (old == null ? 0 : old.bytes());
        }
    }

    /** A copy that later changes do not reach. */
    Dictionaries snapshot() {
        Dictionaries copy = new Dictionaries(fields);
        values.forEach((id, dictionary) -> copy.put(id, dictionary.share()));
        return copy;
    }

    /** Replaces or extends a dictionary, if a column needs it. It borrows the body. */
    void update(String path, DictionaryBatch change, ArrowBuf body, LongConsumer growth, BufferAllocator allocator) {
        Field encoded = fields.get(change.id());
        if (encoded == null) {
            return;
        }
        Field field = StoredFields.values(encoded);
        try (StoredBatch batch = new StoredBatch(
                        path, change.data(), body, List.of(StoredFields.physical(field)), List.of(0), growth);
                HostColumn stored = batch.copy(0, 0, batch.rows(), allocator);
                HostColumn added = decode(stored, field, growth, allocator)) {
            Dictionary old = requireNonNull(values.get(change.id()));
            if (!change.isDelta()) {
                put(change.id(), old.replacedBy(added, allocator));
            } else if (added.length() > 0) {
                put(change.id(), old.extendedBy(added, allocator));
            }
        }
    }

    long bytes() {
        return bytes;
    }

    /** What decoding adds to a row, if it has an average entry of each dictionary. */
    long bytesPerRow() {
        return values.values().stream().mapToLong(Dictionary::averageEntryBytes).sum();
    }

    /** Puts the values in the place of their indices, at any depth. It borrows the column. */
    HostColumn decode(HostColumn column, Field stored, LongConsumer growth, BufferAllocator allocator) {
        DictionaryEncoding encoding = stored.getDictionary();
        if (encoding == null) {
            List<Field> children = stored.getChildren();
            return children.isEmpty()
                    ? column.retain()
                    : Conversions.withChildren(
                            column, children.size(), i -> decode(column.child(i), children.get(i), growth, allocator));
        }
        return requireNonNull(values.get(encoding.getId())).lookUp(column, encoding.getIndexType(), growth, allocator);
    }

    @Override
    public void close() {
        Owned.closeAll(values.values());
        values.clear();
    }
}
