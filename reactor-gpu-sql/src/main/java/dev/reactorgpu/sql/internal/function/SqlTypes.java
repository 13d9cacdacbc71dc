package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.sql.internal.parser.Name;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The names of SQL's types, and the casts that a query does not have to write. */
public final class SqlTypes {
    private static final Pattern TYPE = Pattern.compile("([^(\\[]+)(?:\\(([0-9]{1,9})(?:,([0-9]{1,9}))?\\))?(\\[])?");
    private static final Pattern DAY = Pattern.compile("[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}");
    private static final Pattern NUMERAL = Pattern.compile("[+-]?[0-9]{1,38}(\\.[0-9]{1,38})?");
    private static final List<TimeUnit> UNITS =
            List.of(TimeUnit.SECOND, TimeUnit.MILLISECOND, TimeUnit.MICROSECOND, TimeUnit.NANOSECOND);
    private static final Map<String, ValueType> NAMED = new TreeMap<>();
    private static final ValueType TIMESTAMP = timestamp(TimeUnit.MICROSECOND, null);

    static {
        name("BOOLEAN BOOL", ValueType.BOOL);
        name("TINYINT INT1", ValueType.integer(1));
        name("SMALLINT INT2 INT16", ValueType.integer(2));
        name("INTEGER INT INT4 INT32", ValueType.INT32);
        name("BIGINT INT8 INT64 LONG", ValueType.INT64);
        name("UTINYINT", ValueType.of(new ArrowType.Int(8, false)));
        name("USMALLINT", ValueType.of(new ArrowType.Int(16, false)));
        name("UINTEGER UINT", ValueType.of(new ArrowType.Int(32, false)));
        name("UBIGINT", ValueType.of(new ArrowType.Int(64, false)));
        name("HUGEINT", ValueType.decimal(ValueType.MAX_PRECISION, 0));
        name("DECIMAL NUMERIC DEC", ValueType.decimal(18, 3));
        name("REAL FLOAT FLOAT4 FLOAT32", ValueType.FLOAT32);
        name("DOUBLE FLOAT8 FLOAT64", ValueType.FLOAT64);
        name("VARCHAR TEXT STRING CHAR CHARACTER", ValueType.STRING);
        name("BLOB BYTEA BINARY VARBINARY", ValueType.of(ArrowType.Binary.INSTANCE));
        name("DATE", ValueType.DATE);
        name("TIMESTAMP DATETIME", TIMESTAMP);
        name("TIMESTAMP_S", timestamp(TimeUnit.SECOND, null));
        name("TIMESTAMP_MS", timestamp(TimeUnit.MILLISECOND, null));
        name("TIMESTAMP_NS", timestamp(TimeUnit.NANOSECOND, null));
        name("TIMESTAMPTZ", timestamp(TimeUnit.MICROSECOND, "UTC"));
    }

    private SqlTypes() {}

    private static void name(String names, ValueType type) {
        Stream.of(names.split(" ")).forEach(name -> NAMED.put(name, type));
    }

    private static ValueType timestamp(TimeUnit unit, @Nullable String zone) {
        return ValueType.of(new ArrowType.Timestamp(unit, zone));
    }

    /** Takes a name in upper case, which numbers in parentheses and then {@code []} may follow. */
    public static ValueType named(String text) {
        Matcher parts = TYPE.matcher(text);
        ValueType type = parts.matches() ? NAMED.get(parts.group(1)) : null;
        if (type == null) {
            throw new GpuException(new Name(text, false).unknown("type", NAMED.keySet()));
        } else if (parts.group(2) != null && !type.is(Kind.STRING)) {
            int precision = Integer.parseInt(parts.group(2));
            int scale = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
            if (type.arrow() instanceof ArrowType.Timestamp time && precision <= 9) {
                type = timestamp(UNITS.get((precision + 2) / 3), time.getTimezone());
            } else if (type.is(Kind.DECIMAL)
                    && precision >= Math.max(1, scale)
                    && precision <= ValueType.MAX_PRECISION) {
                type = ValueType.decimal(precision, scale);
            } else {
                throw new GpuException("The type " + text + " is not supported.");
            }
        }
        return parts.group(4) == null ? type : ValueType.listOf(type);
    }

    /** A constant for a date may leave out leading zeros, and may have a time. */
    public static Term cast(TermBuilder t, Term value, ValueType type) {
        if (type.is(Kind.DATE) && isText(value)) {
            return t.cast(moment(t, value), type);
        }
        boolean ofElements = type.isVector() && value.type().isVector();
        return call(t, "cast", value, Literal.nullOf(ofElements ? type.element() : type));
    }

    static boolean hasZone(ValueType type) {
        return type.arrow() instanceof ArrowType.Timestamp time && time.getTimezone() != null;
    }

    private static boolean isText(Term term) {
        return term instanceof Literal literal && literal.type().is(Kind.STRING) && literal.value() != null;
    }

    /** Takes a constant string for the date or the timestamp that it spells, and leaves anything else as it is. */
    static Term moment(TermBuilder t, Term value) {
        if (!isText(value)) {
            return value;
        }
        boolean isDay = spells(value, DAY);
        return parsed(
                t, value, isDay ? call(t, "parse_date", value, Literal.of("%Y-%m-%d")) : t.cast(value, TIMESTAMP));
    }

    private static boolean spells(Term text, Pattern form) {
        return Placeholder.observe(
                List.of(text),
                values -> form.matcher((String) requireNonNull(((Literal) values.get(0)).value()))
                        .matches());
    }

    /** A cast of a constant stays a call only if it fails, and that must not wait for a row. */
    private static Term parsed(TermBuilder t, Term text, Term value) {
        if (!(value instanceof Literal)) {
            throw t.error(text + " does not spell a value of " + value.type());
        }
        return value;
    }

    /** For values that are compared or chosen from: a constant string or local time takes the kind of the others. */
    public static List<Term> alike(TermBuilder t, List<Term> values) {
        ValueType type = values.stream()
                .map(Term::type)
                .filter(other -> !other.is(Kind.STRING) && !other.is(Kind.NULL))
                .min(Comparator.comparing(other -> !hasZone(other)))
                .orElse(null);
        return type == null
                ? values
                : values.stream().map(value -> like(t, value, type)).toList();
    }

    private static Term like(TermBuilder t, Term value, ValueType type) {
        if (value instanceof Literal && value.type().is(Kind.TIMESTAMP) && hasZone(type) && !hasZone(value.type())) {
            return call(t, "assume_zone", value, Literal.of(((ArrowType.Timestamp) type.arrow()).getTimezone()));
        } else if (!isText(value)) {
            return value;
        } else if (type.isNumber()) {
            return type.isExact() && spells(value, NUMERAL)
                    ? Literals.of(new BigDecimal(Definitions.text(t, value))).literal()
                    : parsed(t, value, t.cast(value, ValueType.FLOAT64));
        } else if (type.arrow() instanceof ArrowType.Timestamp time) {
            return parsed(
                    t,
                    value,
                    t.cast(
                            value,
                            timestamp(
                                    time.getUnit() == TimeUnit.NANOSECOND ? time.getUnit() : TimeUnit.MICROSECOND,
                                    time.getTimezone())));
        }
        return type.is(Kind.DATE)
                ? moment(t, value)
                : type.is(Kind.BOOL) ? parsed(t, value, t.cast(value, type)) : value;
    }
}
