package dev.reactorgpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.records.Accessor;
import dev.reactorgpu.internal.records.ArrayEncoder;
import dev.reactorgpu.internal.records.BytesEncoder;
import dev.reactorgpu.internal.records.ColumnEncoder;
import dev.reactorgpu.internal.records.EntryEncoder;
import dev.reactorgpu.internal.records.FixedEncoder;
import dev.reactorgpu.internal.records.ListEncoder;
import dev.reactorgpu.internal.records.MeasuredColumn;
import dev.reactorgpu.internal.records.PrimitiveArray;
import dev.reactorgpu.internal.records.StructEncoder;
import dev.reactorgpu.internal.records.Uuids;
import dev.reactorgpu.internal.util.Resource;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Chooses a column for each component of a record, and makes tables of such records. Primitive components have no nulls. Immutable. */
final class RecordWriter {
    private static final int MOST_DIGITS = 38;

    private record FixedType(ArrowType arrow, ToLongFunction<Object> bits) {}

    private static final Map<Class<?>, FixedType> FIXED_TYPES = Map.ofEntries(
            fixed(Boolean.class, ArrowTypes.BOOL, value -> value ? 1 : 0),
            fixed(Byte.class, ArrowTypes.INT8, Byte::longValue),
            fixed(Short.class, ArrowTypes.INT16, Short::longValue),
            fixed(Integer.class, ArrowTypes.INT32, Integer::longValue),
            fixed(Long.class, ArrowTypes.INT64, Long::longValue),
            fixed(Float.class, ArrowTypes.FLOAT32, Float::floatToRawIntBits),
            fixed(Double.class, ArrowTypes.FLOAT64, Double::doubleToRawLongBits),
            fixed(LocalDate.class, ArrowTypes.DATE, day -> Math.toIntExact(day.toEpochDay())),
            fixed(Instant.class, ArrowTypes.TIMESTAMP_UTC, RecordWriter::micros),
            fixed(OffsetDateTime.class, ArrowTypes.TIMESTAMP_UTC, time -> micros(time.toInstant())),
            fixed(LocalDateTime.class, ArrowTypes.TIMESTAMP, time -> micros(time.toInstant(ZoneOffset.UTC))));

    /** A method handle becomes fast only after many calls, so each class keeps its own. */
    private static final ClassValue<RecordWriter> KNOWN = new ClassValue<>() {
        @Override
        protected RecordWriter computeValue(Class<?> type) {
            return new RecordWriter(type);
        }
    };

    private final ColumnEncoder root;
    private final Schema schema;

    private RecordWriter(Class<?> type) {
        root = encoder(type.getSimpleName(), type, null, 0);
        schema = new Schema(root.field().getChildren());
    }

    static RecordWriter of(Class<? extends Record> type) {
        return KNOWN.get(type);
    }

    Schema schema() {
        return schema;
    }

    /** What the record takes in a table, where a character counts as one. */
    long bytes(Record record) {
        return root.bytes(record);
    }

    /** A table in ordinary host memory. */
    TableHandle table(Engine engine, List<? extends Record> records, String origin) {
        Resource hold = engine.hold();
        try (hold) {
            engine.requireOpen();
            return engine.adopt(measure(records).toTable(engine.hostAllocator()::buffer), schema, origin);
        }
    }

    /** A table that is about to go to the device. */
    TableHandle tableForTransfer(Engine engine, List<? extends Record> records, String origin) {
        Resource hold = engine.hold();
        try (hold) {
            engine.requireOpen();
            return engine.adoptForTransfer(measure(records)::toTable, schema, origin);
        }
    }

    private MeasuredColumn measure(List<? extends Record> records) {
        Object[] rows = records.toArray();
        for (Object row : rows) {
            requireNonNull(row, "A record is null");
        }
        return root.measure(rows);
    }

    private static <T> Map.Entry<Class<?>, FixedType> fixed(Class<T> type, ArrowType arrow, ToLongFunction<T> bits) {
        return Map.entry(type, new FixedType(arrow, value -> bits.applyAsLong(type.cast(value))));
    }

    private static ColumnEncoder encoder(String name, Type type, @Nullable Digits digits, int depth) {
        Class<?> boxed = RecordReader.boxed(type);
        FixedType fixed = FIXED_TYPES.get(boxed);
        PrimitiveArray array = PrimitiveArray.of(boxed);
        if (depth + (array == null ? 0 : 1) > Types.MAX_DEPTH) {
            throw new GpuException("Column \"" + name + "\" is nested more than " + Types.MAX_DEPTH + " levels deep.");
        } else if (fixed != null) {
            FieldType column = new FieldType(!RecordReader.raw(type).isPrimitive(), fixed.arrow, null);
            return FixedEncoder.of(new Field(name, column, List.of()), fixed.bits);
        } else if (array != null) {
            return ArrayEncoder.of(name, array);
        } else if (boxed == String.class) {
            return new BytesEncoder(
                    Field.nullable(name, ArrowTypes.STRING),
                    value -> ((String) value).getBytes(UTF_8),
                    value -> ((String) value).length());
        } else if (boxed == byte[].class) {
            return new BytesEncoder(
                    Field.nullable(name, ArrowTypes.BINARY), byte[].class::cast, value -> ((byte[]) value).length);
        } else if (boxed.isEnum()) {
            return constants(name, boxed);
        } else if (boxed == UUID.class) {
            return Uuids.encoder(name);
        } else if (boxed == BigDecimal.class) {
            return decimals(name, digits);
        } else if (boxed == List.class) {
            return ListEncoder.of(
                    name, encoder(name, RecordReader.parameter(type, 0), digits, depth + 1), value -> (List<?>) value);
        } else if (boxed.isArray()) {
            return ListEncoder.of(
                    name,
                    encoder(name, boxed.getComponentType(), digits, depth + 1),
                    value -> Arrays.asList((Object[]) value));
        } else if (boxed == Map.class) {
            return EntryEncoder.maps(
                    name,
                    encoder(name, RecordReader.parameter(type, 0), digits, depth + 1),
                    encoder(name, RecordReader.parameter(type, 1), digits, depth + 1));
        } else if (boxed.isRecord()) {
            return struct(name, boxed, depth);
        }
        throw new GpuException(
                "Component \"" + name + "\" is a " + boxed.getSimpleName() + ", which cannot become a column.");
    }

    private static ColumnEncoder struct(String name, Class<?> type, int depth) {
        return new StructEncoder(
                name,
                Stream.of(type.getRecordComponents())
                        .map(part -> new StructEncoder.Component(
                                new Accessor(part),
                                encoder(
                                        part.getName(),
                                        part.getGenericType(),
                                        part.getAnnotation(Digits.class),
                                        depth + 1)))
                        .toList());
    }

    @SuppressWarnings("EnumOrdinal") // It only finds the name, which is what a table stores.
    private static ColumnEncoder constants(String name, Class<?> type) {
        byte[][] names = Stream.of(type.getEnumConstants())
                .map(constant -> ((Enum<?>) constant).name().getBytes(UTF_8))
                .toArray(byte[][]::new);
        return new BytesEncoder(
                Field.nullable(name, ArrowTypes.STRING),
                value -> names[((Enum<?>) value).ordinal()],
                value -> ((Enum<?>) value).name().length());
    }

    private static ColumnEncoder decimals(String name, @Nullable Digits digits) {
        if (digits == null
                || digits.precision() > MOST_DIGITS
                || digits.scale() < 0
                || digits.precision() < Math.max(1, digits.scale())) {
            throw new GpuException("Component \"" + name
                    + "\" needs @Digits, with a precision from 1 to 38 and a scale from 0 to the precision.");
        }
        return FixedEncoder.decimal(Field.nullable(name, Types.decimal(digits.precision(), digits.scale())));
    }

    private static long micros(Instant instant) {
        return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000), instant.getNano() / 1_000);
    }
}
