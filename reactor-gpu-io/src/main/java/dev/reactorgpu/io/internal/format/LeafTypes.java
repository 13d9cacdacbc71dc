package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.parquet.format.BsonType;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.EnumType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Which Arrow type a Parquet column of values has. */
public final class LeafTypes {
    private static final int MAX_PRECISION = 76;

    private LeafTypes() {}

    static ParquetField read(
            SchemaElement element,
            String name,
            boolean nullable,
            int index,
            int definition,
            int repetition,
            @Nullable Field hint,
            SparkTimes spark) {
        LogicalType logical = logicalType(element);
        ArrowType type = arrowType(element, logical);
        String refusal = null;
        if (type == null) {
            Object annotation = logical.isSet() ? logical.getSetField() : NewerLogicalType.of(logical);
            refusal = element.type + " annotated as " + (annotation != null ? annotation : element.converted_type);
            type = ArrowType.Binary.INSTANCE;
        }
        boolean foreign = logical.isSetJSON()
                || logical.isSetBSON()
                || logical.isSetENUM()
                || logical.isSetUUID()
                || NewerLogicalType.isSpatial(logical)
                || (logical.isSetTIME() && logical.getTIME().isAdjustedToUTC);
        FieldType fieldType = new FieldType(
                nullable || type instanceof ArrowType.Null,
                withHint(type, hint),
                null,
                foreign ? Annotations.keep(logical) : null);
        ParquetField.Leaf leaf = new ParquetField.Leaf(
                index, element.type, width(element), refusal, spark.calendarOf(element.type, type));
        Field field = new Field(name, fieldType, List.of());
        if (type instanceof ArrowType.Timestamp stored
                && (spark.isInstant(element.type)
                        || (stored.getTimezone() != null
                                && hint != null
                                && hint.getMetadata().containsKey(UtcTimestamps.KEY)))) {
            ArrowType local = new ArrowType.Timestamp(stored.getUnit(), null);
            field = UtcTimestamps.marked(new Field(name, new FieldType(nullable, local, null), List.of()), true);
        }
        return new ParquetField(field, definition, repetition, List.of(), leaf);
    }

    /** Bytes for each plain value, 1 for a boolean, or 0 if they vary. */
    public static int width(SchemaElement element) {
        return switch (element.type) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> 4;
            case INT64, DOUBLE -> 8;
            case INT96 -> 12;
            case BYTE_ARRAY -> 0;
            case FIXED_LEN_BYTE_ARRAY -> {
                Malformed.unless(element.type_length > 0, "a fixed-length column has no length");
                yield element.type_length;
            }
        };
    }

    private static ArrowType withHint(ArrowType type, @Nullable Field hint) {
        ArrowType hinted = hint == null ? null : hint.getType();
        if (hinted instanceof ArrowType.Duration && type.equals(new ArrowType.Int(64, true))) {
            return hinted;
        }
        if (hinted instanceof ArrowType.Timestamp zoned
                && zoned.getTimezone() != null
                && type instanceof ArrowType.Timestamp stored
                && stored.getTimezone() != null) {
            return new ArrowType.Timestamp(stored.getUnit(), zoned.getTimezone());
        }
        return type;
    }

    /** The logical type, taken from the older converted type if need be. It is unset if there is none. */
    private static LogicalType logicalType(SchemaElement element) {
        if (element.isSetLogicalType() && isKnown(element.logicalType)) {
            return element.logicalType;
        } else if (element.converted_type == null) {
            return new LogicalType();
        }
        String converted = element.converted_type.name();
        return switch (element.converted_type) {
            case UTF8 -> LogicalType.STRING(new StringType());
            case ENUM -> LogicalType.ENUM(new EnumType());
            case JSON -> LogicalType.JSON(new JsonType());
            case BSON -> LogicalType.BSON(new BsonType());
            case DECIMAL -> LogicalType.DECIMAL(new DecimalType(element.scale, element.precision));
            case DATE -> LogicalType.DATE(new DateType());
            case TIME_MILLIS -> LogicalType.TIME(new TimeType(true, unit(TimeUnit.MILLISECOND)));
            case TIME_MICROS -> LogicalType.TIME(new TimeType(true, unit(TimeUnit.MICROSECOND)));
            case TIMESTAMP_MILLIS -> LogicalType.TIMESTAMP(new TimestampType(true, unit(TimeUnit.MILLISECOND)));
            case TIMESTAMP_MICROS -> LogicalType.TIMESTAMP(new TimestampType(true, unit(TimeUnit.MICROSECOND)));
            case UINT_8, UINT_16, UINT_32, UINT_64, INT_8, INT_16, INT_32, INT_64 ->
                LogicalType.INTEGER(new IntType(
                        Byte.parseByte(converted.substring(converted.indexOf('_') + 1)), converted.startsWith("I")));
            default -> new LogicalType();
        };
    }

    private static boolean isKnown(LogicalType logical) {
        return logical.isSet() || NewerLogicalType.of(logical) != null;
    }

    /** Returns null for a type that tables cannot carry, or an annotation that does not suit the physical type. */
    static @Nullable ArrowType arrowType(SchemaElement element, LogicalType logical) {
        Type physical = element.type;
        int width = width(element);
        boolean bytes = physical == Type.BYTE_ARRAY;
        if (NewerLogicalType.of(logical) != null) {
            return bytes && NewerLogicalType.isSpatial(logical) ? ArrowType.Binary.INSTANCE : null;
        } else if (!logical.isSet()) {
            return element.converted_type == ConvertedType.INTERVAL ? null : plainType(physical, width);
        }
        boolean fixedBytes = physical == Type.FIXED_LEN_BYTE_ARRAY;
        return switch (logical.getSetField()) {
            case STRING, ENUM, JSON -> bytes || fixedBytes ? ArrowType.Utf8.INSTANCE : null;
            case BSON -> bytes ? ArrowType.Binary.INSTANCE : null;
            case UUID -> fixedBytes && width == 16 ? new ArrowType.FixedSizeBinary(16) : null;
            case FLOAT16 -> fixedBytes && width == 2 ? new ArrowType.FloatingPoint(FloatingPointPrecision.HALF) : null;
            case UNKNOWN -> ArrowType.Null.INSTANCE;
            case DATE -> physical == Type.INT32 ? new ArrowType.Date(DateUnit.DAY) : null;
            case DECIMAL -> {
                DecimalType decimal = logical.getDECIMAL();
                boolean valid = (bytes || fixedBytes || physical == Type.INT32 || physical == Type.INT64)
                        && decimal.precision >= Math.max(1, decimal.scale)
                        && decimal.precision <= MAX_PRECISION
                        && decimal.scale >= 0;
                yield valid ? Types.decimal(decimal.precision, decimal.scale) : null;
            }
            case INTEGER -> {
                int bits = logical.getINTEGER().bitWidth;
                boolean valid = physical == Type.INT64
                        ? bits == 64
                        : physical == Type.INT32 && (bits == 8 || bits == 16 || bits == 32);
                yield valid ? new ArrowType.Int(bits, logical.getINTEGER().isSigned) : null;
            }
            case TIME -> {
                TimeUnit unit = unit(logical.getTIME().unit);
                yield physical == (unit == TimeUnit.MILLISECOND ? Type.INT32 : Type.INT64)
                        ? new ArrowType.Time(unit, 8 * width)
                        : null;
            }
            case TIMESTAMP ->
                physical == Type.INT64
                        ? new ArrowType.Timestamp(
                                unit(logical.getTIMESTAMP().unit),
                                logical.getTIMESTAMP().isAdjustedToUTC ? "UTC" : null)
                        : null;
            default -> null;
        };
    }

    private static ArrowType plainType(Type physical, int width) {
        return switch (physical) {
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case INT32, INT64 -> new ArrowType.Int(8 * width, true);
            case INT96 -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case BYTE_ARRAY -> ArrowType.Binary.INSTANCE;
            case FIXED_LEN_BYTE_ARRAY -> new ArrowType.FixedSizeBinary(width);
        };
    }

    private static TimeUnit unit(org.apache.parquet.format.TimeUnit unit) {
        Malformed.unless(unit.isSet(), "a time has an unknown unit");
        return unit.isSetMILLIS()
                ? TimeUnit.MILLISECOND
                : unit.isSetMICROS() ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
    }

    /** Takes any unit but seconds. */
    static org.apache.parquet.format.TimeUnit unit(TimeUnit unit) {
        return switch (unit) {
            case MILLISECOND -> org.apache.parquet.format.TimeUnit.MILLIS(new MilliSeconds());
            case MICROSECOND -> org.apache.parquet.format.TimeUnit.MICROS(new MicroSeconds());
            case NANOSECOND -> org.apache.parquet.format.TimeUnit.NANOS(new NanoSeconds());
            case SECOND -> throw new IllegalArgumentException("Parquet has no unit of seconds");
        };
    }
}
