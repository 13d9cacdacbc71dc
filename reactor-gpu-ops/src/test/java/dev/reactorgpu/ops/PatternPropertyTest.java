package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded regular expressions and LIKE patterns against {@code java.util.regex} on the text as it was written. */
class PatternPropertyTest {
    private static final Expr X = Expr.col("x");
    private static final int PATTERNS = 300;
    private static final List<String> LETTERS = List.of(
            "a", "a", "b", "b", " ", "\n", "\r", "\t", "\u001F", "1", "_", "-", "]", ".", "\\", "%", "é", "😀", "\0");
    private static final List<String> ATOMS = List.of(
            "a",
            "a",
            "b",
            "b",
            ".",
            "é",
            "😀",
            "\\.",
            "\\\\",
            "\\n",
            "\\t",
            "\\d",
            "\\D",
            "\\s",
            "\\S",
            "\\w",
            "\\W",
            "[^a]",
            "[a-c-]",
            "[\\]^]",
            "[^\\w\\s]",
            "[\\w-.]",
            "[.$é]");
    private static final List<String> REPEATS =
            List.of("", "", "", "", "?", "*", "+", "+?", "{2}", "{1,2}", "{2,}", "{0}");

    private final Random random = new Random(7);

    private String some(List<String> choices, int most) {
        return random.ints(random.nextInt(most + 1), 0, choices.size())
                .mapToObj(choices::get)
                .collect(Collectors.joining());
    }

    private String regex(int depth) {
        StringBuilder regex = new StringBuilder(random.nextInt(3) == 0 ? "^" : "");
        for (int i = random.nextInt(3); i >= 0; i--) {
            regex.append(
                    depth > 0 && random.nextInt(4) == 0
                            ? "(" + regex(depth - 1) + "|" + regex(depth - 1) + ")"
                            : ATOMS.get(random.nextInt(ATOMS.size())));
            regex.append(REPEATS.get(random.nextInt(REPEATS.size())));
        }
        return regex + (random.nextInt(3) == 0 ? "$" : "");
    }

    /** Takes a maker of an expression together with the regular expression that it stands for. */
    private void check(BackendKind kind, Supplier<Map.Entry<Expr, Pattern>> cases) {
        List<String> texts = Stream.generate(() -> some(LETTERS, 5)).limit(400).toList();
        List<String> differences = new ArrayList<>();
        int refused = 0;
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(Fields.STRING, texts.toArray());
            for (int i = 0; i < PATTERNS; i++) {
                Map.Entry<Expr, Pattern> next = cases.get();
                try {
                    List<Object> actual = f.values(frame, next.getKey());
                    IntStream.range(0, texts.size())
                            .filter(row -> !actual.get(row)
                                    .equals(next.getValue()
                                            .matcher(texts.get(row))
                                            .find()))
                            .limit(1)
                            .forEach(row -> differences.add(next.getKey() + " is " + actual.get(row) + " for "
                                    + texts.get(row).codePoints().boxed().toList()));
                } catch (RuntimeException e) {
                    refused++;
                    if (!String.valueOf(e.getMessage()).startsWith("Cannot compute")) {
                        differences.add(next.getKey() + " fails with " + e);
                    }
                }
            }
        }
        assertThat(differences).isEmpty();
        assertThat(refused).isLessThan(PATTERNS / 2);
    }

    @OnBothBackends
    void aRegularExpressionMatchesAsInJavaOrIsRefused(BackendKind kind) {
        check(kind, () -> {
            String regex = regex(1);
            return Map.entry(X.matches(regex), Pattern.compile(regex, Pattern.UNIX_LINES));
        });
    }

    @OnBothBackends
    void likeMatchesAsItsRegularExpressionDoes(BackendKind kind) {
        List<String> like = List.of("%", "%", "_", "a", "b", "é", "\\%", "\\_", "\\\\");
        List<String> regex = List.of(".*", ".*", ".", "a", "b", "é", "%", "_", "\\\\");
        check(kind, () -> {
            int[] parts = random.ints(random.nextInt(5), 0, like.size()).toArray();
            return Map.entry(
                    X.like(IntStream.of(parts).mapToObj(like::get).collect(Collectors.joining())),
                    Pattern.compile(
                            IntStream.of(parts).mapToObj(regex::get).collect(Collectors.joining("", "\\A", "\\z")),
                            Pattern.DOTALL));
        });
    }
}
