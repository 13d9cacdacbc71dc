package dev.reactorgpu.io.internal.schema;

import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.io.internal.format.ParquetField;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Says that a dataset's columns are found in its files by their field ids.
 *
 * @param names by id, the names that a field may have in a file without ids
 * @param defaults by id, the value of a struct's field in files that lack it, as it lies in memory
 * @param positionColumn an int64 column that no file stores, and that gives each row's position in its file
 */
public record FieldIdMapping(
        Map<Integer, Set<String>> names,
        Map<Integer, byte[]> defaults,
        @Nullable String positionColumn) {
    /** The node that holds a field, if there is one. */
    @Nullable
    ParquetField find(Field wanted, List<ParquetField> nodes) {
        Integer id = FieldIds.of(wanted);
        if (id == null) {
            return null;
        }
        Set<String> known = names.getOrDefault(id, Set.of());
        return nodes.stream()
                .filter(node -> FieldIds.of(node.field()) == null
                        ? known.contains(node.field().getName())
                        : id.equals(FieldIds.of(node.field())))
                .findFirst()
                .orElse(null);
    }

    byte @Nullable [] defaultOf(Field field) {
        Integer id = FieldIds.of(field);
        return id == null ? null : defaults.get(id);
    }
}
