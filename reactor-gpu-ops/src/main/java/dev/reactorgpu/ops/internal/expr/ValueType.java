package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** An Arrow type as expressions see it. Two are equal if they differ only in names of columns, nullability or metadata. */
public final class ValueType implements Serializable {
    public static final int MAX_PRECISION = 38;
    public static final ValueType NULL = of(ArrowType.Null.INSTANCE);
    public static final ValueType BOOL = of(ArrowType.Bool.INSTANCE);
    public static final ValueType INT32 = integer(4);
    public static final ValueType INT64 = integer(8);
    public static final ValueType FLOAT32 = of(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
    public static final ValueType FLOAT64 = of(new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE));
    public static final ValueType STRING = of(ArrowType.Utf8.INSTANCE);
    public static final ValueType DATE = of(new ArrowType.Date(DateUnit.DAY));

    /** What can be done with a value. Times and durations are {@code TICKS}, and an {@code OPAQUE} value is only carried. */
    public enum Kind {
        NULL,
        BOOL,
        INTEGER,
        DECIMAL,
        FLOAT,
        STRING,
        BINARY,
        DATE,
        TIMESTAMP,
        TICKS,
        LIST,
        STRUCT,
        OPAQUE
    }

    private final Field field;
    private final String text;
    private final int width;
    private final Kind kind;
    private final ValueType[] parts;

    private ValueType(Field field) {
        this.field = field;
        text = Types.describe(field);
        width = Layout.of(field).width();
        kind = switch (field.getType().getTypeID()) {
            case Null -> Kind.NULL;
            case Bool -> Kind.BOOL;
            case Int -> Kind.INTEGER;
            case Decimal -> width == 0 || scale() < 0 || scale() > MAX_PRECISION ? Kind.OPAQUE : Kind.DECIMAL;
            case FloatingPoint -> width == 2 ? Kind.OPAQUE : Kind.FLOAT;
            case Utf8 -> Kind.STRING;
            case Binary, FixedSizeBinary -> Kind.BINARY;
            case Date -> Kind.DATE;
            case Timestamp -> Kind.TIMESTAMP;
            case Time, Duration -> Kind.TICKS;
            case List, Map -> Kind.LIST;
            default -> Kind.STRUCT;
        };
        parts = field.getChildren().stream().map(ValueType::of).toArray(ValueType[]::new);
    }

    public static ValueType of(Field field) {
        return new ValueType(field);
    }

    public static ValueType of(ArrowType type) {
        return new ValueType(Field.nullable("value", type));
    }

    public static ValueType integer(int width) {
        return of(new ArrowType.Int(8 * width, true));
    }

    /** A precision above the largest is cut down to it. */
    public static ValueType decimal(int precision, int scale) {
        return of(Types.decimal(Math.max(1, Math.min(MAX_PRECISION, Math.max(precision, scale))), scale));
    }

    public static ValueType listOf(ValueType element) {
        return of(Types.list("value", true, element.field("element")));
    }

    public static ValueType structOf(List<String> names, List<ValueType> types) {
        return of(Types.struct(
                "value",
                true,
                IntStream.range(0, names.size())
                        .mapToObj(i -> types.get(i).field(names.get(i)))
                        .toList()));
    }

    /** A nullable column of this type. */
    public Field field(String name) {
        return new Field(name, FieldType.nullable(field.getType()), field.getChildren());
    }

    public ArrowType arrow() {
        return field.getType();
    }

    public List<Field> children() {
        return field.getChildren();
    }

    /** The type of a list's elements. */
    public ValueType element() {
        return parts[0];
    }

    /** The types of the children. */
    public List<ValueType> parts() {
        return List.of(parts);
    }

    /** The names of the children. */
    public List<String> names() {
        return children().stream().map(Field::getName).toList();
    }

    public boolean isMap() {
        return arrow() instanceof ArrowType.Map;
    }

    public boolean isNested() {
        return kind == Kind.LIST || kind == Kind.STRUCT;
    }

    /** Whether it is a list of floats of any precision. */
    public boolean isVector() {
        return kind == Kind.LIST && children().get(0).getType() instanceof ArrowType.FloatingPoint;
    }

    public Kind kind() {
        return kind;
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    /** The bytes of one value, or 0 if they vary. */
    public int width() {
        return width;
    }

    public boolean isExact() {
        return kind == Kind.INTEGER || kind == Kind.DECIMAL;
    }

    public boolean isNumber() {
        return isExact() || kind == Kind.FLOAT;
    }

    /** Whether values can be compared, and so be keys. */
    public boolean isComparable() {
        return kind != Kind.LIST && kind != Kind.STRUCT && kind != Kind.OPAQUE;
    }

    public boolean isUnsigned() {
        return arrow() instanceof ArrowType.Int integer && !integer.getIsSigned();
    }

    public int scale() {
        return arrow() instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
    }

    /** The digits of the largest value of an exact type. */
    public int precision() {
        return arrow() instanceof ArrowType.Decimal decimal
                ? decimal.getPrecision()
                : largest().precision();
    }

    public BigDecimal largest() {
        BigInteger limit = kind == Kind.DECIMAL
                ? BigInteger.TEN.pow(precision())
                : BigInteger.ONE.shiftLeft(8 * width - (isUnsigned() ? 0 : 1));
        return new BigDecimal(limit.subtract(BigInteger.ONE), scale());
    }

    public BigDecimal smallest() {
        if (kind == Kind.DECIMAL) {
            return largest().negate();
        }
        return isUnsigned() ? BigDecimal.ZERO : largest().negate().subtract(BigDecimal.ONE);
    }

    /** Whether every value of the other exact type is also one of this exact type. */
    public boolean holds(ValueType other) {
        return scale() >= other.scale()
                && largest().compareTo(other.largest()) >= 0
                && smallest().compareTo(other.smallest()) <= 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        // A field's name can look like further fields.
        return other instanceof ValueType type && text.equals(type.text) && Arrays.equals(parts, type.parts);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
