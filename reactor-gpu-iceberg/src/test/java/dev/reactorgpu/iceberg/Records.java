package dev.reactorgpu.iceberg;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampNanoType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.ByteBuffers;
import reactor.core.publisher.Flux;

/** Makes the values of Iceberg's generic records, and gives them the plain form of {@link dev.reactorgpu.testing.Values}. */
final class Records {
    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "NULL",
            "a/b%2F c=",
            "größe",
            "日本語のテキストはとても長いのです、本当に。",
            "😀😀😀",
            "zebra crossing, with a long tail");

    private Records() {}

    static Record of(Schema schema, Object... values) {
        Record record = GenericRecord.create(schema);
        IntStream.range(0, values.length).forEach(i -> record.set(i, values[i]));
        return record;
    }

    static Record random(StructType type, Random random) {
        Record record = GenericRecord.create(type);
        for (int i = 0; i < type.fields().size(); i++) {
            record.set(i, random(type.fields().get(i), random));
        }
        return record;
    }

    /** Values often repeat, and lie on both sides of zero. */
    static Object random(NestedField field, Random random) {
        if (field.isOptional() && random.nextInt(6) == 0) {
            return null;
        }
        Type type = field.type();
        long number = random.nextInt(4) == 0 ? random.nextInt() : random.nextInt(9) - 4;
        LocalDateTime time = LocalDateTime.ofEpochSecond(
                        Math.abs(number) < 5 ? number * 3600 : number, 0, ZoneOffset.UTC)
                .minusNanos(2000L * random.nextInt(2));
        byte[] bytes = new byte[type instanceof FixedType fixed ? fixed.length() : (int) Math.abs(number % 24)];
        new Random(number).nextBytes(bytes);
        return switch (type.typeId()) {
            case BOOLEAN -> random.nextBoolean();
            case INTEGER -> (int) number;
            case LONG -> Math.abs(number) < 5 ? number : number << 20;
            case FLOAT -> number == 4 ? Float.NaN : number / 4f;
            case DOUBLE -> number == 4 ? Double.NaN : number / 4d;
            case DECIMAL ->
                new BigDecimal(
                        BigInteger.valueOf(number)
                                .pow(3)
                                .remainder(BigInteger.TEN.pow(((DecimalType) type).precision() - 1)),
                        ((DecimalType) type).scale());
            case DATE -> time.toLocalDate();
            case TIME -> time.toLocalTime();
            case TIMESTAMP -> ((TimestampType) type).shouldAdjustToUTC() ? time.atOffset(ZoneOffset.UTC) : time;
            case TIMESTAMP_NANO ->
                ((TimestampNanoType) type).shouldAdjustToUTC()
                        ? time.minusNanos(7).atOffset(ZoneOffset.UTC)
                        : time.plusNanos(7);
            case STRING -> TEXTS.get(random.nextInt(TEXTS.size()));
            case UUID -> UUID.nameUUIDFromBytes(bytes);
            case FIXED -> bytes;
            case BINARY -> ByteBuffer.wrap(bytes);
            case STRUCT -> random(type.asStructType(), random);
            case LIST ->
                Stream.generate(() -> random(type.asListType().fields().get(0), random))
                        .limit(random.nextInt(4))
                        .toList();
            case MAP -> {
                Map<Object, Object> map = new LinkedHashMap<>();
                for (int i = random.nextInt(3); i > 0; i--) {
                    map.put(
                            random(type.asMapType().fields().get(0), random),
                            random(type.asMapType().fields().get(1), random));
                }
                yield map;
            }
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    static List<List<Object>> plain(Schema schema, List<Record> records) {
        return records.stream().map(record -> plain(schema.asStruct(), record)).toList();
    }

    private static List<Object> plain(StructType type, Record record) {
        return type.fields().stream()
                .map(field -> plainValue(field.type(), record.getField(field.name())))
                .toList();
    }

    private static Object plainValue(Type type, Object value) {
        // Iceberg's reader leaves a partition's nanoseconds a number.
        if (value == null || value instanceof Long) {
            return value;
        }
        return switch (type.typeId()) {
            case INTEGER -> ((Integer) value).longValue();
            case DATE -> ((LocalDate) value).toEpochDay();
            case TIME -> ((LocalTime) value).toNanoOfDay() / 1000;
            case TIMESTAMP, TIMESTAMP_NANO -> {
                Instant instant = value instanceof LocalDateTime local
                        ? local.toInstant(ZoneOffset.UTC)
                        : ((OffsetDateTime) value).toInstant();
                yield Duration.between(Instant.EPOCH, instant).toNanos() / (type instanceof TimestampType ? 1000 : 1);
            }
            case UUID -> value.toString().replace("-", "");
            case FIXED, BINARY ->
                HexFormat.of()
                        .formatHex(
                                value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : (byte[]) value);
            case STRUCT -> plain(type.asStructType(), (Record) value);
            case LIST ->
                ((List<?>) value)
                        .stream()
                                .map(element -> plainValue(type.asListType().elementType(), element))
                                .toList();
            case MAP ->
                ((Map<?, ?>) value)
                        .entrySet().stream()
                                .map(entry -> Arrays.asList(
                                        plainValue(type.asMapType().keyType(), entry.getKey()),
                                        plainValue(type.asMapType().valueType(), entry.getValue())))
                                .toList();
            default -> value;
        };
    }

    /** The records as tables without field ids, as a user's would be. */
    static Flux<GpuTable> tables(Rig rig, Schema schema, List<Record> records) {
        List<Field> fields = schema.columns().stream()
                .map(column -> ArrowSchemas.field(column, "test"))
                .toList();
        return rig.tables(
                new org.apache.arrow.vector.types.pojo.Schema(
                        dev.reactorgpu.internal.host.Types.withoutMetadata(fields)),
                plain(schema, records),
                50);
    }
}
