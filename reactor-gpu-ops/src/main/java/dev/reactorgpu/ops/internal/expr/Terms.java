package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Makes the terms of one expression: it checks types, adds casts and folds constants. It covers logic and comparison. */
public final class Terms {
    private final String source;

    /** Takes the expression as the user wrote it, which every error names. */
    public Terms(String source) {
        this.source = source;
    }

    public Arithmetic arithmetic() {
        return new Arithmetic(this);
    }

    public Texts texts() {
        return new Texts(this);
    }

    public Dates dates() {
        return new Dates(this);
    }

    public GpuException error(String problem) {
        return new GpuException("Cannot compute " + source + ": " + problem + ".");
    }

    /** An operation whose arguments already have the types that it needs. */
    public Term call(Op op, ValueType type, Term... arguments) {
        Term.Call call = new Term.Call(op, List.of(arguments), type, source);
        if (!Stream.of(arguments).allMatch(Literal.class::isInstance)) {
            return call;
        }
        Scalars.Strict strict = Scalars.strict(call);
        Object[] values = Stream.of(arguments)
                .map(argument -> ((Literal) argument).value())
                .toArray();
        try {
            return strict == null
                    ? call
                    : new Literal(Arrays.asList(values).contains(null) ? null : strict.apply(values), type);
        } catch (GpuException e) {
            // It is an error only if some row needs the value.
            return call;
        }
    }

    /** Checks an operand's kind. A null without a type takes the given one. */
    Term expect(Term term, ValueType type) {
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
                ? call(Op.CAST, ValueType.decimal(type.precision(), 0), term)
                : term;
    }

    /** A value whose bits are equal exactly when the values are. */
    public Term key(Term term) {
        if (!term.type().isComparable()) {
            throw error(term + " is " + term.type() + ", which cannot be a key");
        }
        return term.type().is(Kind.FLOAT) ? call(Op.CANONICAL, term.type(), term) : term;
    }

    public Term cast(Term value, ValueType to) {
        if (value.type().equals(to)) {
            return value;
        } else if (value.type().is(Kind.NULL)) {
            return new Literal(null, to);
        }
        Term term = value.type().isExact() ? comparable(value) : value;
        ValueType from = term.type();
        boolean toNumber = to.isNumber() && !(to.isUnsigned() && to.width() == 8);
        if (from.equals(to)) {
            return term;
        } else if (from.is(Kind.BOOL) && (toNumber || to.is(Kind.STRING))) {
            return toNumber
                    ? cast(
                            choose(
                                    term,
                                    Literal.of(1),
                                    choose(not(term), Literal.of(0), new Literal(null, ValueType.INT64))),
                            to)
                    : choose(term, Literal.of("true"), choose(not(term), Literal.of("false"), new Literal(null, to)));
        } else if (from.isNumber() && to.is(Kind.BOOL)) {
            return not(equal(term, Literal.of(0)));
        } else if (Dates.isMoment(from) && Dates.isMoment(to)) {
            return dates().convert(term, to);
        } else if ((from.isNumber() && toNumber)
                || (from.is(Kind.STRING) && ((toNumber && to.isExact()) || to.is(Kind.DATE)))
                || (to.is(Kind.STRING) && (from.isExact() || from.is(Kind.DATE)))) {
            return call(Op.CAST, to, term);
        }
        throw error("there is no cast from " + from + " to " + to);
    }

    /** The type that values of both terms are brought to. */
    public ValueType common(Term left, Term right) {
        ValueType a = left.type();
        ValueType b = right.type();
        if (a.equals(b) || b.is(Kind.NULL)) {
            return a;
        } else if (a.is(Kind.NULL)) {
            return b;
        } else if (a.isExact() && b.isExact()) {
            return Arithmetic.common(left, right);
        } else if (a.isNumber() && b.isNumber()) {
            return ValueType.FLOAT64;
        } else if (Dates.isMoment(a) && Dates.isMoment(b)) {
            return dates().common(a, b);
        }
        throw error(left + " is " + a + " and " + right + " is " + b + ", which have no common type");
    }

    public Term equal(Term left, Term right) {
        return compare(Op.EQUAL, left, right);
    }

    public Term less(Term left, Term right) {
        return compare(Op.LESS, left, right);
    }

    public Term lessOrEqual(Term left, Term right) {
        return compare(Op.LESS_OR_EQUAL, left, right);
    }

    /** Equality in which null is a value like any other. */
    public Term same(Term left, Term right) {
        return coalesce(equal(left, right), and(isNull(left), isNull(right)));
    }

    private Term compare(Op op, Term first, Term second) {
        Term left = narrowed(comparable(first), second.type());
        Term right = narrowed(comparable(second), left.type());
        ValueType type = common(left, right);
        // Decimals are compared as they are, because no type may hold both.
        return type.is(Kind.DECIMAL) && left.type().isExact() && right.type().isExact()
                ? call(
                        op,
                        ValueType.BOOL,
                        arithmetic().decimal(left),
                        arithmetic().decimal(right))
                : call(op, ValueType.BOOL, cast(left, type), cast(right, type));
    }

    /** Gives a literal the type of what it is compared with if nothing is lost, so that a column needs no cast. */
    private Term narrowed(Term term, ValueType type) {
        boolean alike = (term.type().isExact() && type.isExact() && !(type.isUnsigned() && type.width() == 8))
                || (term.type().is(Kind.TIMESTAMP)
                        && type.is(Kind.TIMESTAMP)
                        && Dates.isZoned(term.type()) == Dates.isZoned(type));
        if (term instanceof Literal && alike) {
            Term narrow = cast(term, type);
            if (narrow instanceof Literal && cast(narrow, term.type()).equals(term)) {
                return narrow;
            }
        }
        return term;
    }

    public Term in(Term value, List<Term> candidates) {
        Term term = comparable(value);
        SortedSet<Object> constants = new TreeSet<>(Scalars::compare);
        List<Term> tests = new ArrayList<>();
        for (Term candidate : candidates) {
            Term test = equal(term, candidate);
            if (test instanceof Term.Call call
                    && call.op() == Op.EQUAL
                    && call.argument(0).equals(term)
                    && call.argument(1) instanceof Literal literal
                    && literal.value() != null
                    && literal.type().equals(term.type())) {
                constants.add(literal.value());
            } else {
                tests.add(test);
            }
        }
        if (!constants.isEmpty()) {
            tests.add(call(
                    Op.IN,
                    ValueType.BOOL,
                    Stream.concat(
                                    Stream.of(term),
                                    constants.stream().map(constant -> new Literal(constant, term.type())))
                            .toArray(Term[]::new)));
        }
        return join(Op.OR, tests);
    }

    /** Joins conditions by AND or by OR, in a balanced tree, so that a long list needs no deep stack. */
    public Term join(Op op, List<Term> conditions) {
        if (conditions.size() < 2) {
            return conditions.isEmpty() ? new Literal(op == Op.AND, ValueType.BOOL) : condition(conditions.get(0));
        }
        int half = conditions.size() / 2;
        return call(
                op,
                ValueType.BOOL,
                join(op, conditions.subList(0, half)),
                join(op, conditions.subList(half, conditions.size())));
    }

    public Term and(Term left, Term right) {
        return join(Op.AND, List.of(left, right));
    }

    public Term not(Term term) {
        return call(Op.NOT, ValueType.BOOL, condition(term));
    }

    public Term isNull(Term term) {
        return term instanceof Literal literal
                ? new Literal(literal.value() == null, ValueType.BOOL)
                : call(Op.IS_NULL, ValueType.BOOL, term);
    }

    public Term choose(Term condition, Term then, Term otherwise) {
        ValueType type = common(comparable(then), comparable(otherwise));
        return call(Op.IF, type, condition(condition), cast(then, type), cast(otherwise, type));
    }

    public Term coalesce(Term first, Term second) {
        ValueType type = common(comparable(first), comparable(second));
        return call(Op.COALESCE, type, cast(first, type), cast(second, type));
    }

    /** The first value that is not null, in a balanced tree as for {@link #join}. */
    public Term firstOf(List<Term> values) {
        int half = (values.size() + 1) / 2;
        return values.size() == 1
                ? values.get(0)
                : coalesce(firstOf(values.subList(0, half)), firstOf(values.subList(half, values.size())));
    }

    public Term field(Term struct, String name) {
        int index = struct.type().is(Kind.STRUCT) ? Types.find(struct.type().children(), name) : -1;
        if (index < 0) {
            throw error(struct + " is " + struct.type() + ", which has no field \"" + name + "\"");
        }
        return call(Op.FIELD, ValueType.of(struct.type().children().get(index)), struct, Literal.of(index));
    }

    public Term listLength(Term list) {
        if (!list.type().is(Kind.LIST)) {
            throw error(list + " is " + list.type() + ", but a list or a map is needed");
        }
        return call(Op.LIST_LENGTH, ValueType.INT32, list);
    }
}
