package dev.reactorgpu.iceberg.internal.type;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.cell.Utf8;
import dev.reactorgpu.io.internal.format.Annotations;
import java.sql.Struct;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.BooleanType;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimeType;
import org.apache.iceberg.types.Types.TimestampNanoType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.types.Types.UUIDType;

/** The schema of a new table for some rows: each column gets the narrowest of Iceberg's types that holds its values. */
public final class IcebergSchemas {
    private static final int MOST_DIGITS = 38;

    private final String table;
    private int lastId;

    private IcebergSchemas(String table) {
        this.table = table;
    }

    /** Every field but a map's key is optional, so that later rows may have nulls. */
    public static Schema of(List<Field> columns, String table) {
        return new Schema(new IcebergSchemas(table).fields(columns, ""));
    }

    private List<NestedField> fields(List<Field> fields, String parent) {
        return fields.stream()
                .map(field -> NestedField.optional(nextId(), field.getName(), type(field, parent + field.getName())))
                .toList();
    }

    private int nextId() {
        return ++lastId;
    }

    private Type type(Field field, String path) {
        ArrowType type = UtcTimestamps.zonedType(field);
        if (type instanceof ArrowType.Int integer) {
            int bits = integer.getBitWidth() + (integer.getIsSigned() ? 0 : 1);
            return bits <= 32 ? IntegerType.get() : bits <= 64 ? LongType.get() : DecimalType.of(20, 0);
        } else if (type instanceof ArrowType.FloatingPoint floating) {
            return floating.getPrecision() == FloatingPointPrecision.DOUBLE ? DoubleType.get() : FloatType.get();
        } else if (type instanceof ArrowType.Decimal decimal
                && decimal.getPrecision() <= MOST_DIGITS
                && decimal.getScale() >= 0) {
            return DecimalType.of(decimal.getPrecision(), decimal.getScale());
        } else if (type instanceof ArrowType.Timestamp timestamp && timestamp.getUnit() == TimeUnit.NANOSECOND) {
            return timestamp.getTimezone() == null ? TimestampNanoType.withoutZone() : TimestampNanoType.withZone();
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            return timestamp.getTimezone() == null ? TimestampType.withoutZone() : TimestampType.withZone();
        } else if (type instanceof ArrowType.Time time && time.getUnit() != TimeUnit.NANOSECOND) {
            return TimeType.get();
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return "arrow.uuid".equals(Annotations.extensionOf(field))
                    ? UUIDType.get()
                    : FixedType.ofLength(binary.getByteWidth());
        }
        List<Field> children = field.getChildren();
        return switch (type.getTypeID()) {
            case Bool -> BooleanType.get();
            case Utf8 -> StringType.get();
            case Binary -> BinaryType.get();
            case Date -> DateType.get();
            case Struct -> StructType.of(fields(children, path + "."));
            case List -> ListType.ofOptional(nextId(), type(children.get(0), path + ".element"));
            case Map ->
                MapType.ofOptional(
                        nextId(),
                        nextId(),
                        type(children.get(0).getChildren().get(0), path + ".key"),
                        type(children.get(0).getChildren().get(1), path + ".value"));
            default ->
                throw new DatasetException("Column \"" + path + "\" is " + Types.describe(field)
                        + ", for which the table " + table + " can have no type. Cast it, or drop it.");
        };
    }
}
