package dev.reactorgpu.ops.internal.expr;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Types;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** An expression whose types have been checked. {@link Terms} makes them. */
public sealed interface Term extends Serializable {

    ValueType type();

    /** A column of the input. */
    record Column(String name, ValueType type) implements Term {
        public static Column of(Schema schema, String name) {
            return new Column(name, ValueType.of(schema.getFields().get(Types.indexOf(schema, name))));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** A constant, in the form that {@link Scalars} describes. */
    record Literal(@Nullable Object value, ValueType type) implements Term {
        public static final Literal TRUE = new Literal(true, ValueType.BOOL);
        public static final Literal FALSE = new Literal(false, ValueType.BOOL);

        public static Literal of(long value) {
            return new Literal(value, ValueType.INT64);
        }

        public static Literal of(double value) {
            return new Literal(value, ValueType.FLOAT64);
        }

        public static Literal of(String value) {
            return new Literal(value, ValueType.STRING);
        }

        public static Literal of(BigDecimal value) {
            return new Literal(value, ValueType.decimal(value.precision(), value.scale()));
        }

        @Override
        public String toString() {
            if (value instanceof Long days && type.is(ValueType.Kind.DATE)) {
                return LocalDate.ofEpochDay(days).toString();
            }
            return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
        }
    }

    /**
     * An operation.
     *
     * @param source the expression that the user wrote, for errors
     */
    record Call(Op op, List<Term> arguments, ValueType type, String source) implements Term {
        public Term argument(int index) {
            return arguments.get(index);
        }

        /** The value of an argument that is a literal and not null. */
        public Object constant(int index) {
            return requireNonNull(((Literal) argument(index)).value());
        }

        /** Whether some values of the arguments make this operation fail. */
        public boolean isChecked() {
            ValueType from = argument(0).type();
            return switch (op) {
                case ADD, SUBTRACT, MULTIPLY ->
                    type.is(ValueType.Kind.INTEGER) || (type.isExact() && type.precision() == ValueType.MAX_PRECISION);
                case NEGATE, ABS -> type.is(ValueType.Kind.INTEGER);
                case DIVIDE, QUOTIENT, REMAINDER -> type.isExact();
                case PLUS_MONTHS -> true;
                case CAST ->
                    from.is(ValueType.Kind.STRING)
                            || from.is(ValueType.Kind.DATE)
                            || (type.isExact() && !(from.isExact() && type.holds(from)));
                default -> false;
            };
        }

        @Override
        public String toString() {
            return op == Op.CAST || op == Op.RETYPE
                    ? op.spell(List.of(argument(0) + " as " + type))
                    : op.spell(arguments.stream().map(Term::toString).toList());
        }
    }

    /** This term and all terms inside it. */
    default Stream<Term> parts() {
        return this instanceof Call call
                ? Stream.concat(Stream.of(this), call.arguments().stream().flatMap(Term::parts))
                : Stream.of(this);
    }

    default Set<String> columns() {
        return parts().filter(Column.class::isInstance)
                .map(part -> ((Column) part).name())
                .collect(Collectors.toSet());
    }

    default boolean canFail() {
        return parts().anyMatch(part -> part instanceof Call call && call.isChecked());
    }

    default Term replace(Function<Column, Term> replacement) {
        if (this instanceof Call call) {
            return new Call(
                    call.op(),
                    call.arguments().stream()
                            .map(argument -> argument.replace(replacement))
                            .toList(),
                    call.type(),
                    call.source());
        }
        return this instanceof Column column ? replacement.apply(column) : this;
    }

    /** Equal for terms that compute the same, whichever expressions they were written in. */
    default Term withoutSources() {
        return this instanceof Call call
                ? new Call(
                        call.op(),
                        call.arguments().stream().map(Term::withoutSources).toList(),
                        call.type(),
                        "")
                : this;
    }

    /** The operands of a chain of one operation, such as the conditions that are joined by AND. */
    default List<Term> operands(Op op) {
        return this instanceof Call call && call.op() == op
                ? call.arguments().stream()
                        .flatMap(argument -> argument.operands(op).stream())
                        .toList()
                : List.of(this);
    }
}
