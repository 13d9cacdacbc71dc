package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.internal.host.Types;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Carries Parquet's field ids in the fields' metadata, under the key that Arrow's own readers use. */
public final class FieldIds {
    private static final String KEY = "PARQUET:field_id";
    private static final Pattern ID = Pattern.compile("[0-9]{1,10}");

    private FieldIds() {}

    /** Some writers give -1 for none. */
    static Field read(SchemaElement element, Field field) {
        return element.isSetField_id() && element.field_id >= 0 ? with(field, element.field_id) : field;
    }

    static void write(Field field, SchemaElement element) {
        Integer id = of(field);
        if (id != null) {
            element.setField_id(id);
        }
    }

    public static @Nullable Integer of(Field field) {
        String id = field.getMetadata().get(KEY);
        return id != null && ID.matcher(id).matches() && Long.parseLong(id) <= Integer.MAX_VALUE
                ? Integer.valueOf(id)
                : null;
    }

    public static Field with(Field field, int id) {
        return Types.withEntry(field, KEY, Integer.toString(id));
    }

    /** Gives a field the other's id, or none if that has none. */
    public static Field copy(Field from, Field to) {
        return Types.withEntry(to, KEY, from.getMetadata().get(KEY));
    }

    /** An id that several columns have, as after a join, identifies none of them. */
    static void dropRepeated(List<SchemaElement> elements) {
        elements.stream()
                .filter(SchemaElement::isSetField_id)
                .collect(Collectors.groupingBy(SchemaElement::getField_id))
                .values()
                .stream()
                .filter(alike -> alike.size() > 1)
                .forEach(alike -> alike.forEach(SchemaElement::unsetField_id));
    }
}
