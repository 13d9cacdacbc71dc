package dev.reactorgpu.io.internal.stream;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.value.Decimals;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Spells booleans, numbers and times, as CSV and JSON both do. Times are in ISO 8601, and instants in UTC. */
final class ScalarText {
    private static final long NANOS_IN_SECOND = 1_000_000_000;
    private static final long SECONDS_IN_DAY = 86_400;

    private ScalarText() {}

    /** For values that are not null. */
    static ValueWriter of(Field field) {
        ArrowType type = field.getType();
        int width = Layout.of(field).width();
        return switch (type.getTypeID()) {
            case Bool -> (column, row, out) -> out.append(column.getLong(row) != 0 ? "true" : "false");
            case Int -> integers(((ArrowType.Int) type).getIsSigned(), width);
            case FloatingPoint ->
                width == Double.BYTES
                        ? (column, row, out) ->
                                out.append(NumberOutput.toString(NumberCells.floating(column, row), true))
                        : (column, row, out) ->
                                out.append(NumberOutput.toString((float) NumberCells.floating(column, row), true));
            case Decimal -> decimals(((ArrowType.Decimal) type).getScale(), width == 4 || width == 8);
            case Date -> (column, row, out) -> appendDate(column.getLong(row), out);
            case Time -> times(Types.unitsPerSecond(((ArrowType.Time) type).getUnit()));
            case Timestamp -> timestamps((ArrowType.Timestamp) type);
            case Duration -> durations(Types.unitsPerSecond(((ArrowType.Duration) type).getUnit()));
            default -> throw new IllegalArgumentException("Not a scalar: " + field);
        };
    }

    private static ValueWriter integers(boolean signed, int width) {
        if (!signed && width == Long.BYTES) {
            return (column, row, out) -> out.append(Long.toUnsignedString(column.getLong(row)));
        }
        long mask = signed ? -1L : -1L >>> (Long.SIZE - Byte.SIZE * width);
        return (column, row, out) -> out.appendInteger(column.getLong(row) & mask);
    }

    private static ValueWriter decimals(int scale, boolean fitLong) {
        return (column, row, out) -> {
            BigDecimal value = fitLong
                    ? BigDecimal.valueOf(column.getLong(row), scale)
                    : new BigDecimal(Decimals.get(column, row), scale);
            out.append(value.toPlainString());
        };
    }

    private static ValueWriter durations(long perSecond) {
        return (column, row, out) -> {
            long count = column.getLong(row);
            out.append(Duration.ofSeconds(count / perSecond, count % perSecond * (NANOS_IN_SECOND / perSecond))
                    .toString());
        };
    }

    private static ValueWriter times(long perSecond) {
        return (column, row, out) -> {
            long count = column.getLong(row);
            if (count < 0 || count > SECONDS_IN_DAY * perSecond) {
                throw new DateTimeException("It is not a time of day");
            }
            appendTime(count, perSecond, 1, out);
        };
    }

    private static ValueWriter timestamps(ArrowType.Timestamp type) {
        long perSecond = Types.unitsPerSecond(type.getUnit());
        long perDay = SECONDS_IN_DAY * perSecond;
        boolean instant = type.getTimezone() != null;
        return (column, row, out) -> {
            long count = column.getLong(row);
            appendDate(Math.floorDiv(count, perDay), out);
            out.append('T');
            appendTime(Math.floorMod(count, perDay), perSecond, instant ? 3 : 1, out);
            if (instant) {
                out.append('Z');
            }
        };
    }

    private static void appendDate(long day, TextBuffer out) {
        LocalDate date = LocalDate.ofEpochDay(day);
        if (date.getYear() < 0 || date.getYear() > 9999) {
            out.append(date.toString());
            return;
        }
        out.appendDigits(date.getYear(), 4);
        out.append('-');
        out.appendDigits(date.getMonthValue(), 2);
        out.append('-');
        out.appendDigits(date.getDayOfMonth(), 2);
    }

    /** Gives what java.time's ISO formatters do, at a tenth of their cost. A fraction's digits come in groups of 1 or 3. */
    private static void appendTime(long count, long perSecond, int group, TextBuffer out) {
        int seconds = (int) (count / perSecond);
        out.appendDigits(seconds / 3600, 2);
        out.append(':');
        out.appendDigits(seconds / 60 % 60, 2);
        out.append(':');
        out.appendDigits(seconds % 60, 2);
        int fraction = (int) (count % perSecond * (NANOS_IN_SECOND / perSecond));
        if (fraction > 0) {
            int digits = 9;
            for (int divisor = group == 1 ? 10 : 1000; fraction % divisor == 0; fraction /= divisor) {
                digits -= group;
            }
            out.append('.');
            out.appendDigits(fraction, digits);
        }
    }
}
