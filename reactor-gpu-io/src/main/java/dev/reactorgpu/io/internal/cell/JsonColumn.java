package dev.reactorgpu.io.internal.cell;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A column, or the whole row, and the JSON values that it takes. The host's parser and the device's both follow it.
 *
 * @param inferred whether it refuses what it would lose, such as a key that it does not know
 * @param parser null for a struct, a list or a map
 * @param keys of a struct, each with its place among the children or {@link #NOT_READ}
 */
public record JsonColumn(
        Field field,
        boolean inferred,
        @Nullable CellParser parser,
        List<JsonColumn> children,
        Map<String, Integer> keys) {
    public static final int NOT_READ = -1;

    /** Objects and arrays in each other, with the line's own object. */
    public static final int MOST_LEVELS = Types.MAX_DEPTH;

    /** In the order of the bits in {@code json_tokens.cu}. */
    public enum Sort {
        STRING,
        /** A string that spells NaN or an infinity, for which JSON has no number. */
        WORD,
        /** A number or a boolean. */
        BARE,
        OBJECT,
        ARRAY
    }

    /** The object that a line is. {@code isInferred} takes a column's name. */
    public static JsonColumn row(List<Field> all, List<Field> wanted, boolean inferred, Predicate<String> isInferred) {
        Map<String, Integer> keys = new LinkedHashMap<>();
        all.forEach(field -> keys.put(field.getName(), NOT_READ));
        for (int i = 0; i < wanted.size(); i++) {
            keys.put(wanted.get(i).getName(), i);
        }
        List<JsonColumn> children = wanted.stream()
                .map(field -> of(field, isInferred.test(field.getName())))
                .toList();
        return new JsonColumn(Types.struct("", false, wanted), inferred, null, children, keys);
    }

    private static JsonColumn of(Field field, boolean inferred) {
        Layout.Kind kind = Layout.of(field).kind();
        if (kind != Layout.Kind.STRUCT && kind != Layout.Kind.LIST) {
            CellParser parser = inferred ? CellParser.lossless(field) : CellParser.of(field);
            return new JsonColumn(field, inferred, parser, List.of(), Map.of());
        }
        JsonColumn parts = row(field.getChildren(), field.getChildren(), inferred, name -> inferred);
        return new JsonColumn(field, inferred, null, parts.children, parts.keys);
    }

    public boolean isStruct() {
        return field.getType() instanceof ArrowType.Struct;
    }

    public boolean isList() {
        return field.getType() instanceof ArrowType.List;
    }

    public JsonColumn child(int index) {
        return children.get(index);
    }

    /** Text takes any value as it is written. */
    public boolean takes(Sort sort) {
        if (parser == null) {
            return sort == (isList() ? Sort.ARRAY : Sort.OBJECT);
        }
        CellType type = parser.type();
        return switch (sort) {
            case STRING -> !inferred || !type.isNumberOrBoolean();
            case WORD, BARE -> true;
            case OBJECT, ARRAY -> type.kind() == CellType.Kind.TEXT;
        };
    }

    /** This column and all below it. */
    public int size() {
        return 1 + children.stream().mapToInt(JsonColumn::size).sum();
    }
}
