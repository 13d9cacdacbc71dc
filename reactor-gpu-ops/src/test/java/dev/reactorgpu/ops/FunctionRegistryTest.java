package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.DateFunctions;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.SumAggregates;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** What holds for every registered function, whenever it was added. */
class FunctionRegistryTest {
    @Test
    void aNameIsFoundInAnySpellingButAnInternalOperationIsNot() {
        assertThat(FunctionRegistry.scalar("DAY_OF_WEEK"))
                .isSameAs(FunctionRegistry.scalar("dayOfWeek"))
                .isSameAs(DateFunctions.DAY_OF_WEEK);
        assertThat(FunctionRegistry.aggregate("avg")).isSameAs(SumAggregates.MEAN);
        assertThatThrownBy(() -> FunctionRegistry.scalar("retype")).hasMessage("There is no function \"retype\".");
        assertThatThrownBy(() -> SampleCalls.resolve(FunctionRegistry.scalar("upper"), List.of()))
                .hasMessageContaining("upper takes 1 arguments, and not 0");
    }

    /** The planner moves such calls to rows that the user had filtered out. */
    @Test
    void aCallThatDeclaresNoFailureHasNone() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame rows = samples(f);
            for (ScalarFunction function : FunctionRegistry.scalars()) {
                Expr[] calls = calls(function, false);
                assertThat(calls.length == 0 ? f.rows(rows) : f.rows(rows.select(calls)))
                        .as(function.signature().name())
                        .hasSize(200);
            }
        }
    }

    @Test
    void bothBackendsAgreeOnEveryFunction() {
        Rig.assumeGpu();
        Map<ScalarFunction, Expr[]> usable = new ConcurrentHashMap<>();
        List<Map<String, List<List<Object>>>> results = new ArrayList<>();
        for (BackendKind kind : List.of(BackendKind.CPU, BackendKind.GPU)) {
            try (Fixture f = Fixture.open(kind)) {
                Frame rows = samples(f);
                // Side by side, since nearly all the time goes into compiling.
                results.add(FunctionRegistry.scalars().parallelStream()
                        .collect(Collectors.toMap(
                                function -> function.signature().name(), function -> {
                                    Expr[] calls = usable.computeIfAbsent(
                                            function,
                                            unused -> Stream.of(calls(function, true))
                                                    .filter(call -> succeeds(f, rows.select(call)))
                                                    .toArray(Expr[]::new));
                                    return calls.length == 0 ? List.of() : f.rows(rows.select(calls));
                                })));
            }
        }
        Comparator<Double> nearly =
                (a, b) -> Math.abs(a - b) <= 8 * Math.ulp(a) && Double.isFinite(a) ? 0 : Double.compare(a, b);
        SoftAssertions.assertSoftly(softly -> results.get(0)
                .forEach((name, expected) -> softly.assertThat(
                                (Object) results.get(1).get(name))
                        .as(name)
                        .usingRecursiveComparison()
                        .withComparatorForType(nearly, Double.class)
                        .withComparatorForType(Float::compare, Float.class)
                        .isEqualTo(expected)));
    }

    private static boolean succeeds(Fixture f, Frame frame) {
        try {
            return !f.rows(frame).isEmpty();
        } catch (GpuException e) {
            return false;
        }
    }

    private static Frame samples(Fixture f) {
        return f.frame(SampleCalls.SCHEMA, new RandomTables(5).rows(SampleCalls.SCHEMA, 200));
    }

    private static Expr[] calls(ScalarFunction function, boolean mayFail) {
        List<List<Term>> calls = Lists.filter(
                SampleCalls.of(function),
                arguments ->
                        mayFail || !SampleCalls.resolve(function, arguments).canFail());
        return IntStream.range(0, calls.size())
                .mapToObj(i -> SampleCalls.expr(function, calls.get(i)).as(i + " " + calls.get(i)))
                .toArray(Expr[]::new);
    }
}
