package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import dev.reactorgpu.sql.internal.parser.Name;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The scalar functions of SQL: all registered ones, and before them those that SQL names or defines in another way. */
public final class SqlFunctions {
    private static final int ANY = Integer.MAX_VALUE;
    private static final Definitions DEFINED = new Definitions();

    static {
        defineConditions(DEFINED);
        defineNumbers(DEFINED);
        TextFunctions.define(DEFINED);
        TimeFunctions.define(DEFINED);
        CollectionFunctions.define(DEFINED);
    }

    private SqlFunctions() {}

    public static Term apply(TermBuilder t, String name, List<Term> arguments) {
        Definitions.Definition definition = DEFINED.byName.get(FunctionRegistry.normalize(name));
        if (definition != null) {
            Definitions.requireCount(t, arguments, definition.least(), definition.most());
            return definition.body().apply(t, arguments);
        }
        return FunctionRegistry.findScalar(name)
                .orElseThrow(() -> new GpuException(new Name(name, false).unknown("function", names())))
                .resolve(t, arguments);
    }

    public static Term apply(TermBuilder t, String name, Term... arguments) {
        return apply(t, name, List.of(arguments));
    }

    private static List<String> names() {
        Stream<String> registered =
                FunctionRegistry.scalars().stream().flatMap(function -> function.signature().names().stream());
        return Stream.of(DEFINED.names.stream(), registered, SqlAggregates.names())
                .flatMap(names -> names)
                .toList();
    }

    private static void defineConditions(Definitions functions) {
        for (String name :
                "equal not_equal less less_or_equal greater greater_or_equal not_distinct between in null_if coalesce greatest least"
                        .split(" ")) {
            functions.define(
                    name, 0, ANY, (t, a) -> FunctionRegistry.scalar(name).resolve(t, SqlTypes.alike(t, a)));
        }
        functions.define("ifnull nvl", 2, (t, a) -> apply(t, "coalesce", a));
        functions.define("if iff", 3, (t, a) -> choice(t, a));
        functions.define("case", 3, ANY, SqlFunctions::choice);
    }

    /** Takes pairs of a condition and a value, and then the value for the other rows. */
    private static Term choice(TermBuilder t, List<Term> arguments) {
        int[] places = IntStream.range(0, arguments.size())
                .filter(i -> i % 2 == 1 || i == arguments.size() - 1)
                .toArray();
        List<Term> values =
                SqlTypes.alike(t, IntStream.of(places).mapToObj(arguments::get).toList());
        Term[] all = arguments.toArray(Term[]::new);
        for (int i = 0; i < places.length; i++) {
            all[places[i]] = values.get(i);
        }
        return call(t, all.length == 3 ? "if" : "case", all);
    }

    private static void defineNumbers(Definitions functions) {
        functions.define(
                "+",
                2,
                (t, a) -> isDays(a.get(0), a.get(1))
                        ? call(t, "plus_days", a.get(0), a.get(1))
                        : isDays(a.get(1), a.get(0))
                                ? call(t, "plus_days", a.get(1), a.get(0))
                                : t.add(a.get(0), a.get(1)));
        functions.define(
                "-",
                2,
                (t, a) -> isDays(a.get(0), a.get(1))
                        ? call(t, "plus_days", a.get(0), call(t, "negate", a.get(1)))
                        : call(t, "subtract", SqlTypes.alike(t, a).toArray(Term[]::new)));
        functions.define("/", 2, (t, a) -> t.divide(t.floating(a.get(0)), t.floating(a.get(1))));
        functions.alias("*", "multiply");
        functions.alias("% mod", "remainder");
        functions.alias("&", "bit_and");
        functions.alias("<<", "shift_left");
        functions.define(
                "div", 2, (t, a) -> t.divide(t.expect(a.get(0), ValueType.INT64), t.expect(a.get(1), ValueType.INT64)));
        functions.alias("xor", "bit_xor");
        functions.alias("ceiling", "ceil");
        functions.alias("degrees", "to_degrees");
        functions.alias("radians", "to_radians");
        functions.alias("isinf", "is_infinite");
        functions.define("pi", 0, (t, a) -> Literal.of(Math.PI));
        functions.define(
                "log", 1, 2, (t, a) -> a.size() == 1 ? call(t, "log10", a.get(0)) : call(t, "log", a.get(1), a.get(0)));
        functions.define("round", 1, 2, (t, a) -> call(t, "round", a.get(0), a.size() == 1 ? Literal.of(0) : a.get(1)));
        functions.define(
                "trunc",
                1,
                (t, a) -> t.choose(
                        t.less(a.get(0), Literal.of(0)), call(t, "ceil", a.get(0)), call(t, "floor", a.get(0))));
    }

    private static boolean isDays(Term date, Term days) {
        return date.type().is(Kind.DATE) && days.type().is(Kind.INTEGER);
    }
}
