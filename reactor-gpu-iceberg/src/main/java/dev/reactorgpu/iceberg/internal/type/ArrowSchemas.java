package dev.reactorgpu.iceberg.internal.type;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.records.Uuids;
import dev.reactorgpu.io.internal.format.FieldIds;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampNanoType;
import org.apache.iceberg.types.Types.TimestampType;

/** Iceberg's fields as Arrow's, with their ids. */
public final class ArrowSchemas {
    private ArrowSchemas() {}

    /** Refuses the types that tables cannot carry. */
    public static Field field(NestedField field, String table) {
        return field(field, field.name(), table);
    }

    private static Field field(NestedField field, String path, String table) {
        Type type = field.type();
        List<Field> children = type.isNestedType()
                ? type.asNestedType().fields().stream()
                        .map(child -> field(child, path + "." + child.name(), table))
                        .toList()
                : List.of();
        Field plain = switch (type.typeId()) {
            case STRUCT -> Types.struct(field.name(), field.isOptional(), children);
            case LIST -> Types.list(field.name(), field.isOptional(), children.get(0));
            case MAP -> Types.map(field.name(), field.isOptional(), children.get(0), children.get(1));
            case UUID -> Types.nullable(Uuids.encoder(field.name()).field(), field.isOptional());
            default ->
                new Field(
                        field.name(), new FieldType(field.isOptional(), primitive(type, path, table), null), List.of());
        };
        return FieldIds.with(plain, field.fieldId());
    }

    private static ArrowType primitive(Type type, String path, String table) {
        return switch (type.typeId()) {
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case INTEGER -> new ArrowType.Int(32, true);
            case LONG -> new ArrowType.Int(64, true);
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case DECIMAL -> Types.decimal(((DecimalType) type).precision(), ((DecimalType) type).scale());
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, 64);
            case TIMESTAMP ->
                new ArrowType.Timestamp(
                        TimeUnit.MICROSECOND, ((TimestampType) type).shouldAdjustToUTC() ? "UTC" : null);
            case TIMESTAMP_NANO ->
                new ArrowType.Timestamp(
                        TimeUnit.NANOSECOND, ((TimestampNanoType) type).shouldAdjustToUTC() ? "UTC" : null);
            case STRING -> ArrowType.Utf8.INSTANCE;
            case FIXED -> new ArrowType.FixedSizeBinary(((FixedType) type).length());
            case BINARY, GEOMETRY, GEOGRAPHY -> ArrowType.Binary.INSTANCE;
            case UNKNOWN -> ArrowType.Null.INSTANCE;
            default ->
                throw new DatasetException("Column \"" + path + "\" of " + table + " has the type " + type
                        + ", which is not supported. Select the other columns.");
        };
    }
}
