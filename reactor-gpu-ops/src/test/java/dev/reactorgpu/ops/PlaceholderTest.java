package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.PlanGuards;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.plan.Substitution;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A function that reads a literal's value must do so through a guard. This finds one that does not, without a list of functions. */
class PlaceholderTest {
    private static final int CALLS = 60;
    private static final int DRAWS = 8;

    private final Random random = new Random(1);

    @Test
    void everyFunctionResolvesAsWithLiteralsForAllValuesThatPassTheGuards() {
        int compared = 0;
        for (ScalarFunction function : FunctionRegistry.scalars()) {
            compared += SampleCalls.arguments(function.signature()).stream()
                    .filter(arguments -> arguments.stream().anyMatch(PlaceholderTest::isValue))
                    .limit(CALLS)
                    .mapToInt(arguments -> compare(function, arguments))
                    .sum();
        }
        assertThat(compared).isGreaterThan(5_000);
    }

    /** Returns how many draws passed the guards. */
    private int compare(ScalarFunction function, List<Term> first) {
        PlanGuards guards = new PlanGuards();
        List<Term> open = new ArrayList<>();
        for (Term argument : first) {
            open.add(isValue(argument) ? guards.parameter("p" + open.size(), (Literal) argument) : argument);
        }
        Optional<Term> kept = resolve(function, open);
        int compared = 0;
        for (int draw = 0; draw < DRAWS && kept.isPresent(); draw++) {
            List<Term> written = new ArrayList<>(first);
            Map<String, Literal> values = new HashMap<>();
            for (int i = 0; i < first.size(); i++) {
                if (isValue(first.get(i))) {
                    values.put("p" + i, other((Literal) first.get(i)));
                    written.set(i, values.get("p" + i));
                }
            }
            PlanGuards.Replay replay = guards.replay(values);
            if (replay != null) {
                assertThat(resolve(function, written))
                        .as("%s of %s, kept from %s", function.signature().name(), written, first)
                        .contains(new Substitution(replay).term(kept.get()));
                compared++;
            }
        }
        return compared;
    }

    private static boolean isValue(Term term) {
        return term instanceof Literal literal && literal.value() != null;
    }

    private Literal other(Literal literal) {
        List<?> values = literal.value() instanceof Long
                ? List.of(-1L, 0L, 2L, 40L, 5_000_000_000L, Long.MIN_VALUE)
                : literal.value() instanceof Double ? List.of(-1.0, 0.0, 2.5, Double.NaN) : List.of("", "b", "7", "%(");
        return random.nextInt(3) == 0
                ? literal
                : new Literal(values.get(random.nextInt(values.size())), literal.type());
    }

    private static Optional<Term> resolve(ScalarFunction function, List<Term> arguments) {
        try {
            return Optional.of(SampleCalls.resolve(function, arguments));
        } catch (GpuException e) {
            return Optional.empty();
        }
    }
}
