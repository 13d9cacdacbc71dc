package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.DateFunctions;
import dev.reactorgpu.ops.internal.function.PartitionFunctions;
import dev.reactorgpu.ops.internal.function.SubstringFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.function.ZoneFunctions;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * A partition's values on their way from the rows to a manifest. The device computes each as a number, a truth value or text, and the
 * writer spells that once for each partition.
 */
final class PartitionKeys {
    private static final Pattern WITH_WIDTH = Pattern.compile("(bucket|truncate)\\[(\\d+)]");
    private static final int EPOCH_YEAR = 1970;

    private PartitionKeys() {}

    /** Takes the source's value in its column's own type, or in one that the table's type is a promotion of. */
    static Term compute(PartitionField field, Type source, Term value, String table) {
        TermBuilder t = new TermBuilder("the partition " + field.name());
        String transform = field.transform().toString();

        Term plain = switch (source.typeId()) {
            case INTEGER -> t.cast(value, ValueType.INT32);
            case LONG -> t.cast(value, ValueType.INT64);
            case DOUBLE -> t.cast(value, ValueType.FLOAT64);
            case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> t.call(CastFunctions.RETYPE, ValueType.INT64, value);
            default -> value;
        };
        Matcher sized = WITH_WIDTH.matcher(transform);
        if (sized.matches()) {
            Literal width = Literal.of(Long.parseLong(sized.group(2)));
            return sized.group(1).equals("bucket")
                    ? t.call(
                            PartitionFunctions.HASH_BUCKET,
                            ValueType.INT32,
                            source.typeId() == Type.TypeID.TIMESTAMP_NANO ? divide(t, plain, 1000) : plain,
                            width)
                    : truncate(t, plain, width);
        }
        return switch (transform) {
            case "identity" -> plain.type().is(Kind.BINARY) ? truncate(t, plain, Literal.of(Integer.MAX_VALUE)) : plain;
            case "hour" -> count(t, source, plain, Duration.ofHours(1));
            case "day" -> count(t, source, plain, Duration.ofDays(1));
            case "month", "year" -> {
                Term date = t.call(CastFunctions.RETYPE, ValueType.DATE, count(t, source, plain, Duration.ofDays(1)));
                Term years = t.subtract(t.apply(DateFunctions.YEAR, date), Literal.of(EPOCH_YEAR));
                yield transform.equals("year")
                        ? years
                        : t.add(
                                t.multiply(years, Literal.of(12)),
                                t.subtract(t.apply(DateFunctions.MONTH, date), Literal.of(1)));
            }
            default ->
                throw new DatasetException("The table " + table + " is partitioned by the transform " + transform
                        + ", which is not supported.");
        };
    }

    private static Term truncate(TermBuilder t, Term value, Literal width) {
        return switch (value.type().kind()) {
            case STRING -> t.apply(SubstringFunctions.LEFT, value, width);
            case BINARY -> t.call(PartitionFunctions.HEX_PREFIX, ValueType.STRING, value, width);
            // Rounding down can add a digit.
            case DECIMAL ->
                t.call(
                        PartitionFunctions.FLOOR_MULTIPLE,
                        ValueType.decimal(ValueType.MAX_PRECISION, value.type().scale()),
                        value,
                        width);
            default -> t.call(PartitionFunctions.FLOOR_MULTIPLE, value.type(), value, width);
        };
    }

    /** The whole spans since the epoch. */
    private static Term count(TermBuilder t, Type source, Term units, Duration span) {
        return switch (source.typeId()) {
            case TIMESTAMP -> divide(t, units, span.toNanos() / 1000);
            case TIMESTAMP_NANO -> divide(t, units, span.toNanos());
            default -> units;
        };
    }

    private static Term divide(TermBuilder t, Term value, long divisor) {
        return t.call(ZoneFunctions.FLOOR_DIVIDE, ValueType.INT64, value, Literal.of(divisor));
    }

    /** Takes the values as the writer has spelled them. */
    static StructLike parse(PartitionSpec spec, List<@Nullable String> values) {
        GenericRecord partition = GenericRecord.create(spec.partitionType());
        for (int i = 0; i < values.size(); i++) {
            String text = values.get(i);
            NestedField field = spec.partitionType().fields().get(i);
            try {
                partition.set(i, text == null ? null : parse(field.type(), text));
            } catch (NumberFormatException e) {
                throw new DatasetException(
                        "The partition " + field.name() + " has the value " + text + ", which does not fit its type "
                                + field.type() + ".",
                        e);
            }
        }
        return partition;
    }

    private static Object parse(Type type, String text) {
        return switch (type.typeId()) {
            case BOOLEAN -> Boolean.valueOf(text);
            case INTEGER, DATE -> Integer.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case STRING -> text;
            case BINARY, FIXED -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
            case UUID -> UUIDUtil.convert(HexFormat.of().parseHex(text));
            default -> Long.valueOf(text);
        };
    }

    /** The same values as Iceberg shows them to people. */
    @SuppressWarnings("unchecked")
    static List<@Nullable String> display(PartitionSpec spec, List<@Nullable String> values) {
        StructLike partition = parse(spec, values);
        List<@Nullable String> shown = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Transform<?, Object> transform =
                    (Transform<?, Object>) spec.fields().get(i).transform();
            Object value = partition.get(i, Object.class);
            shown.add(
                    value == null
                            ? null
                            : transform.toHumanString(
                                    spec.partitionType().fields().get(i).type(), value));
        }
        return shown;
    }
}
