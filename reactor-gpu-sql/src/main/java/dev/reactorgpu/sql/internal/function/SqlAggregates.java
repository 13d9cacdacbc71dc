package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The aggregate functions of SQL, each as some registered ones and what is computed from their results. */
public final class SqlAggregates {
    private static final Map<String, String> ALIASES = Map.of(
            "every",
            "bool_and",
            "any_value",
            "min",
            "arbitrary",
            "min",
            "list",
            "collect_list",
            "quantile",
            "quantile_discrete",
            "percentile_cont",
            "quantile",
            "percentile_disc",
            "quantile_discrete",
            "listagg",
            "collect_text",
            "group_concat",
            "collect_text",
            "grouping_id",
            "grouping");

    private static final Set<String> COMPOSED = Set.of("count_if", "var_pop", "stddev_pop", "covar_pop");
    private static final Set<String> ORDERED = Set.of("first", "last", "collect_list", "collect_text");
    private static final Term ONE = Literal.of(1);

    /** The registered name, or the composed one, for each way to write it. */
    private static final Map<String, String> BY_NAME = new HashMap<>();

    static {
        FunctionRegistry.aggregates()
                .forEach(function -> function.signature()
                        .names()
                        .forEach(name -> BY_NAME.put(
                                FunctionRegistry.normalize(name),
                                function.signature().name())));
        ALIASES.forEach((name, function) -> BY_NAME.put(FunctionRegistry.normalize(name), function));
        COMPOSED.forEach(name -> BY_NAME.put(FunctionRegistry.normalize(name), name));
    }

    /** One call of a registered function. */
    public record Part(String function, List<Term> arguments) {
        public boolean takesOrder() {
            return ORDERED.contains(function);
        }
    }

    public record Reduction(List<Part> parts, Function<List<Term>, Term> finish) {}

    private SqlAggregates() {}

    public static boolean has(String name) {
        return BY_NAME.containsKey(FunctionRegistry.normalize(name));
    }

    public static boolean isGrouping(String name) {
        return "grouping".equals(BY_NAME.get(FunctionRegistry.normalize(name)));
    }

    static Stream<String> names() {
        Stream<String> registered =
                FunctionRegistry.aggregates().stream().flatMap(function -> function.signature().names().stream());
        return Stream.of(registered, ALIASES.keySet().stream(), COMPOSED.stream())
                .flatMap(names -> names)
                .sorted();
    }

    public static Reduction resolve(TermBuilder t, String name, List<Term> arguments) {
        String function = requireNonNull(BY_NAME.get(FunctionRegistry.normalize(name)));
        Reduction reduction = compose(t, function, arguments);
        reduction.parts.forEach(
                part -> FunctionRegistry.aggregate(part.function).signature().coerce(t, part.arguments));
        return reduction;
    }

    private static Reduction compose(TermBuilder t, String function, List<Term> a) {
        if (function.equals("count") && a.isEmpty()) {
            return plain(function, List.of(Literal.TRUE));
        } else if (function.equals("collect_text") && a.size() == 1) {
            return plain(function, List.of(a.get(0), Literal.of(",")));
        } else if (function.equals("covar_pop")) {
            Definitions.requireCount(t, a, 2, 2);
            return ofPopulation(
                    t,
                    new Part("covariance", a),
                    t.add(t.floating(a.get(0)), t.floating(a.get(1))),
                    UnaryOperator.identity());
        } else if (a.size() != 1) {
            if (COMPOSED.contains(function)) {
                Definitions.requireCount(t, a, 1, 1);
            }
            return plain(function, a);
        }
        Term value = a.get(0);
        return switch (function) {
            case "count_if" -> plain("sum", List.of(t.cast(t.condition(value), ValueType.INT32)));
            case "sum" -> plain(function, value.type().is(Kind.BOOL) ? List.of(t.cast(value, ValueType.INT32)) : a);
            case "var_pop" -> ofPopulation(t, new Part("variance", a), value, UnaryOperator.identity());
            case "stddev_pop" -> ofPopulation(t, new Part("variance", a), value, variance -> call(t, "sqrt", variance));
            // The sum stays exact, so that equal groups have equal means.
            case "mean" ->
                value.type().is(Kind.DECIMAL)
                        ? new Reduction(
                                List.of(new Part("sum", a), new Part("count", a)),
                                results -> SqlFunctions.apply(t, "/", results))
                        : plain(function, a);
            default -> plain(function, a);
        };
    }

    private static Reduction plain(String function, List<Term> arguments) {
        return new Reduction(List.of(new Part(function, arguments)), results -> results.get(0));
    }

    private static Reduction ofPopulation(TermBuilder t, Part sample, Term counted, UnaryOperator<Term> finish) {
        return new Reduction(List.of(sample, new Part("count", List.of(counted))), results -> {
            Term count = results.get(1);
            return finish.apply(t.choose(
                    t.equal(count, ONE),
                    Literal.of(0.0),
                    t.divide(t.multiply(results.get(0), t.subtract(count, ONE)), count)));
        });
    }
}
