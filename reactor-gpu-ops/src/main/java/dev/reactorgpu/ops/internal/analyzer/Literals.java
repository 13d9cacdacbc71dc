package dev.reactorgpu.ops.internal.analyzer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Durations;
import dev.reactorgpu.ops.internal.function.Zones;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The literals for Java values. */
public final class Literals {
    private Literals() {}

    public static UnresolvedExpr.Constant of(@Nullable Object value) {
        Term.Literal literal = literal(value);
        String text = value instanceof Temporal || value instanceof Duration ? value.toString() : literal.toString();
        return new UnresolvedExpr.Constant(literal, text);
    }

    private static Term.Literal literal(@Nullable Object value) {
        if (value == null) {
            return new Term.Literal(null, ValueType.NULL);
        } else if (value instanceof Boolean) {
            return new Term.Literal(value, ValueType.BOOL);
        } else if (value instanceof Byte || value instanceof Short || value instanceof Integer) {
            return new Term.Literal(((Number) value).longValue(), ValueType.INT32);
        } else if (value instanceof Long whole) {
            return Term.Literal.of(whole);
        } else if (value instanceof Float number) {
            return new Term.Literal(number.doubleValue(), ValueType.FLOAT32);
        } else if (value instanceof Double number) {
            return Term.Literal.of(number);
        } else if (value instanceof BigInteger whole) {
            return literal(new BigDecimal(whole));
        } else if (value instanceof BigDecimal decimal) {
            return decimal(decimal);
        } else if (value instanceof String text) {
            if (!UTF_8.newEncoder().canEncode(text)) {
                throw new IllegalArgumentException("The literal \"" + text + "\" has half of a surrogate pair.");
            }
            return Term.Literal.of(text);
        } else if (value instanceof byte[] bytes) {
            return new Term.Literal(
                    new String(bytes, StandardCharsets.ISO_8859_1), ValueType.of(ArrowType.Binary.INSTANCE));
        } else if (value instanceof float[] vector) {
            return new Term.Literal(FloatList.copyOf(vector), ValueType.listOf(ValueType.FLOAT32));
        } else if (value instanceof double[] vector) {
            return new Term.Literal(FloatList.copyOf(vector), ValueType.listOf(ValueType.FLOAT64));
        } else if (value instanceof LocalDate date && date.toEpochDay() == (int) date.toEpochDay()) {
            return new Term.Literal(date.toEpochDay(), ValueType.DATE);
        } else if (value instanceof Instant instant) {
            return timestamp(instant, "UTC");
        } else if (value instanceof LocalDateTime local) {
            return timestamp(local.toInstant(ZoneOffset.UTC), null);
        } else if (value instanceof OffsetDateTime time) {
            return literal(time.toZonedDateTime());
        } else if (value instanceof ZonedDateTime time) {
            return timestamp(time.toInstant(), Zones.name(time.getZone()));
        } else if (value instanceof Duration duration) {
            return duration(duration);
        }
        throw new IllegalArgumentException(
                "The " + value.getClass().getSimpleName() + " " + value + " cannot be a literal.");
    }

    private static Term.Literal decimal(BigDecimal value) {
        if (Math.max(0, (long) value.precision() - value.scale()) + Math.max(0, value.scale())
                > ValueType.MAX_PRECISION) {
            throw new IllegalArgumentException("The literal " + value + " has more than 38 digits.");
        }
        return Term.Literal.of(value.setScale(Math.max(0, value.scale())));
    }

    private static Term.Literal duration(Duration value) {
        try {
            return Durations.literal(value);
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("The literal " + value + " is out of a duration's range.", e);
        }
    }

    /** Microseconds reach further than nanoseconds, so they are used unless they are too coarse. */
    private static Term.Literal timestamp(Instant instant, @Nullable String zone) {
        TimeUnit unit = instant.getNano() % 1_000 == 0 ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
        try {
            long count = Durations.count(instant.getEpochSecond(), instant.getNano(), Types.unitsPerSecond(unit));
            return new Term.Literal(count, ValueType.of(new ArrowType.Timestamp(unit, zone)));
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("The literal " + instant + " is out of a timestamp's range.", e);
        }
    }
}
