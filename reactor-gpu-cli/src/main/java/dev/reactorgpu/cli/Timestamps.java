package dev.reactorgpu.cli;

import dev.reactorgpu.io.FileSource;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Makes a source give its timestamps, nested ones too, in another unit or zone. */
final class Timestamps {
    private Timestamps() {}

    /** @param fields the source's own */
    static FileSource retyped(FileSource source, List<Field> fields, UnaryOperator<ArrowType.Timestamp> change) {
        List<Field> changed = retyped(fields, change);
        return changed.equals(fields) ? source : source.schema(new Schema(changed));
    }

    private static List<Field> retyped(List<Field> fields, UnaryOperator<ArrowType.Timestamp> change) {
        return fields.stream()
                .map(field -> {
                    ArrowType type =
                            field.getType() instanceof ArrowType.Timestamp time ? change.apply(time) : field.getType();
                    return new Field(
                            field.getName(),
                            new FieldType(field.isNullable(), type, null, field.getMetadata()),
                            retyped(field.getChildren(), change));
                })
                .toList();
    }
}
