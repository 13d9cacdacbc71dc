package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Spells a plan's predicates as Iceberg's expressions. Each holds wherever the predicate does, and what has no safe spelling is true. */
public final class Filters {
    private Filters() {}

    static Expression of(TableVersion version, List<ColumnPredicate> predicates) {
        return predicates.stream()
                .map(predicate -> of(version, predicate))
                .reduce(Expressions.alwaysTrue(), Expressions::and);
    }

    private static Expression of(TableVersion version, ColumnPredicate predicate) {
        if (predicate instanceof ColumnPredicate.Junction junction) {
            Expression left = of(version, junction.left());
            Expression right = of(version, junction.right());
            return junction.both() ? Expressions.and(left, right) : Expressions.or(left, right);
        }
        ColumnPredicate.Comparison comparison = (ColumnPredicate.Comparison) predicate;
        NestedField column = version.schema().asStruct().field(comparison.column());
        if (column == null) {
            return Expressions.alwaysTrue();
        }
        Operation operation = switch (comparison.test()) {
            case EQUAL -> Operation.EQ;
            case LESS -> Operation.LT;
            case LESS_OR_EQUAL -> Operation.LT_EQ;
            case GREATER -> Operation.GT;
            case GREATER_OR_EQUAL -> Operation.GT_EQ;
            case IN -> Operation.IN;
            case IS_NULL -> Operation.IS_NULL;
            case IS_NOT_NULL -> Operation.NOT_NULL;
        };
        List<Object> values = comparison.values().stream()
                .flatMap(value -> Stream.ofNullable(valueOf(column.type(), value)))
                .toList();
        return values.size() < comparison.values().size()
                ? Expressions.alwaysTrue()
                : test(version, column.fieldId(), operation, values);
    }

    /** Takes values in Iceberg's internal form. */
    public static Expression test(TableVersion version, int fieldId, Operation operation, List<Object> values) {
        Schema latest = version.metadata().schema();
        NestedField column = latest.findField(fieldId);
        if (column == null || !isOrderedAlike(column.type())) {
            return Expressions.alwaysTrue();
        }
        String name = latest.findColumnName(fieldId);
        if (operation == Operation.IS_NULL || operation == Operation.NOT_NULL) {
            return Expressions.predicate(operation, name);
        } else if (column.type().typeId() == Type.TypeID.TIMESTAMP_NANO) {
            // A bare number would be taken for microseconds.
            return operation == Operation.IN
                    ? Expressions.alwaysTrue()
                    : Expressions.predicate(operation, name, Expressions.nanos((Long) values.get(0)));
        }
        return Expressions.predicate(operation, name, values);
    }

    /** For us NaN is the greatest float and the zeros are equal. Iceberg's releases disagree on the order of UUIDs. */
    private static boolean isOrderedAlike(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN, INTEGER, LONG, DECIMAL, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO, STRING, BINARY -> true;
            default -> false;
        };
    }

    /** Null unless the constant counts in the column's own unit. */
    private static @Nullable Object valueOf(Type column, Term.Literal literal) {
        Object value = literal.value();
        ArrowType type = literal.type().arrow();
        TimeUnit unit = type instanceof ArrowType.Timestamp timestamp
                ? timestamp.getUnit()
                : type instanceof ArrowType.Time time ? time.getUnit() : null;
        return switch (column.typeId()) {
            case BOOLEAN -> value;
            case INTEGER, LONG -> literal.type().is(ValueType.Kind.INTEGER) ? value : null;
            case DECIMAL ->
                value instanceof BigDecimal decimal && decimal.scale() <= ((DecimalType) column).scale()
                        ? decimal.setScale(((DecimalType) column).scale())
                        : null;
            case DATE ->
                literal.type().is(ValueType.Kind.DATE) && value instanceof Long days
                        ? Integer.valueOf(days.intValue())
                        : null;
            case TIME, TIMESTAMP -> unit == TimeUnit.MICROSECOND ? value : null;
            case TIMESTAMP_NANO -> unit == TimeUnit.NANOSECOND ? value : null;
            case STRING -> Values.mayBeGarbled(value) ? null : value;
            case BINARY ->
                literal.type().is(ValueType.Kind.BINARY) && value instanceof String bytes
                        ? ByteBuffer.wrap(bytes.getBytes(StandardCharsets.ISO_8859_1))
                        : null;
            default -> null;
        };
    }
}
