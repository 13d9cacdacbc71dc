package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.Types;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The two meanings of a field in a file: the values that it stands for, and the buffers that hold them. */
final class StoredFields {
    private StoredFields() {}

    /** As tables have them. Only a look into every file could tell that a column has no nulls, so all allow them. */
    static List<Field> logical(List<Field> stored) {
        return Types.normalize(
                        new Schema(stored.stream().map(StoredFields::decoded).toList()))
                .getFields();
    }

    private static Field decoded(Field field) {
        return new Field(
                field.getName(),
                FieldType.nullable(storageType(field)),
                field.getChildren().stream().map(StoredFields::decoded).toList());
    }

    /** As the tables of one body have them. It has one schema, so its word on nulls and its metadata hold. */
    static Schema asSent(List<Field> stored) {
        return Types.normalize(new Schema(
                stored.stream().map(StoredFields::withoutDictionaries).toList()));
    }

    /** Polars describes a dictionary in the metadata, which would be wrong for the plain values. */
    private static Field withoutDictionaries(Field field) {
        return new Field(
                field.getName(),
                field.getDictionary() == null
                        ? field.getFieldType()
                        : new FieldType(field.isNullable(), field.getType(), null),
                field.getChildren().stream()
                        .map(StoredFields::withoutDictionaries)
                        .toList());
    }

    /** With indices in place of a dictionary's values. */
    static Field physical(Field field) {
        if (field.getDictionary() != null) {
            return new Field(
                    field.getName(),
                    new FieldType(field.isNullable(), field.getDictionary().getIndexType(), null),
                    List.of());
        }
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), storageType(field), null),
                field.getChildren().stream().map(StoredFields::physical).toList());
    }

    /** The one column of the dictionary of an encoded field. */
    static Field values(Field encoded) {
        return new Field(encoded.getName(), FieldType.nullable(storageType(encoded)), encoded.getChildren());
    }

    /** The field and all below it, in the order of a batch's nodes. */
    static Stream<Field> flatten(Field field) {
        return Stream.concat(Stream.of(field), field.getChildren().stream().flatMap(StoredFields::flatten));
    }

    private static ArrowType storageType(Field field) {
        return field.getType() instanceof ArrowType.ExtensionType extension ? extension.storageType() : field.getType();
    }

    static boolean hasViews(Field field) {
        return field.getType() instanceof ArrowType.Utf8View || field.getType() instanceof ArrowType.BinaryView;
    }
}
