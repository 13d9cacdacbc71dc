package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.Float16Type;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Spells Arrow fields as a Parquet schema, with standard lists and maps and both kinds of annotation. */
public final class SchemaWriter {
    private final List<SchemaElement> elements = new ArrayList<>();
    private final List<LeafPath> leaves = new ArrayList<>();

    /**
     * The way from a table's column down to one of its columns of values.
     *
     * @param fields the field at each step, the table's column first
     * @param steps the position of each field in its parent
     */
    public record LeafPath(List<Field> fields, List<Integer> steps, List<String> pathInSchema, SchemaElement element) {
        public Field field() {
            return fields.get(fields.size() - 1);
        }

        public int column() {
            return steps.get(0);
        }

        public int maxRepetition() {
            return (int) fields.stream()
                    .filter(field -> Layout.of(field).kind() == Layout.Kind.LIST)
                    .count();
        }

        public int maxDefinition() {
            return maxRepetition()
                    + (int) fields.stream().filter(Field::isNullable).count();
        }
    }

    public SchemaWriter(List<Field> fields) {
        elements.add(new SchemaElement("schema").setNum_children(fields.size()));
        for (int i = 0; i < fields.size(); i++) {
            add(List.of(fields.get(i)), List.of(i), List.of());
        }
        FieldIds.dropRepeated(elements);
    }

    public List<SchemaElement> elements() {
        return elements;
    }

    public List<LeafPath> leaves() {
        return leaves;
    }

    private void add(List<Field> fields, List<Integer> steps, List<String> parentPath) {
        Field field = fields.get(fields.size() - 1);
        boolean entries = fields.size() > 1 && fields.get(fields.size() - 2).getType() instanceof ArrowType.Map;
        SchemaElement element = entries
                ? new SchemaElement("key_value").setRepetition_type(FieldRepetitionType.REPEATED)
                : new SchemaElement(field.getName())
                        .setRepetition_type(
                                field.isNullable() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
        FieldIds.write(field, element);
        elements.add(element);
        List<String> path = with(parentPath, element.name);
        List<Field> children = field.getChildren();
        LogicalType kept = Annotations.kept(field);
        switch (field.getType().getTypeID()) {
            case List -> {
                element.setConverted_type(ConvertedType.LIST).setLogicalType(LogicalType.LIST(new ListType()));
                elements.add(new SchemaElement("list")
                        .setRepetition_type(FieldRepetitionType.REPEATED)
                        .setNum_children(1));
                path = with(path, "list");
            }
            case Map -> element.setConverted_type(ConvertedType.MAP).setLogicalType(LogicalType.MAP(new MapType()));
            case Struct -> {
                if (children.isEmpty()) {
                    throw refusal(fields, "a struct without fields");
                } else if (kept != null && NewerLogicalType.isVariant(kept)) {
                    element.setLogicalType(kept);
                }
            }
            default -> {
                describeValues(element, fields);
                // A function may have changed the type and left the metadata.
                if (kept != null && field.getType().equals(LeafTypes.arrowType(element, kept))) {
                    element.setLogicalType(kept).setConverted_type(converted(kept));
                }
                leaves.add(new LeafPath(fields, steps, path, element));
                return;
            }
        }
        element.setNum_children(children.size());
        for (int i = 0; i < children.size(); i++) {
            add(with(fields, children.get(i)), with(steps, i), path);
        }
    }

    private static void describeValues(SchemaElement element, List<Field> fields) {
        Field field = fields.get(fields.size() - 1);
        ArrowType type = UtcTimestamps.zonedType(field);
        int width = Layout.of(field).width();
        element.setType(width == 0 ? Type.BYTE_ARRAY : width <= 4 ? Type.INT32 : Type.INT64);
        LogicalType logical = null;
        if (type instanceof ArrowType.Int integer && !(integer.getIsSigned() && width >= 4)) {
            logical = LogicalType.INTEGER(new IntType((byte) integer.getBitWidth(), integer.getIsSigned()));
        } else if (type instanceof ArrowType.FloatingPoint && width == 2) {
            element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(2);
            logical = LogicalType.FLOAT16(new Float16Type());
        } else if (type instanceof ArrowType.FloatingPoint) {
            element.setType(width == 4 ? Type.FLOAT : Type.DOUBLE);
        } else if (type instanceof ArrowType.Decimal decimal) {
            if (decimal.getScale() < 0 || decimal.getScale() > decimal.getPrecision()) {
                throw refusal(fields, Types.describe(field));
            } else if (decimal.getPrecision() > 18) {
                int bits = BigInteger.TEN.pow(decimal.getPrecision()).bitLength();
                element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(bits / 8 + 1);
            }
            element.setPrecision(decimal.getPrecision()).setScale(decimal.getScale());
            logical = LogicalType.DECIMAL(new DecimalType(decimal.getScale(), decimal.getPrecision()));
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(binary.getByteWidth());
        } else if (type instanceof ArrowType.Time time) {
            logical = LogicalType.TIME(new TimeType(false, unit(time.getUnit(), fields)));
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            logical = LogicalType.TIMESTAMP(
                    new TimestampType(timestamp.getTimezone() != null, unit(timestamp.getUnit(), fields)));
        } else if (type instanceof ArrowType.Bool) {
            element.setType(Type.BOOLEAN);
        } else if (type instanceof ArrowType.Utf8) {
            logical = LogicalType.STRING(new StringType());
        } else if (type instanceof ArrowType.Date) {
            logical = LogicalType.DATE(new DateType());
        } else if (type instanceof ArrowType.Null) {
            logical = LogicalType.UNKNOWN(new NullType());
        }
        if (logical != null) {
            element.setLogicalType(logical).setConverted_type(converted(logical));
        }
    }

    private static org.apache.parquet.format.TimeUnit unit(TimeUnit unit, List<Field> fields) {
        if (unit == TimeUnit.SECOND) {
            throw refusal(fields, "times in seconds");
        }
        return LeafTypes.unit(unit);
    }

    /** The older annotation. Local times have none of their own, and the format asks for that of instants. */
    private static @Nullable ConvertedType converted(LogicalType logical) {
        if (!logical.isSet()) {
            return null;
        }
        return switch (logical.getSetField()) {
            case STRING -> ConvertedType.UTF8;
            case ENUM, JSON, BSON, DECIMAL, DATE ->
                ConvertedType.valueOf(logical.getSetField().name());
            case INTEGER ->
                ConvertedType.valueOf(
                        (logical.getINTEGER().isSigned ? "INT_" : "UINT_") + logical.getINTEGER().bitWidth);
            case TIME -> converted("TIME_", logical.getTIME().unit);
            case TIMESTAMP -> converted("TIMESTAMP_", logical.getTIMESTAMP().unit);
            default -> null;
        };
    }

    private static @Nullable ConvertedType converted(String kind, org.apache.parquet.format.TimeUnit unit) {
        return !unit.isSetNANOS()
                ? ConvertedType.valueOf(kind + unit.getSetField().name())
                : null;
    }

    private static DatasetException refusal(List<Field> fields, String what) {
        return new DatasetException(
                "Column \"" + fields.get(0).getName() + "\" has " + what + ", which Parquet cannot store.");
    }

    private static <T> List<T> with(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
