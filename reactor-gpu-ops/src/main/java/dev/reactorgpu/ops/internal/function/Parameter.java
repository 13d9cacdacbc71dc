package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;

/** What a function accepts in one place, and the cast that it adds there. A null without a type fits all but the constants. */
public enum Parameter {
    ANY,
    /** A uint64 becomes a decimal. */
    COMPARABLE,
    /** The same, or a value of any other type as it is. */
    VALUE,
    BOOLEAN,
    /** An integer, a decimal or a float, in its own type. */
    NUMBER,
    /** A number as before, a duration, a date or a timestamp. */
    NUMBER_OR_TIME,
    /** Any number, as a float64. */
    FLOAT,
    /** An integer in its own type, even a uint64. */
    INTEGER,
    INT32,
    INT64,
    STRING,
    /** A date or a timestamp. */
    MOMENT,
    /** The same, as the date in its zone. */
    DATE,
    /** A list of any type, but not a map. */
    LIST,
    /** A list of floats, in its own type. */
    VECTOR,
    CONSTANT_STRING,
    CONSTANT_INTEGER,
    /** A null that stands for its type. */
    TYPE;

    Term coerce(TermBuilder t, Term argument) {
        return switch (this) {
            case ANY, TYPE -> argument;
            case COMPARABLE -> t.comparable(argument);
            case VALUE -> argument.type().isComparable() ? t.comparable(argument) : argument;
            case BOOLEAN -> t.condition(argument);
            case NUMBER -> t.number(argument);
            case NUMBER_OR_TIME ->
                Moments.isDuration(argument.type()) || Moments.isMoment(argument.type())
                        ? argument
                        : t.number(argument);
            case FLOAT -> t.floating(argument);
            case INTEGER -> argument.type().is(ValueType.Kind.INTEGER) ? argument : t.expect(argument, ValueType.INT64);
            case INT32 -> t.expect(argument, ValueType.INT32);
            case INT64 -> t.expect(argument, ValueType.INT64);
            case STRING -> t.expect(argument, ValueType.STRING);
            case MOMENT -> Moments.require(t, argument);
            case DATE -> t.cast(Moments.require(t, argument), ValueType.DATE);
            case LIST -> list(t, argument);
            case VECTOR -> vector(t, argument);
            case CONSTANT_STRING -> constant(t, t.expect(argument, ValueType.STRING));
            case CONSTANT_INTEGER -> constant(t, t.expect(argument, ValueType.INT64));
        };
    }

    private static Term list(TermBuilder t, Term argument) {
        if (argument.type().is(ValueType.Kind.NULL)) {
            return t.cast(argument, ValueType.listOf(ValueType.NULL));
        } else if (!argument.type().is(ValueType.Kind.LIST) || argument.type().isMap()) {
            throw t.error(argument + " is " + argument.type() + ", but a list is needed");
        }
        return argument;
    }

    private static Term vector(TermBuilder t, Term argument) {
        if (argument.type().is(ValueType.Kind.NULL)) {
            return t.cast(argument, ValueType.listOf(ValueType.FLOAT32));
        } else if (!argument.type().isVector()) {
            throw t.error(argument + " is " + argument.type() + ", but a list of floats is needed");
        }
        return argument;
    }

    private static Term constant(TermBuilder t, Term argument) {
        if (!(argument instanceof Literal literal) || literal.value() == null) {
            throw t.error(argument + " must be a constant that is not null");
        }
        return Placeholder.fixed(List.of(argument)).get(0);
    }
}
