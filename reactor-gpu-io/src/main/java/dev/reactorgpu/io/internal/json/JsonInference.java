package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.cell.CellInference;
import dev.reactorgpu.io.internal.cell.JsonColumn.Sort;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** What has been seen at one place of the lines' objects, and the type that holds all of it. */
@SuppressWarnings("ByteBufferBackingArray") // A line's values lie in an array of its own, from its start.
final class JsonInference {
    private static final int MOST_STRUCT_FIELDS = 200;
    private static final int MOST_COLUMNS = 10_000;

    private final boolean isRow;
    private final CellInference scalars = new CellInference();
    private final Map<String, JsonInference> members = new LinkedHashMap<>();
    /** Replaces the members once they are so many that their keys must be data. */
    private @Nullable JsonInference mapValues;

    private @Nullable JsonInference elements;
    private boolean hasObjects;

    private JsonInference(boolean isRow) {
        this.isRow = isRow;
    }

    static JsonInference ofRows() {
        return new JsonInference(true);
    }

    /** Takes the line's current value. */
    void add(JsonLine line) throws IOException {
        Sort sort = line.sort();
        if (sort == Sort.OBJECT) {
            hasObjects = true;
            for (String key = line.nextKey(); key != null; key = line.nextKey()) {
                if (!members.containsKey(key)) {
                    line.encode(CharBuffer.wrap(key));
                }
                member(key).add(line);
            }
        } else if (sort == Sort.ARRAY) {
            JsonInference element = elements();
            while (line.nextElement()) {
                element.add(line);
            }
        } else if (sort != null && !scalars.isText()) {
            ByteBuffer text = line.value();
            if (sort == Sort.STRING) {
                scalars.addQuoted(text.array(), 0, text.limit());
            } else {
                scalars.add(text.array(), 0, text.limit());
            }
        }
    }

    void merge(JsonInference other) {
        scalars.merge(other.scalars);
        hasObjects |= other.hasObjects;
        other.members.forEach((key, member) -> member(key).merge(member));
        if (other.mapValues != null) {
            mapValues().merge(other.mapValues);
        }
        if (other.elements != null) {
            elements().merge(other.elements);
        }
    }

    private JsonInference elements() {
        if (elements == null) {
            elements = new JsonInference(false);
        }
        return elements;
    }

    private JsonInference member(String key) {
        JsonInference known = mapValues != null ? mapValues : members.get(key);
        if (known != null) {
            return known;
        } else if (!isRow && members.size() == MOST_STRUCT_FIELDS) {
            return mapValues();
        }
        requireFewColumns(members.size() + 1);
        return members.computeIfAbsent(key, unused -> new JsonInference(false));
    }

    private JsonInference mapValues() {
        if (mapValues == null) {
            mapValues = new JsonInference(false);
            members.values().forEach(mapValues::merge);
            members.clear();
        }
        return mapValues;
    }

    /** The columns of the rows, in the order of their first appearance. */
    List<Field> columns() {
        List<Field> columns = fields();
        requireFewColumns(count(columns));
        return columns;
    }

    private List<Field> fields() {
        return members.entrySet().stream()
                .map(member -> member.getValue().field(member.getKey()))
                .toList();
    }

    /** Values of different sorts stay text, and so do objects that never have a key. */
    private Field field(String name) {
        if (!hasObjects && elements == null) {
            return Field.nullable(name, scalars.type());
        } else if (scalars.isEmpty() && elements != null && !hasObjects) {
            return Types.list(name, true, elements.field(name));
        } else if (scalars.isEmpty() && elements == null && mapValues != null) {
            return Types.map(name, true, Field.notNullable(name, ArrowType.Utf8.INSTANCE), mapValues.field(name));
        } else if (scalars.isEmpty() && elements == null && !members.isEmpty()) {
            return Types.struct(name, true, fields());
        }
        return Field.nullable(name, ArrowType.Utf8.INSTANCE);
    }

    private static int count(List<Field> fields) {
        return fields.stream()
                .mapToInt(field -> Math.max(1, count(field.getChildren())))
                .sum();
    }

    private static void requireFewColumns(int count) {
        if (count > MOST_COLUMNS) {
            throw new DatasetException("The JSON lines have more different keys than the limit of " + MOST_COLUMNS
                    + ". Declare the columns that you need with schema().");
        }
    }
}
