package dev.reactorgpu.io.internal.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.hive.KeyText;
import dev.reactorgpu.io.internal.value.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Compares a column's values with a Java value, exactly. NaN equals itself and is above every number. */
public final class Comparisons {
    private Comparisons() {}

    /** The sign of a value that is not null minus the literal. */
    interface Comparison {
        int at(HostColumn column, int row);
    }

    static Comparison of(Field field, Object literal) {
        ArrowType type = field.getType();
        int width = Layout.of(field).width();
        if (type instanceof ArrowType.Null) {
            return (column, row) -> 0;
        } else if (type instanceof ArrowType.FloatingPoint && literal instanceof Number number) {
            double value = number.doubleValue() + 0.0;
            return (column, row) -> Double.compare(NumberCells.floating(column, row) + 0.0, value);
        } else if (type instanceof ArrowType.Utf8 && literal instanceof String text) {
            return bytes(text.getBytes(UTF_8));
        } else if ((type instanceof ArrowType.Binary || type instanceof ArrowType.FixedSizeBinary)
                && literal instanceof byte[] value) {
            return bytes(value.clone());
        }
        BigDecimal stored = asStored(field, literal);
        if (stored == null) {
            throw new DatasetException("The filter cannot compare column \"" + field.getName() + "\" of type "
                    + Types.describe(field) + " with the " + literal.getClass().getSimpleName() + " " + literal + ".");
        }
        BigInteger floor = stored.setScale(0, RoundingMode.FLOOR).toBigIntegerExact();
        int atFloor = stored.compareTo(new BigDecimal(floor)) == 0 ? 0 : -1;
        if (width == 0 || width > 8) {
            return (column, row) -> orElse(Decimals.get(column, row).compareTo(floor), atFloor);
        }
        boolean unsigned = type instanceof ArrowType.Int integer && !integer.getIsSigned();
        if (unsigned ? floor.signum() < 0 || floor.bitLength() > 64 : floor.bitLength() > 63) {
            return (column, row) -> -floor.signum();
        }
        long value = floor.longValue();
        long mask = -1L >>> (64 - 8 * width);
        return unsigned
                ? (column, row) -> orElse(Long.compareUnsigned(column.getLong(row) & mask, value), atFloor)
                : (column, row) -> orElse(Long.compare(column.getLong(row), value), atFloor);
    }

    /** The comparisons with each of the literals, from the least literal to the greatest. */
    static List<Comparison> ascending(Field field, List<Object> literals) {
        record SortableValue(Object value, Comparison comparison) {}
        // Each literal's type is checked before any is compared.
        List<SortableValue> checked = literals.stream()
                .map(value -> new SortableValue(value, of(field, value)))
                .toList();
        return checked.stream()
                .sorted(Comparator.comparing(SortableValue::value, order(field)))
                .map(SortableValue::comparison)
                .toList();
    }

    private static Comparator<Object> order(Field field) {
        return switch (field.getType().getTypeID()) {
            case Null -> Comparator.comparingInt(unused -> 0);
            case FloatingPoint -> Comparator.comparingDouble(value -> ((Number) value).doubleValue() + 0.0);
            case Utf8 -> Comparator.comparing(value -> ((String) value).getBytes(UTF_8), Arrays::compareUnsigned);
            case Binary, FixedSizeBinary -> Comparator.comparing(value -> (byte[]) value, Arrays::compareUnsigned);
            default -> Comparator.comparing(value -> requireNonNull(asStored(field, value)));
        };
    }

    private static int orElse(int sign, int ifZero) {
        return sign == 0 ? ifZero : sign;
    }

    private static Comparison bytes(byte[] value) {
        return (column, row) -> Arrays.compareUnsigned(column.getBytes(row), value);
    }

    /** The literal on the scale of the integers that the column stores, or null if it is of another kind. */
    public static @Nullable BigDecimal asStored(Field field, Object literal) {
        ArrowType type = literal instanceof Instant ? UtcTimestamps.zonedType(field) : field.getType();
        if (literal instanceof Number number && Double.isFinite(number.doubleValue())) {
            BigDecimal value = new BigDecimal(number.toString());
            return type instanceof ArrowType.Decimal decimal
                    ? value.scaleByPowerOfTen(decimal.getScale())
                    : type instanceof ArrowType.Int ? value : null;
        } else if (type instanceof ArrowType.Bool && literal instanceof Boolean flag) {
            return flag ? BigDecimal.ONE : BigDecimal.ZERO;
        } else if (type instanceof ArrowType.Date && literal instanceof LocalDate date) {
            return BigDecimal.valueOf(date.toEpochDay());
        } else if (type instanceof ArrowType.Timestamp timestamp && timestamp.getTimezone() != null) {
            return literal instanceof Instant instant ? KeyText.inUnits(instant, timestamp) : null;
        } else if (type instanceof ArrowType.Timestamp timestamp && literal instanceof LocalDateTime local) {
            return KeyText.inUnits(local.toInstant(ZoneOffset.UTC), timestamp);
        }
        return null;
    }
}
