package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Choices between values, and tests for null. Only the value that is chosen can fail. */
public final class ConditionalFunctions {
    /** A null condition chooses the second value. */
    public static final Primitive IF =
            branching(named("if", "when").takes(Parameter.BOOLEAN, Parameter.VALUE, Parameter.VALUE));

    /** Pairs of a condition and a value, and then the value for the other rows. It is one call however many there are. */
    public static final Primitive CASE =
            branching(named("case").takesMany(Parameter.BOOLEAN, Parameter.VALUE, Parameter.VALUE, Parameter.VALUE));

    public static final Primitive COALESCE = named("coalesce")
            .takesMany(Parameter.ANY, Parameter.ANY)
            .resolvedBy(ConditionalFunctions::pairwise)
            .neverFails()
            .handlesNulls()
            .onHost(a -> row -> {
                Object first = a[0].at(row);
                return first != null ? first : a[1].at(row);
            })
            .onDevice(CudaForm.statements(
                    call -> "if (e#0 || !n#0) { v#r = v#0; e#r = e#0; } else { v#r = v#1; n#r = n#1; e#r = e#1; }"));

    public static final Primitive GREATEST = extreme("greatest", 1);
    public static final Primitive LEAST = extreme("least", -1);

    public static final ScalarFunction NULL_IF = named("null_if")
            .takes(Parameter.COMPARABLE, Parameter.COMPARABLE)
            .expandsTo((t, a) -> t.choose(
                    t.equal(a.get(0), a.get(1)), Literal.nullOf(a.get(0).type()), a.get(0)));

    public static final Primitive IS_NULL = named("is_null")
            .takes(Parameter.ANY)
            .resolvedBy((t, self, a) -> a.get(0) instanceof Literal literal
                    ? new Literal(literal.value() == null, ValueType.BOOL)
                    : t.call(self, ValueType.BOOL, a.get(0)))
            .neverFails()
            .handlesNulls()
            .onHost(a -> row -> a[0].at(row) == null)
            .onDevice(CudaForm.statements(call -> "v#r = n#0; e#r = e#0;"));

    public static final ScalarFunction IS_NOT_NULL =
            named("is_not_null").takes(Parameter.ANY).expandsTo((t, a) -> t.not(t.isNull(a.get(0))));

    /** True, or an error if a subquery that stands for one value gave this many rows, and that is more than one. */
    public static final Primitive AT_MOST_ONE_ROW = FunctionBuilder.internal("at_most_one_row")
            .explainedBy((call, values) -> "a subquery that is used as a value gave " + values.apply(0) + " rows")
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> a -> {
                if ((Long) a[0] > 1) {
                    throw Fault.BAD_VALUE.in(call, a);
                }
                return true;
            })
            .onDevice(CudaForm.statements(call -> "if (v#0 > 1) #BAD_VALUE else v#r = true;"));

    private ConditionalFunctions() {}

    private static Primitive branching(FunctionBuilder.Declared declared) {
        return declared.resolvedBy(ConditionalFunctions::branches)
                .neverFails()
                .handlesNulls()
                .onHost(a -> row -> {
                    for (int i = 0; i < a.length - 1; i += 2) {
                        if (Objects.equals(a[i].at(row), true)) {
                            return a[i + 1].at(row);
                        }
                    }
                    return a[a.length - 1].at(row);
                })
                .onDevice(CudaForm.statements(ConditionalFunctions::branchesOnDevice));
    }

    private static Term branches(TermBuilder t, Operation self, List<Term> arguments) {
        int last = arguments.size() - 1;
        if (last % 2 != 0) {
            throw t.error("a condition has no value");
        }
        IntPredicate isValue = i -> i % 2 == 1 || i == last;
        ValueType type = t.common(IntStream.rangeClosed(0, last)
                .filter(isValue)
                .mapToObj(arguments::get)
                .toList());
        return t.call(
                self,
                type,
                IntStream.rangeClosed(0, last)
                        .mapToObj(i -> isValue.test(i) ? t.cast(arguments.get(i), type) : t.condition(arguments.get(i)))
                        .toArray(Term[]::new));
    }

    /** From the last branch to the first, so that each overrides the later ones and no statement is nested. */
    private static String branchesOnDevice(Term.Call call) {
        int last = call.arguments().size() - 1;
        StringBuilder code = new StringBuilder(take(last));
        for (int i = last - 2; i >= 0; i -= 2) {
            code.append("\nif (!n#" + i + " && v#" + i + ") " + take(i + 1) + " if (e#" + i + ") e#r = e#" + i + ";");
        }
        return code.toString();
    }

    private static String take(int argument) {
        return "{ v#r = v#?; n#r = n#?; e#r = e#?; }".replace("?", String.valueOf(argument));
    }

    /** It skips nulls, and gives the first of equal values. */
    private static Primitive extreme(String name, int direction) {
        return named(name)
                .takesMany(Parameter.COMPARABLE, Parameter.COMPARABLE)
                .resolvedBy(ConditionalFunctions::pairwise)
                .neverFails()
                .handlesNulls()
                .onHost(a -> row -> {
                    Object first = a[0].at(row);
                    Object second = a[1].at(row);
                    return first == null || (second != null && direction * Values.compare(second, first) > 0)
                            ? second
                            : first;
                })
                .onDevice(CudaForm.statements(call -> "v#r = n#0 || (!n#1 && " + direction
                        + " * compare(v#1, v#0) > 0) ? v#1 : v#0; n#r = n#0 && n#1; e#r = e#0 ? e#0 : e#1;"));
    }

    /** A balanced tree, so that a long list needs no deep stack. */
    private static Term pairwise(TermBuilder t, Operation ofTwo, List<Term> values) {
        if (values.size() == 1) {
            return values.get(0);
        }
        int half = (values.size() + 1) / 2;
        Term first = Parameter.VALUE.coerce(t, pairwise(t, ofTwo, values.subList(0, half)));
        Term second = Parameter.VALUE.coerce(t, pairwise(t, ofTwo, values.subList(half, values.size())));
        ValueType type = t.common(first, second);
        return t.call(ofTwo, type, t.cast(first, type), t.cast(second, type));
    }
}
