package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A filter searches for the plain text of a regular expression before it runs that. */
class StagedConditionTest {
    private static final Expr X = col("x");
    private static final List<String> ATOMS = List.of(
            "a",
            "b",
            "ab",
            "aba",
            "bab",
            "é",
            "😀",
            "%",
            "_",
            ".",
            "\\.",
            "\\\\",
            "\\(",
            "\\w",
            "[ab]",
            "[(|]",
            "[\\])]",
            "(ab|b)",
            "(?:a(b|[)]))");
    private static final List<String> REPEATS = List.of("", "", "", "", "", "", "?", "*", "+", "+?", "{2}", "{0,1}");
    private static final List<String> PIECES =
            List.of("a", "b", "ab", "aba", "bab", "é", "😀", "%", "_", ".", "\\", "(");

    @OnBothBackends
    void aPlanShowsWhatIsTestedFirst(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame texts = f.column(STRING, "a");
            assertThat(texts.filter(X.matches("/(blog|news)/.*reviews?_\\.html$"))
                            .explain()
                            .block())
                    .contains("first (x LIKE '%/%/%review%\\_.html%')");
            assertThat(texts.filter(X.matches("review|news")).explain().block()).doesNotContain("LIKE");
        }
    }

    @OnBothBackends
    void aFilterKeepsJustTheRowsThatTheExpressionMatches(BackendKind kind) {
        Random random = new Random(1);
        Object[] texts = IntStream.range(0, 1000)
                .mapToObj(n -> n == 0
                        ? null
                        : Stream.generate(() -> pick(random, PIECES))
                                .limit(n % 14)
                                .collect(Collectors.joining()))
                .toArray();
        int staged = 0;
        try (Fixture f = Fixture.open(kind)) {
            Frame rows = f.column(STRING, texts);
            for (int i = 0; i < 120; i++) {
                String pattern = Stream.generate(() -> pick(random, ATOMS) + pick(random, REPEATS))
                                .limit(random.nextInt(4))
                                .collect(Collectors.joining("", i % 7 == 0 ? "^" : "", "ab"))
                        + pick(random, ATOMS)
                        + pick(random, REPEATS)
                        + (i % 9 == 0 ? "|bb" : i % 5 == 0 ? "$" : "");
                List<Object> matches = f.values(rows, X.matches(pattern));
                Frame filtered = rows.filter(X.matches(pattern));
                assertThat(f.values(filtered, X))
                        .as(pattern)
                        .isEqualTo(IntStream.range(0, texts.length)
                                .filter(row -> Boolean.TRUE.equals(matches.get(row)))
                                .mapToObj(row -> texts[row])
                                .toList());
                staged += filtered.explain().block().contains("LIKE") ? 1 : 0;
            }
        }
        assertThat(staged).isGreaterThan(30);
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
