package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Turns a footer's flat schema into nodes, following the format's rules for old list and map layouts. */
final class SchemaReader {
    /** A list or a map takes two levels in a file. */
    private static final int MAX_GROUP_DEPTH = 2 * Types.MAX_DEPTH + 1;

    private final Iterator<SchemaElement> elements;
    private final SparkTimes spark;
    private int leaves;

    private record Tree(SchemaElement element, List<Tree> children, int leafIndex) {
        boolean is(FieldRepetitionType repetition) {
            return element.repetition_type == repetition;
        }
    }

    private SchemaReader(FileMetaData metadata) {
        elements = metadata.schema.iterator();
        spark = new SparkTimes(metadata);
    }

    static List<ParquetField> read(FileMetaData metadata) {
        SchemaReader reader = new SchemaReader(metadata);
        Tree root = reader.tree(0, "");
        Malformed.unless(!reader.elements.hasNext(), "its schema has columns outside the root");
        // Only such columns take a type from the hints.
        List<Field> hints = metadata.schema.stream().anyMatch(element -> element.type == Type.INT64)
                ? ArrowHints.read(metadata)
                : List.of();
        List<ParquetField> columns = reader.children(root, 0, 0, hints);
        Types.normalize(new Schema(ParquetField.fields(columns)));
        return columns;
    }

    static boolean isLeaf(SchemaElement element) {
        return element.num_children == 0 && element.isSetType();
    }

    private Tree tree(int depth, String column) {
        Malformed.unless(elements.hasNext(), "its schema ends too early");
        SchemaElement element = elements.next();
        if (depth > MAX_GROUP_DEPTH) {
            throw new GpuException(
                    "Column \"" + column + "\" is nested more than " + Types.MAX_DEPTH + " levels deep.");
        } else if (depth > 0 && isLeaf(element)) {
            return new Tree(element, List.of(), leaves++);
        }
        List<Tree> children = new ArrayList<>();
        for (int i = 0; i < element.num_children; i++) {
            children.add(tree(depth + 1, depth == 1 ? element.name : column));
        }
        return new Tree(element, children, -1);
    }

    private List<ParquetField> children(Tree group, int definition, int repetition, List<Field> hints) {
        Map<String, Field> hintsByName = new HashMap<>();
        hints.forEach(hint -> hintsByName.put(hint.getName(), hint));
        return group.children().stream()
                .map(child -> node(
                        child, child.element().name, definition, repetition, hintsByName.get(child.element().name)))
                .toList();
    }

    /** Reads a field whose parent is present from level {@code definition} on. */
    private ParquetField node(Tree tree, String name, int definition, int repetition, @Nullable Field hint) {
        if (tree.is(FieldRepetitionType.REPEATED)) {
            ParquetField element = value(tree, "element", false, definition + 1, repetition + 1, inner(hint, 0));
            return withId(tree, list(name, false, definition, repetition, element));
        }
        boolean nullable = tree.is(FieldRepetitionType.OPTIONAL);
        return withId(tree, value(tree, name, nullable, definition + (nullable ? 1 : 0), repetition, hint));
    }

    private static ParquetField withId(Tree tree, ParquetField node) {
        return node.withField(FieldIds.read(tree.element(), node.field()));
    }

    /** Reads a field whose own repetition is already counted in the levels. */
    private ParquetField value(
            Tree tree, String name, boolean nullable, int definition, int repetition, @Nullable Field hint) {
        SchemaElement element = tree.element();
        if (tree.leafIndex() >= 0) {
            return LeafTypes.read(element, name, nullable, tree.leafIndex(), definition, repetition, hint, spark);
        }
        LogicalType logical = element.isSetLogicalType() ? element.logicalType : new LogicalType();
        ConvertedType converted = element.converted_type;
        boolean wrapsRepeated =
                tree.children().size() == 1 && tree.children().get(0).is(FieldRepetitionType.REPEATED);
        boolean map = logical.isSetMAP() || converted == ConvertedType.MAP || converted == ConvertedType.MAP_KEY_VALUE;
        if (!wrapsRepeated || !(map || logical.isSetLIST() || converted == ConvertedType.LIST)) {
            List<ParquetField> children =
                    children(tree, definition, repetition, hint == null ? List.of() : hint.getChildren());
            FieldType type = new FieldType(
                    nullable,
                    ArrowType.Struct.INSTANCE,
                    null,
                    NewerLogicalType.isVariant(logical) ? Annotations.keep(logical) : null);
            return new ParquetField(
                    new Field(name, type, ParquetField.fields(children)), definition, repetition, children, null);
        }
        Tree repeated = tree.children().get(0);
        if (map && repeated.children().size() == 2) {
            return map(name, nullable, definition, repetition, repeated, inner(hint, 0));
        }
        ParquetField item = isOwnElement(repeated, element.name)
                ? withId(repeated, value(repeated, "element", false, definition + 1, repetition + 1, inner(hint, 0)))
                : node(repeated.children().get(0), "element", definition + 1, repetition + 1, inner(hint, 0));
        return list(name, nullable, definition, repetition, item);
    }

    /** Whether a list has the old two levels, where the repeated field is the element and not a wrapper around it. */
    private static boolean isOwnElement(Tree repeated, String listName) {
        String name = repeated.element().name;
        return repeated.children().size() != 1
                || repeated.children().get(0).is(FieldRepetitionType.REPEATED)
                || name.equals("array")
                || name.equals(listName + "_tuple");
    }

    private static ParquetField list(
            String name, boolean nullable, int definition, int repetition, ParquetField element) {
        return new ParquetField(
                Types.list(name, nullable, element.field()), definition, repetition, List.of(element), null);
    }

    private ParquetField map(
            String name, boolean nullable, int definition, int repetition, Tree pair, @Nullable Field hint) {
        ParquetField key = node(pair.children().get(0), "key", definition + 1, repetition + 1, inner(hint, 0));
        ParquetField value = node(pair.children().get(1), "value", definition + 1, repetition + 1, inner(hint, 1));
        Field field = Types.map(name, nullable, key.field(), value.field());
        ParquetField entries =
                new ParquetField(field.getChildren().get(0), definition + 1, repetition + 1, List.of(key, value), null);
        return new ParquetField(field, definition, repetition, List.of(entries), null);
    }

    private static @Nullable Field inner(@Nullable Field hint, int index) {
        return hint != null && index < hint.getChildren().size()
                ? hint.getChildren().get(index)
                : null;
    }
}
