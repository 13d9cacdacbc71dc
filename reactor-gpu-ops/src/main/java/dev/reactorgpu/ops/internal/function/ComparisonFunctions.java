package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Comparisons, in the order of {@link Values#compare}. Both sides of a call have one type, or both are decimals. */
public final class ComparisonFunctions {
    public static final Primitive EQUAL = comparison("equal", "=", "== 0", sign -> sign == 0);
    public static final Primitive LESS = comparison("less", "<", "< 0", sign -> sign < 0);
    public static final Primitive LESS_OR_EQUAL = comparison("less_or_equal", "<=", "<= 0", sign -> sign <= 0);

    public static final ScalarFunction NOT_EQUAL =
            binary("not_equal").expandsTo((t, a) -> t.not(t.equal(a.get(0), a.get(1))));
    public static final ScalarFunction NOT_DISTINCT =
            binary("not_distinct").expandsTo((t, a) -> t.same(a.get(0), a.get(1)));
    public static final ScalarFunction GREATER = binary("greater").expandsTo((t, a) -> t.less(a.get(1), a.get(0)));
    public static final ScalarFunction GREATER_OR_EQUAL =
            binary("greater_or_equal").expandsTo((t, a) -> t.lessOrEqual(a.get(1), a.get(0)));

    public static final ScalarFunction BETWEEN = named("between")
            .takes(Parameter.COMPARABLE, Parameter.COMPARABLE, Parameter.COMPARABLE)
            .expandsTo((t, a) -> t.and(t.lessOrEqual(a.get(1), a.get(0)), t.lessOrEqual(a.get(0), a.get(2))));

    public static final ScalarFunction IN = named("in")
            .takesMany(Parameter.COMPARABLE, Parameter.COMPARABLE)
            .expandsTo((t, a) -> in(t, a.get(0), a.subList(1, a.size())));

    /** The constants are in ascending order, and have the value's type. */
    public static final Primitive IN_SORTED = FunctionBuilder.internal("in")
            .withConstantList()
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                Object[] values = IntStream.range(1, call.arguments().size())
                        .mapToObj(call::constant)
                        .toArray();
                return a -> Arrays.binarySearch(values, a[0], Values::compare) >= 0;
            })
            .onDevice(CudaForm.value("is_in(v#0, p, p + #list)", """
            template <class T> HELPER bool is_in(T value, const i64* p, const i64* list) {
                const i64* constants = p + list[0];
                for (int low = 0, high = list[1]; low < high;) {
                    int middle = (low + high) / 2;
                    T candidate;
                    constant(p, constants + 2 * middle, candidate);
                    int sign = compare(value, candidate);
                    if (sign == 0) return true;
                    if (sign < 0) high = middle; else low = middle + 1;
                }
                return false;
            }
            """));

    private ComparisonFunctions() {}

    private static FunctionBuilder.Declared binary(String name) {
        return named(name).takes(Parameter.COMPARABLE, Parameter.COMPARABLE);
    }

    private static Primitive comparison(String name, String operator, String cudaTest, IntPredicate test) {
        return binary(name)
                .resolvedBy(ComparisonFunctions::resolve)
                .infix(operator)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> test.test(Values.compare(a[0], a[1])))
                .onDevice(CudaForm.statements(call -> "v#r = " + sign(call) + " " + cudaTest + ";"));
    }

    private static Term resolve(TermBuilder t, Operation comparison, List<Term> sides) {
        Term left = narrowed(t, sides.get(0), sides.get(1).type());
        Term right = narrowed(t, sides.get(1), left.type());
        ValueType type = t.common(left, right);
        // Decimals are compared as they are, because no type may hold both.
        return type.is(Kind.DECIMAL) && left.type().isExact() && right.type().isExact()
                ? t.call(comparison, ValueType.BOOL, t.decimal(left), t.decimal(right))
                : t.call(comparison, ValueType.BOOL, t.cast(left, type), t.cast(right, type));
    }

    /** Gives a literal the type of what it is compared with if nothing is lost, so that a column needs no cast. */
    private static Term narrowed(TermBuilder t, Term term, ValueType type) {
        boolean alike = (term.type().isExact() && type.isExact())
                || (term.type().is(Kind.TIMESTAMP)
                        && type.is(Kind.TIMESTAMP)
                        && Moments.isZoned(term.type()) == Moments.isZoned(type));
        if (term instanceof Literal && alike) {
            Term narrow = t.cast(term, type);
            if (narrow instanceof Literal
                    && Placeholder.observe(
                            List.of(t.cast(narrow, term.type()), term),
                            both -> both.get(0).equals(both.get(1)))) {
                return narrow;
            }
        }
        return term;
    }

    private static String sign(Term.Call call) {
        ValueType left = call.argument(0).type();
        ValueType right = call.argument(1).type();
        if (left.scale() == right.scale() && left.width() == right.width()) {
            return "compare(v#0, v#1)";
        }
        int scale = Math.max(left.scale(), right.scale());
        return "compare(" + ExactNumbers.rescaled("v#0", scale - left.scale()) + ", "
                + ExactNumbers.rescaled("v#1", scale - right.scale()) + ")";
    }

    private static Term in(TermBuilder t, Term value, List<Term> candidates) {
        List<Term> listed = new ArrayList<>(List.of(value));
        List<Term> tests = new ArrayList<>();
        for (Term candidate : candidates) {
            Term test = t.equal(value, candidate);
            if (test instanceof Term.Call call
                    && call.is(EQUAL)
                    && call.argument(0).equals(value)
                    && call.argument(1) instanceof Literal literal
                    && literal.value() != null
                    && literal.type().equals(value.type())) {
                listed.add(literal);
            } else {
                tests.add(test);
            }
        }
        if (listed.size() > 1) {
            tests.add(t.call(IN_SORTED, ValueType.BOOL, sortedList(listed).toArray(Term[]::new)));
        }
        return t.or(tests);
    }

    /** Sorts the constants among the arguments of {@link #IN_SORTED} and drops repeats, once all their values are known. */
    public static List<Term> sortedList(List<Term> arguments) {
        List<Term> listed = arguments.subList(1, arguments.size());
        if (listed.stream().anyMatch(Placeholder::is)) {
            return arguments;
        }
        SortedSet<Term> constants = new TreeSet<>(
                Comparator.comparing(constant -> requireNonNull(((Literal) constant).value()), Values::compare));
        constants.addAll(listed);
        return Stream.concat(Stream.of(arguments.get(0)), constants.stream()).toList();
    }
}
