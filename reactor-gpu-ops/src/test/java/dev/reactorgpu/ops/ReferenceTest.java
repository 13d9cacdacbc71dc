package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the manual's reference tables, the public methods and the registry to each other. */
class ReferenceTest {
    private static final Pattern METHOD = Pattern.compile("`(\\w+)[`(]");
    private static final Set<String> NO_FUNCTIONS = Set.of("col", "lit", "parameter", "as", "asc", "desc", "toString");
    private static final Expr X = Expr.col("x");

    /** The names in the tables of the manual that have a column "Method of" the class. */
    private static Set<String> documented(Class<?> facade) throws IOException {
        Set<String> names = new TreeSet<>();
        try (Stream<Path> pages = Files.list(Path.of("..", "docs"))) {
            for (Path page : pages.filter(Files::isRegularFile).toList()) {
                boolean inside = false;
                for (String line : Files.readAllLines(page)) {
                    if (inside && line.startsWith("|")) {
                        METHOD.matcher(line.split("\\|")[1]).results().forEach(name -> names.add(name.group(1)));
                    } else {
                        inside = line.startsWith("| Method of `" + facade.getSimpleName() + "`");
                    }
                }
            }
        }
        return names;
    }

    private static List<Method> methods(Class<?> facade) {
        return Stream.of(facade.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !NO_FUNCTIONS.contains(method.getName()))
                .toList();
    }

    private static Object sample(Class<?> type) {
        if (type.isArray()) {
            return type == SortKey[].class
                    ? new SortKey[] {X.asc()}
                    : type == String[].class ? new String[] {"x"} : new Expr[] {X};
        }
        return type == int.class
                ? 1
                : type == double.class
                        ? 0.5
                        : Stream.of(
                                        X,
                                        "x",
                                        List.of(1),
                                        ArrowTypes.INT64,
                                        ZoneId.of("UTC"),
                                        ChronoUnit.DAYS,
                                        Duration.ofDays(1),
                                        Period.ofDays(1))
                                .filter(type::isInstance)
                                .findFirst()
                                .orElseThrow();
    }

    private static Stream<Object> results(Class<?> facade, Object receiver) {
        return methods(facade).stream().map(method -> {
            try {
                return method.invoke(
                        receiver,
                        Stream.of(method.getParameterTypes())
                                .map(ReferenceTest::sample)
                                .toArray());
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(method.toString(), e);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(classes = {Expr.class, Aggregate.class, WindowFunction.class})
    void theTablesNameExactlyThePublicMethods(Class<?> facade) throws IOException {
        assertThat(documented(facade))
                .filteredOn(name -> !NO_FUNCTIONS.contains(name))
                .containsExactlyInAnyOrderElementsOf(
                        methods(facade).stream().map(Method::getName).distinct().toList());
    }

    @Test
    void aLoneNullAmongVariableArgumentsIsAValue() {
        assertThat(Expr.greatest(X, (Object[]) null)).hasToString("greatest(x, null)");
    }

    @Test
    void thoseMethodsCallExactlyTheRegisteredFunctions() {
        assertThat(Stream.concat(results(Expr.class, X), Stream.of(X.plus(Period.ofDays(1))))
                        .map(result -> result instanceof Expr.Cases cases ? cases.otherwise(1) : (Expr) result)
                        .map(call -> FunctionRegistry.scalar(((UnresolvedExpr.Call) call.unresolved).function)
                                .signature()
                                .name())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(FunctionRegistry.scalars().stream()
                        .map(function -> function.signature().name())
                        .toList());
        assertThat(results(Aggregate.class, Aggregate.sum(X))
                        .map(result -> FunctionRegistry.aggregate(((Aggregate) result).call.function())
                                .signature()
                                .name())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(FunctionRegistry.aggregates().stream()
                        .map(function -> function.signature().name())
                        .toList());
    }
}
