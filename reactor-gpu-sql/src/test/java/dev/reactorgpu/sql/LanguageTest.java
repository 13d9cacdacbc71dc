package dev.reactorgpu.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The queries in {@code language.sql} and {@code errors.sql}. */
@Timeout(value = 20, unit = java.util.concurrent.TimeUnit.MINUTES)
class LanguageTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void queriesGiveDuckDbsAnswers(BackendKind kind) throws SQLException {
        try (Rig rig = Rig.open(kind)) {
            Samples.compareLanguage(folder, frame -> frame.toFlux(rig.gpu));
        }
    }

    @Test
    void errorsHaveTheirPlaceAndTheirCause() throws SQLException {
        try (Oracle oracle = Samples.open(folder)) {
            assertAll(Samples.lines("errors.sql").stream().map(line -> () -> {
                String[] parts = line.split(" => ");
                Frame frame = oracle.sql.query(parts[0].replace("»", ""));
                SqlException error = assertDoesNotThrow(
                        () -> catchThrowableOfType(
                                SqlException.class, () -> frame.schema().block()),
                        line);
                assertThat(error).as("%s", line).hasMessageContaining(parts[1]);
                if (!parts[0].equals("» ")) {
                    assertThat(error)
                            .as("%s", line)
                            .hasMessageStartingWith("Line 1, column " + (1 + line.indexOf('»')) + ": ");
                }
            }));
        }
    }

    @Test
    void everyRegisteredFunctionCanBeCalledByItsName() {
        assertAll(Stream.concat(
                        FunctionRegistry.scalars().stream().map(ScalarFunction::signature),
                        FunctionRegistry.aggregates().stream().map(AggregateFunction::signature))
                .flatMap(signature -> signature.names().stream())
                // These are SQL's own syntax.
                .filter(name -> !Set.of("and", "or", "not", "in", "case", "when", "cast", "try_cast", "position")
                        .contains(name))
                .map(name -> () -> assertThatThrownBy(
                                () -> SqlContext.create()
                                        .query("SELECT " + name + "(missing, missing)")
                                        .schema()
                                        .block(),
                                name)
                        .hasMessageContaining("There is no column \"missing\"")));
    }
}
