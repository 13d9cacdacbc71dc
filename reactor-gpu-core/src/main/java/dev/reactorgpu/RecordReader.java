package dev.reactorgpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.internal.records.ArrayReader;
import dev.reactorgpu.internal.records.PrimitiveArray;
import dev.reactorgpu.internal.records.RecordClass;
import dev.reactorgpu.internal.records.Uuids;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Reads host columns as records, rows and the Java values inside them. Types are checked before any row is read. */
final class RecordReader {
    private static final List<Class<?>> INTEGERS =
            List.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);
    private static final int LONGEST_QUOTE = 60;

    private RecordReader() {}

    interface Reader {
        @Nullable
        Object at(int row);
    }

    static Reader struct(List<Field> fields, List<HostColumn> columns, Class<?> target, String path) {
        if (target == Row.class || target == Object.class) {
            Schema schema = new Schema(fields);
            List<Reader> readers = IntStream.range(0, fields.size())
                    .mapToObj(i -> reader(
                            fields.get(i),
                            columns.get(i),
                            Object.class,
                            path + fields.get(i).getName()))
                    .toList();
            return row -> new Row(schema, Collections.unmodifiableList(Arrays.asList(read(readers, row))));
        }
        RecordClass type = RecordClass.of(target);
        List<Reader> readers = new ArrayList<>();
        for (RecordComponent component : type.components()) {
            int index = find(fields, component);
            readers.add(reader(
                    fields.get(index),
                    columns.get(index),
                    component.getGenericType(),
                    path + fields.get(index).getName()));
        }
        return row -> type.create(read(readers, row));
    }

    private static @Nullable Object[] read(List<Reader> readers, int row) {
        @Nullable Object[] values = new Object[readers.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = readers.get(i).at(row);
        }
        return values;
    }

    private static int find(List<Field> fields, RecordComponent component) {
        int exact = Types.find(fields, component.getName());
        int[] alike = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i)
                        .getName()
                        .replace("_", "")
                        .equalsIgnoreCase(component.getName().replace("_", "")))
                .toArray();
        if (exact < 0 && alike.length != 1) {
            throw new GpuException((alike.length == 0 ? "No column matches " : "Several columns match ")
                    + component.getDeclaringRecord().getSimpleName() + "." + component.getName() + ". The columns are "
                    + fields.stream().map(Field::getName).toList() + ".");
        }
        return exact < 0 ? alike[0] : exact;
    }

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType generic) {
            return (Class<?>) generic.getRawType();
        }
        return type instanceof Class<?> plain ? plain : Object.class;
    }

    static Type parameter(Type type, int index) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[index] : Object.class;
    }

    static Class<?> boxed(Type type) {
        return MethodType.methodType(raw(type)).wrap().returnType();
    }

    private static Reader reader(Field field, HostColumn column, Type target, String path) {
        Reader values = values(field, column, target, path);
        if (values == null) {
            throw new GpuException("Column \"" + path + "\" is " + Types.describe(field) + ", which "
                    + raw(target).getSimpleName() + " cannot hold.");
        }
        boolean primitive = raw(target).isPrimitive();
        return row -> {
            if (primitive && column.isNull(row)) {
                throw new GpuException("Column \"" + path + "\" holds a null, which " + target + " cannot hold. Use "
                        + boxed(target).getSimpleName() + ".");
            }
            return column.isNull(row) ? null : values.at(row);
        };
    }

    /** Returns null if the target cannot hold the column's values. */
    private static @Nullable Reader values(Field field, HostColumn column, Type target, String path) {
        Class<?> wanted = boxed(target);
        BiFunction<Class<?>, Reader, @Nullable Reader> as =
                (natural, reader) -> wanted.isAssignableFrom(natural) ? reader : null;
        ArrowType type = field.getType();
        return switch (type.getTypeID()) {
            case Bool -> as.apply(Boolean.class, row -> column.getLong(row) != 0);
            case Int -> integers(column, ((ArrowType.Int) type).getIsSigned(), wanted);
            case FloatingPoint -> floats(column, wanted);
            case Decimal ->
                as.apply(
                        BigDecimal.class,
                        row -> new BigDecimal(
                                littleEndian(column.getBytes(row)), ((ArrowType.Decimal) type).getScale()));
            case Utf8 -> texts(column, wanted, path);
            case Binary, FixedSizeBinary ->
                wanted == UUID.class && type.equals(Uuids.TYPE)
                        ? row -> Uuids.fromBytes(column.getBytes(row))
                        : as.apply(byte[].class, column::getBytes);
            case Date -> as.apply(LocalDate.class, row -> LocalDate.ofEpochDay(column.getLong(row)));
            case Time ->
                as.apply(
                        LocalTime.class,
                        row -> LocalTime.MIDNIGHT.plus(span(column.getLong(row), ((ArrowType.Time) type).getUnit())));
            case Duration ->
                as.apply(Duration.class, row -> span(column.getLong(row), ((ArrowType.Duration) type).getUnit()));
            case Timestamp -> {
                ArrowType.Timestamp timestamp = (ArrowType.Timestamp) type;
                IntFunction<Instant> instant =
                        row -> Instant.EPOCH.plus(span(column.getLong(row), timestamp.getUnit()));
                boolean marked = UtcTimestamps.isMarked(field);
                if (wanted == OffsetDateTime.class && (marked || timestamp.getTimezone() != null)) {
                    ZoneId zone = marked ? ZoneOffset.UTC : zone(timestamp.getTimezone(), path);
                    yield row -> OffsetDateTime.ofInstant(instant.apply(row), zone);
                }
                yield timestamp.getTimezone() == null && !(wanted == Instant.class && marked)
                        ? as.apply(
                                LocalDateTime.class, row -> LocalDateTime.ofInstant(instant.apply(row), ZoneOffset.UTC))
                        : as.apply(Instant.class, instant::apply);
            }
            case Struct ->
                wanted.isRecord() || wanted == Object.class
                        ? struct(field.getChildren(), column.children(), wanted, path + ".")
                        : null;
            case List ->
                wanted.isAssignableFrom(List.class)
                        ? lists(column, reader(field.getChildren().get(0), column.child(0), parameter(target, 0), path))
                        : arrays(field.getChildren().get(0), column, wanted, path);
            case Map ->
                wanted.isAssignableFrom(Map.class) ? maps(field.getChildren().get(0), column, target, path) : null;
            default -> row -> null;
        };
    }

    private static @Nullable Reader integers(HostColumn column, boolean signed, Class<?> wanted) {
        int width = column.layout().width();
        int needed = Integer.numberOfTrailingZeros(width) + (signed ? 0 : 1);
        int chosen = wanted.isAssignableFrom(INTEGERS.get(needed)) ? needed : INTEGERS.indexOf(wanted);
        return chosen < needed
                ? null
                : row -> {
                    long value = NumberCells.integer(column, signed, row);
                    return switch (chosen) {
                        case 0 -> (Object) (byte) value;
                        case 1 -> (Object) (short) value;
                        case 2 -> (Object) (int) value;
                        case 3 -> (Object) value;
                        default -> signed ? BigInteger.valueOf(value) : new BigInteger(Long.toUnsignedString(value));
                    };
                };
    }

    private static @Nullable Reader floats(HostColumn column, Class<?> wanted) {
        if (column.layout().width() < 8 && wanted.isAssignableFrom(Float.class)) {
            return row -> (float) NumberCells.floating(column, row);
        }
        return wanted.isAssignableFrom(Double.class) ? row -> NumberCells.floating(column, row) : null;
    }

    private static @Nullable Reader texts(HostColumn column, Class<?> wanted, String path) {
        Function<String, @Nullable Object> parse;
        if (wanted.isAssignableFrom(String.class)) {
            parse = text -> text;
        } else if (wanted == UUID.class) {
            parse = Uuids::parse;
        } else if (wanted.isEnum()) {
            Map<String, Object> constants = Stream.of(wanted.getEnumConstants())
                    .collect(Collectors.toMap(constant -> ((Enum<?>) constant).name(), constant -> constant));
            parse = constants::get;
        } else {
            return null;
        }
        return row -> {
            String text = new String(column.getBytes(row), UTF_8);
            Object value = parse.apply(text);
            if (value == null) {
                String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
                throw new GpuException("Column \"" + path + "\" holds \"" + shown + "\", which "
                        + wanted.getSimpleName() + " cannot hold.");
            }
            return value;
        };
    }

    private static ZoneId zone(String name, String path) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new GpuException(
                    "Column \"" + path + "\" has the unknown time zone \"" + name + "\". Use Instant.", e);
        }
    }

    private static BigInteger littleEndian(byte[] bytes) {
        byte[] reversed = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            reversed[i] = bytes[bytes.length - 1 - i];
        }
        return new BigInteger(reversed);
    }

    private static Duration span(long count, org.apache.arrow.vector.types.TimeUnit unit) {
        long perSecond = Types.unitsPerSecond(unit);
        return Duration.ofSeconds(count / perSecond, count % perSecond * (1_000_000_000 / perSecond));
    }

    private static Reader lists(HostColumn column, Reader elements) {
        return row -> IntStream.range(column.offset(row), column.offset(row + 1))
                .mapToObj(elements::at)
                .toList();
    }

    private static @Nullable Reader arrays(Field element, HostColumn column, Class<?> wanted, String path) {
        PrimitiveArray kind = PrimitiveArray.of(wanted);
        if (kind != null) {
            ArrayReader arrays = ArrayReader.of(kind, element.getType(), column, path);
            return arrays == null ? null : arrays::at;
        } else if (!Object[].class.isAssignableFrom(wanted)) {
            return null;
        }
        Reader elements = reader(element, column.child(0), wanted.getComponentType(), path);
        return row -> {
            int from = column.offset(row);
            @Nullable
            Object[] array = (Object[]) Array.newInstance(wanted.getComponentType(), column.offset(row + 1) - from);
            for (int i = 0; i < array.length; i++) {
                array[i] = elements.at(from + i);
            }
            return array;
        };
    }

    private static Reader maps(Field entries, HostColumn column, Type target, String path) {
        Reader keys =
                reader(entries.getChildren().get(0), column.child(0).child(0), parameter(target, 0), path + ".key");
        Reader values =
                reader(entries.getChildren().get(1), column.child(0).child(1), parameter(target, 1), path + ".value");
        return row -> {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = column.offset(row); i < column.offset(row + 1); i++) {
                map.put(keys.at(i), values.at(i));
            }
            return Collections.unmodifiableMap(map);
        };
    }
}
