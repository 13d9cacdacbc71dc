package dev.reactorgpu.ops.internal.expr;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An expression whose names have been resolved and whose types have been checked. */
public sealed interface Term extends Serializable permits Symbol, Term.Literal, Term.Call, Term.Reduce {
    ValueType type();

    default List<Term> arguments() {
        return List.of();
    }

    /** A constant, in the form that {@link Values} describes, or a {@link Placeholder} for one. */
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

        public static Literal nullOf(ValueType type) {
            return new Literal(null, type);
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
     * An operation on the values of one row.
     *
     * @param source the expression that the user wrote, for errors
     */
    record Call(Operation operation, List<Term> arguments, ValueType type, String source) implements Term {
        public Term argument(int index) {
            return arguments.get(index);
        }

        /** The arguments that are evaluated for each row. */
        public List<Term> operands() {
            return operation.takesConstantList() ? arguments.subList(0, 1) : arguments;
        }

        /** The value of an argument that is a literal and not null. */
        public Object constant(int index) {
            return requireNonNull(((Literal) argument(index)).value());
        }

        public boolean is(Operation other) {
            return operation.equals(other);
        }

        /** Whether some values of the arguments make this operation itself fail. */
        public boolean isChecked() {
            return operation.canFail(this);
        }

        @Override
        public String toString() {
            return operation.spell(this);
        }
    }

    /** One value for a whole group of rows. It appears only in a {@link StateColumn}. */
    record Reduce(Reducer reducer, Term argument) implements Term {
        @Override
        public ValueType type() {
            return reducer.result(argument.type());
        }

        @Override
        public List<Term> arguments() {
            return List.of(argument);
        }

        @Override
        public String toString() {
            return reducer.name().toLowerCase(Locale.ROOT) + "(" + argument + ")";
        }
    }

    /** Whether this term or one inside it passes the test. */
    default boolean contains(Predicate<Term> test) {
        if (test.test(this)) {
            return true;
        }
        for (Term argument : arguments()) {
            if (argument.contains(test)) {
                return true;
            }
        }
        return false;
    }

    /** Visits this term and all inside it, each before its arguments. */
    default void forEach(Consumer<Term> action) {
        action.accept(this);
        for (Term argument : arguments()) {
            argument.forEach(action);
        }
    }

    /** The columns that it reads, in the order of their first use. */
    default Set<Symbol> symbols() {
        Set<Symbol> symbols = new LinkedHashSet<>();
        forEach(term -> {
            if (term instanceof Symbol symbol) {
                symbols.add(symbol);
            }
        });
        return symbols;
    }

    default boolean canFail() {
        return contains(term -> term instanceof Call call && call.isChecked());
    }

    default boolean hasReduce() {
        return contains(Reduce.class::isInstance);
    }

    /** Replaces the outermost terms for which the rule gives one, by a term of the same type. */
    default Term rewrite(Function<Term, @Nullable Term> rule) {
        Term replacement = rule.apply(this);
        if (replacement != null) {
            return replacement;
        } else if (this instanceof Call call) {
            List<Term> arguments = new ArrayList<>();
            for (Term argument : call.arguments()) {
                arguments.add(argument.rewrite(rule));
            }
            return new Call(call.operation(), arguments, call.type(), call.source());
        }
        return this instanceof Reduce reduce
                ? new Reduce(reduce.reducer(), reduce.argument().rewrite(rule))
                : this;
    }

    default Term replace(Function<Symbol, ? extends Term> replacement) {
        return rewrite(term -> term instanceof Symbol symbol ? replacement.apply(symbol) : null);
    }

    /** Equal for terms that compute the same, whichever expressions they were written in. */
    default Term withoutSources() {
        return rewrite(term -> term instanceof Call call
                ? new Call(
                        call.operation(),
                        call.arguments().stream().map(Term::withoutSources).toList(),
                        call.type(),
                        "")
                : null);
    }

    /** The arguments of a chain of one operation, such as the conditions that are joined by AND. */
    default List<Term> flatten(Operation operation) {
        return this instanceof Call call && call.is(operation)
                ? call.arguments().stream()
                        .flatMap(argument -> argument.flatten(operation).stream())
                        .toList()
                : List.of(this);
    }
}
