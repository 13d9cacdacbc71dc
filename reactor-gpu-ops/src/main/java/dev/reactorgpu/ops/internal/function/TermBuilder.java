package dev.reactorgpu.ops.internal.function;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.PlanGuards;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the terms of one expression: it checks types, adds casts and computes constants. It has short forms for the commonest calls. */
public final class TermBuilder {
    private final String source;

    /** Takes the expression as the user wrote it, which every error names. */
    public TermBuilder(String source) {
        this.source = source;
    }

    public String source() {
        return source;
    }

    public GpuException error(String problem) {
        return new GpuException("Cannot compute " + source + ": " + problem + ".");
    }

    /** Reports the {@link IllegalArgumentException} of a parser as an error in this expression. */
    public <T> T parse(Function<String, T> parser, Term constant) {
        try {
            return parser.apply((String) constant(constant));
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    /** The value of an argument for a constant {@link Parameter}. */
    public Object constant(Term argument) {
        return requireNonNull(((Literal) argument).value());
    }

    /** Calls a function as a user would. */
    public Term apply(ScalarFunction function, Term... arguments) {
        return function.resolve(this, List.of(arguments));
    }

    /** Calls an operation on arguments that already have the types that it needs. */
    public Term call(Operation operation, ValueType type, Term... arguments) {
        Term.Call call = new Term.Call(operation, List.of(arguments), type, source);
        PlanGuards guards = Placeholder.guardsOf(call.arguments());
        if (guards != null) {
            return PlaceholderCalls.resolve(this, call, guards);
        }
        if (!(operation.host() instanceof HostForm.Strict strict)
                || !Stream.of(arguments).allMatch(Literal.class::isInstance)) {
            return call;
        }
        Object[] values = Stream.of(arguments)
                .map(argument -> ((Literal) argument).value())
                .toArray();
        try {
            Object value = Arrays.asList(values).contains(null)
                    ? null
                    : strict.prepare(call).apply(values);
            // The device has literals of no other types.
            return value == null || value instanceof FloatList || type.isComparable() ? new Literal(value, type) : call;
        } catch (GpuException e) {
            // It is an error only if some row needs the value.
            return call;
        }
    }

    /** Checks an argument's kind. A null without a type takes the given one. */
    public Term expect(Term term, ValueType type) {
        if (!term.type().is(type.kind()) && !term.type().is(Kind.NULL)) {
            throw error(term + " is " + term.type() + ", but " + type + " is needed");
        }
        return cast(term, type);
    }

    public Term condition(Term term) {
        return expect(term, ValueType.BOOL);
    }

    /** Checks that values can be compared. A uint64 becomes a decimal, because no operation works on its bits. */
    public Term comparable(Term term) {
        ValueType type = term.type();
        if (!type.isComparable()) {
            throw error(term + " is " + type + ", whose values cannot be compared");
        }
        return type.isUnsigned() && type.width() == 8
                ? call(CastFunctions.CAST, ValueType.decimal(type.precision(), 0), term)
                : term;
    }

    /** A value whose bits are equal exactly when the values are. */
    public Term key(Term term) {
        if (!term.type().isComparable()) {
            throw error(term + " is " + term.type() + ", which cannot be a key");
        }
        return term.type().is(Kind.FLOAT) ? call(FloatKeyFunctions.CANONICAL, term.type(), term) : term;
    }

    public Term number(Term term) {
        if (term.type().is(Kind.NULL)) {
            return cast(term, ValueType.INT64);
        } else if (!term.type().isNumber()) {
            throw error(term + " is " + term.type() + ", but a number is needed");
        }
        return comparable(term);
    }

    public Term floating(Term term) {
        return cast(number(term), ValueType.FLOAT64);
    }

    /** An exact number as a decimal. */
    Term decimal(Term exact) {
        return exact.type().is(Kind.DECIMAL)
                ? exact
                : cast(exact, ValueType.decimal(ExactNumbers.wholeDigits(exact), 0));
    }

    /** The type that values of both terms are brought to. */
    public ValueType common(Term left, Term right) {
        ValueType type = findCommon(left, right);
        if (type == null) {
            throw error(left + " is " + left.type() + " and " + right + " is " + right.type()
                    + ", which have no common type");
        }
        return type;
    }

    /** Null if there is none. */
    public @Nullable ValueType findCommon(Term left, Term right) {
        ValueType a = left.type();
        ValueType b = right.type();
        if (a.isNested() && b.isNested()) {
            return NestedTypes.common(this, a, b);
        } else if (a.equals(b) || b.is(Kind.NULL)) {
            return a;
        } else if (a.is(Kind.NULL)) {
            return b;
        } else if (a.isExact() && b.isExact()) {
            return ExactNumbers.common(left, right);
        } else if (a.isNumber() && b.isNumber()) {
            return ValueType.FLOAT64;
        } else if (Moments.areAlike(a, b)) {
            return Moments.common(this, a, b);
        }
        return null;
    }

    /** The same for one term or more. */
    public ValueType common(List<Term> terms) {
        // An integer constant counts with its own digits only beside a decimal, so any decimal goes first.
        Term first = terms.stream()
                .filter(term -> term.type().is(Kind.DECIMAL))
                .findFirst()
                .or(() -> terms.stream()
                        .filter(term -> !term.type().is(Kind.NULL))
                        .findFirst())
                .orElse(terms.get(0));
        ValueType type = first.type();
        for (Term next : terms) {
            type = common(Literal.nullOf(type), Literal.nullOf(common(first, next)));
        }
        return type;
    }

    public Term cast(Term value, ValueType to) {
        return CastFunctions.cast(this, value, to);
    }

    public Term tryCast(Term value, ValueType to) {
        return CastFunctions.orNull(this, value, cast(value, to));
    }

    public Term and(List<Term> conditions) {
        return LogicFunctions.AND.resolve(this, conditions);
    }

    public Term and(Term left, Term right) {
        return and(List.of(left, right));
    }

    public Term or(List<Term> conditions) {
        return LogicFunctions.OR.resolve(this, conditions);
    }

    public Term not(Term term) {
        return apply(LogicFunctions.NOT, term);
    }

    public Term isNull(Term term) {
        return apply(ConditionalFunctions.IS_NULL, term);
    }

    public Term choose(Term condition, Term then, Term otherwise) {
        return apply(ConditionalFunctions.IF, condition, then, otherwise);
    }

    public Term coalesce(Term... values) {
        return apply(ConditionalFunctions.COALESCE, values);
    }

    public Term equal(Term left, Term right) {
        return apply(ComparisonFunctions.EQUAL, left, right);
    }

    /** Equality in which null is a value like any other. */
    public Term same(Term left, Term right) {
        return coalesce(equal(left, right), and(isNull(left), isNull(right)));
    }

    public Term less(Term left, Term right) {
        return apply(ComparisonFunctions.LESS, left, right);
    }

    public Term lessOrEqual(Term left, Term right) {
        return apply(ComparisonFunctions.LESS_OR_EQUAL, left, right);
    }

    public Term add(Term left, Term right) {
        return apply(ArithmeticFunctions.ADD, left, right);
    }

    public Term subtract(Term left, Term right) {
        return apply(ArithmeticFunctions.SUBTRACT, left, right);
    }

    public Term multiply(Term left, Term right) {
        return apply(ArithmeticFunctions.MULTIPLY, left, right);
    }

    public Term divide(Term left, Term right) {
        return apply(ArithmeticFunctions.DIVIDE, left, right);
    }

    public Term remainder(Term left, Term right) {
        return apply(ArithmeticFunctions.REMAINDER, left, right);
    }
}
