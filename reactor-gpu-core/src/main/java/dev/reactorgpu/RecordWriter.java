package dev.reactorgpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Resource;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Copies records into a host table. Primitive components become columns without nulls. */
final class RecordWriter {
    private static final int MOST_DIGITS = 38;

    private final Column root;

    /** Appends a value that is not null. */
    private interface Appender {
        void append(ColumnBuilder builder, Object value);
    }

    private record Column(Field field, Appender appender) {
        void append(ColumnBuilder builder, @Nullable Object value) {
            try {
                if (value == null) {
                    builder.appendNull();
                } else {
                    appender.append(builder, value);
                }
            } catch (ArithmeticException e) {
                throw new GpuException(
                        "Column \"" + field.getName() + "\" is " + Types.describe(field) + ", which cannot hold "
                                + value + ".",
                        e);
            }
        }
    }

    static RecordWriter of(Class<? extends Record> type) {
        return new RecordWriter(type);
    }

    long bytes(Record record) {
        return 8L * root.field.getChildren().size();
    }

    TableHandle table(Engine engine, List<? extends Record> records, String origin) {
        Resource hold = engine.hold();
        try (hold) {
            engine.requireOpen();
            return engine.adopt(write(records, engine.hostAllocator()), schema(), origin);
        }
    }

    private RecordWriter(Class<? extends Record> type) {
        root = column(type.getSimpleName(), type, null, 0);
    }

    Schema schema() {
        return new Schema(root.field.getChildren());
    }

    HostTable write(List<? extends Record> records, BufferAllocator allocator) {
        try (ColumnBuilder builder = new ColumnBuilder(Layout.of(root.field), allocator)) {
            records.forEach(record -> root.append(builder, requireNonNull(record, "A record is null")));
            return new HostTable(records.size(), builder.build().children());
        }
    }

    private static Column column(String name, Type type, @Nullable Digits decimal, int depth) {
        Class<?> boxed = RecordReader.boxed(type);
        BiFunction<ArrowType, Appender, Column> leaf = (arrow, appender) -> new Column(
                new Field(name, new FieldType(!RecordReader.raw(type).isPrimitive(), arrow, null), List.of()),
                appender);
        BiFunction<ArrowType, ToLongFunction<Object>, Column> fixed =
                (arrow, bits) -> leaf.apply(arrow, (builder, value) -> builder.appendLong(bits.applyAsLong(value)));
        int integer = List.<Class<?>>of(Byte.class, Short.class, Integer.class, Long.class)
                .indexOf(boxed);
        if (depth > Types.MAX_DEPTH) {
            throw new GpuException("Column \"" + name + "\" is nested more than " + Types.MAX_DEPTH + " levels deep.");
        } else if (integer >= 0) {
            return fixed.apply(new ArrowType.Int(8 << integer, true), value -> ((Number) value).longValue());
        } else if (boxed == Boolean.class) {
            return fixed.apply(ArrowType.Bool.INSTANCE, value -> (Boolean) value ? 1 : 0);
        } else if (boxed == Float.class) {
            return fixed.apply(
                    new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE),
                    value -> Float.floatToRawIntBits((Float) value));
        } else if (boxed == Double.class) {
            return fixed.apply(
                    new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE),
                    value -> Double.doubleToRawLongBits((Double) value));
        } else if (boxed == LocalDate.class) {
            return fixed.apply(
                    new ArrowType.Date(DateUnit.DAY), value -> Math.toIntExact(((LocalDate) value).toEpochDay()));
        } else if (boxed == Instant.class) {
            return fixed.apply(new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC"), value -> micros((Instant) value));
        } else if (boxed == LocalDateTime.class) {
            return fixed.apply(
                    new ArrowType.Timestamp(TimeUnit.MICROSECOND, null),
                    value -> micros(((LocalDateTime) value).toInstant(ZoneOffset.UTC)));
        } else if (boxed == String.class) {
            return leaf.apply(
                    ArrowType.Utf8.INSTANCE,
                    (builder, value) -> appendBytes(builder, ((String) value).getBytes(UTF_8)));
        } else if (boxed == byte[].class) {
            return leaf.apply(ArrowType.Binary.INSTANCE, (builder, value) -> appendBytes(builder, (byte[]) value));
        } else if (boxed == BigDecimal.class) {
            if (decimal == null
                    || decimal.precision() > MOST_DIGITS
                    || decimal.scale() < 0
                    || decimal.precision() < Math.max(1, decimal.scale())) {
                throw new GpuException("Component \"" + name
                        + "\" needs @Digits, with a precision from 1 to 38 and a scale from 0 to the precision.");
            }
            return leaf.apply(
                    Types.decimal(decimal.precision(), decimal.scale()),
                    (builder, value) -> builder.appendDecimal(fitted((BigDecimal) value, decimal)));
        } else if (boxed == List.class) {
            Column element = column(name, RecordReader.parameter(type, 0), decimal, depth + 1);
            return new Column(Types.list(name, true, element.field), (builder, value) -> {
                ((List<?>) value).forEach(item -> element.append(builder.child(0), item));
                builder.endRow();
            });
        } else if (boxed.isRecord()) {
            return struct(name, boxed.getRecordComponents(), depth);
        }
        throw new GpuException(
                "Component \"" + name + "\" is a " + boxed.getSimpleName() + ", which cannot become a column.");
    }

    private static Column struct(String name, RecordComponent[] components, int depth) {
        List<Column> children = Stream.of(components)
                .map(part -> column(part.getName(), part.getGenericType(), part.getAnnotation(Digits.class), depth + 1))
                .toList();
        Method[] accessors =
                Stream.of(components).map(RecordComponent::getAccessor).toArray(Method[]::new);
        Stream.of(accessors).forEach(accessor -> accessor.setAccessible(true));
        return new Column(
                Types.struct(name, true, children.stream().map(Column::field).toList()), (builder, value) -> {
                    for (int i = 0; i < accessors.length; i++) {
                        try {
                            children.get(i).append(builder.child(i), accessors[i].invoke(value));
                        } catch (ReflectiveOperationException e) {
                            throw new GpuException(
                                    "Component \"" + accessors[i].getName() + "\" could not be read.", e);
                        }
                    }
                    builder.endRow();
                });
    }

    private static void appendBytes(ColumnBuilder builder, byte[] bytes) {
        builder.appendBytes(bytes, 0, bytes.length);
    }

    private static BigDecimal fitted(BigDecimal value, Digits type) {
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > type.precision()) {
            throw new ArithmeticException("Too many digits");
        }
        return scaled;
    }

    private static long micros(Instant instant) {

        return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000), instant.getNano() / 1_000);
    }
}
