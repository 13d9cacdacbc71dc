package dev.reactorgpu.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Spells tables of any types in DuckDB's SQL. Rows are in the form of {@link dev.reactorgpu.testing.Values}. */
final class SqlRows {
    static final long MICROS_IN_SECOND = 1_000_000;

    private SqlRows() {}

    static String create(String table, Schema schema, List<List<Object>> rows) {
        List<Field> fields = schema.getFields();
        String create = "CREATE TABLE " + table + " (" + declarations(fields) + ")";
        return rows.isEmpty()
                ? create
                : create + "; INSERT INTO " + table + " VALUES "
                        + join(rows.size(), row -> "(" + constants(fields, rows.get(row)) + ")");
    }

    private static String declarations(List<Field> fields) {
        return join(fields.size(), i -> '"' + fields.get(i).getName() + "\" " + sqlType(fields.get(i)));
    }

    private static String sqlType(Field field) {
        ValueType type = ValueType.of(field);
        List<Field> children = field.getChildren();
        return switch (field.getType().getTypeID()) {
            case Bool -> "BOOLEAN";
            case Int ->
                (type.isUnsigned() ? "U" : "")
                        + List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
                                .get(Integer.numberOfTrailingZeros(type.width()));
            case FloatingPoint -> type.width() == 4 ? "FLOAT" : "DOUBLE";
            case Utf8 -> "TEXT";
            case Binary -> "BLOB";
            case Timestamp -> {
                ArrowType.Timestamp timestamp = (ArrowType.Timestamp) field.getType();
                yield timestamp.getTimezone() != null
                        ? "TIMESTAMPTZ"
                        : timestamp.getUnit() == TimeUnit.NANOSECOND ? "TIMESTAMP_NS" : "TIMESTAMP";
            }
            case Duration -> "INTERVAL";
            case List -> sqlType(children.get(0)) + "[]";
            case Struct -> "STRUCT(" + declarations(children) + ")";
            case Map ->
                "MAP(" + join(2, i -> sqlType(children.get(0).getChildren().get(i))) + ")";
            default -> type.toString();
        };
    }

    private static String constants(List<Field> fields, List<?> values) {
        return join(fields.size(), i -> constant(fields.get(i), values.get(i)));
    }

    private static String constant(Field field, Object value) {
        if (value == null) {
            return "NULL::" + sqlType(field);
        }
        ValueType type = ValueType.of(field);
        String sql = switch (field.getType().getTypeID()) {
            case Int ->
                type.isUnsigned()
                        ? BigInteger.valueOf(((Number) value).longValue())
                                .mod(BigInteger.ONE.shiftLeft(Byte.SIZE * type.width()))
                                .toString()
                        : value.toString();
            case Utf8 -> "decode(unhex('" + HexFormat.of().formatHex(((String) value).getBytes(UTF_8)) + "'))";
            case Binary -> "unhex('" + value + "')";
            case Date -> "DATE '1970-01-01' + " + value;
            case Timestamp -> {
                ArrowType.Timestamp timestamp = (ArrowType.Timestamp) field.getType();
                yield timestamp.getTimezone() == null && timestamp.getUnit() == TimeUnit.NANOSECOND
                        ? "make_timestamp_ns(" + value + ")"
                        : (timestamp.getTimezone() == null ? "make_timestamp(" : "make_timestamptz(")
                                + micros(value, timestamp.getUnit()) + "::BIGINT)";
            }
            case Duration -> "to_microseconds(" + micros(value, ((ArrowType.Duration) field.getType()).getUnit()) + ")";
            case List, Map -> {
                List<?> elements = (List<?>) value;
                Field element = field.getChildren().get(0);
                String list = "[" + join(elements.size(), i -> constant(element, elements.get(i))) + "]";
                yield field.getType() instanceof ArrowType.Map
                        ? "map_from_entries(" + list + "::" + sqlType(element) + "[])"
                        : list;
            }
            case Struct -> "row(" + constants(field.getChildren(), (List<?>) value) + ")";
            default -> "'" + (value instanceof BigDecimal decimal ? decimal.toPlainString() : value) + "'";
        };
        return "(" + sql + ")::" + sqlType(field);
    }

    private static String micros(Object count, TimeUnit unit) {
        return "("
                + BigInteger.valueOf((Long) count)
                        .multiply(BigInteger.valueOf(MICROS_IN_SECOND))
                        .divide(BigInteger.valueOf(Types.unitsPerSecond(unit)))
                + ")";
    }

    static String join(int count, IntFunction<String> part) {
        return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(", "));
    }
}
