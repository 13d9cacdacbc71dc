package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import java.util.Date;
import java.util.List;
import java.util.StringJoiner;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Which cuDF type holds each Arrow type. */
public final class CudfTypes {
    private CudfTypes() {}

    public static DType of(Field field) {
        ArrowType type = field.getType();
        Layout layout = Layout.of(field);
        if (layout.kind() != Layout.Kind.FIXED) {
            return switch (layout.kind()) {
                case LIST -> DType.LIST;
                case STRUCT -> DType.STRUCT;
                default -> DType.STRING;
            };
        }
        int width = layout.width();
        if (type instanceof ArrowType.Decimal decimal) {
            DType.DTypeEnum id = width == 4
                    ? DType.DTypeEnum.DECIMAL32
                    : width == 8 ? DType.DTypeEnum.DECIMAL64 : DType.DTypeEnum.DECIMAL128;
            return DType.create(id, -decimal.getScale());
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            return switch (timestamp.getUnit()) {
                case SECOND -> DType.TIMESTAMP_SECONDS;
                case MILLISECOND -> DType.TIMESTAMP_MILLISECONDS;
                case MICROSECOND -> DType.TIMESTAMP_MICROSECONDS;
                case NANOSECOND -> DType.TIMESTAMP_NANOSECONDS;
            };
        } else if (type instanceof ArrowType.Duration duration) {
            return switch (duration.getUnit()) {
                case SECOND -> DType.DURATION_SECONDS;
                case MILLISECOND -> DType.DURATION_MILLISECONDS;
                case MICROSECOND -> DType.DURATION_MICROSECONDS;
                case NANOSECOND -> DType.DURATION_NANOSECONDS;
            };
        }
        return switch (type.getTypeID()) {
            case Bool -> DType.BOOL8;
            case Date -> DType.TIMESTAMP_DAYS;
            case FloatingPoint -> width == 2 ? DType.UINT16 : width == 4 ? DType.FLOAT32 : DType.FLOAT64;
            case Int -> integer(width, ((ArrowType.Int) type).getIsSigned());
            default -> integer(width, true);
        };
    }

    public static DType integer(int width, boolean signed) {
        return switch (width) {
            case 1 -> signed ? DType.INT8 : DType.UINT8;
            case 2 -> signed ? DType.INT16 : DType.UINT16;
            case 4 -> signed ? DType.INT32 : DType.UINT32;
            default -> signed ? DType.INT64 : DType.UINT64;
        };
    }

    /** Checks a function's result against the schema that it declared. */
    public static void requireMatch(Table table, Schema schema) {
        List<Field> fields = schema.getFields();
        if (table.getNumberOfColumns() != fields.size()) {
            throw new GpuException("The function returned " + table.getNumberOfColumns()
                    + " columns, but its outputSchema has " + fields.size() + ".");
        }
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (!matches(table.getColumn(i), field)) {
                throw new GpuException("The function returned " + describe(table.getColumn(i)) + " for column \""
                        + field.getName() + "\", but its outputSchema says " + Types.describe(field) + ".");
            }
        }
    }

    /** Whether the column, with all its children, has the cuDF type for the field. */
    public static boolean matches(ColumnView column, Field field) {
        if (!column.getType().equals(of(field))
                || column.getNumChildren() != field.getChildren().size()) {
            return false;
        }
        for (int i = 0; i < field.getChildren().size(); i++) {
            try (ColumnView child = column.getChildColumnView(i)) {
                if (!matches(child, field.getChildren().get(i))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Spells a column's type with its children. */
    public static String describe(ColumnView column) {
        StringJoiner children = new StringJoiner(",", "<", ">").setEmptyValue("");
        for (int i = 0; i < column.getNumChildren(); i++) {
            try (ColumnView child = column.getChildColumnView(i)) {
                children.add(describe(child));
            }
        }
        return column.getType().toString() + children;
    }
}
