package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded regular expressions and LIKE patterns against {@code java.util.regex} on the text as it was written. */
class PatternPropertyTest {
    private static final Expr X = Expr.col("x");
    private static final int PATTERNS = 300;

    /** What Java calls our {@code $}. */
    private static final String END = "\\z";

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
        return regex + (random.nextInt(3) == 0 ? END : "");
    }

    /** Takes a maker of an expression together with what it should give for a text. */
    private void check(BackendKind kind, Supplier<Map.Entry<Expr, Function<String, Object>>> cases) {
        List<String> texts = Stream.generate(() -> some(LETTERS, 5)).limit(400).toList();
        List<String> differences = new ArrayList<>();
        int refused = 0;
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(Fields.STRING, texts.toArray());
            for (int i = 0; i < PATTERNS; i++) {
                Map.Entry<Expr, Function<String, Object>> next = cases.get();
                try {
                    List<Object> actual = f.values(frame, next.getKey());
                    IntStream.range(0, texts.size())
                            .filter(row -> !Objects.equals(
                                    actual.get(row), next.getValue().apply(texts.get(row))))
                            .limit(1)
                            .forEach(row -> differences.add(next.getKey() + " is " + actual.get(row) + " for "
                                    + texts.get(row).codePoints().boxed().toList()));
                } catch (RuntimeException e) {
                    refused++;
                    if (!String.valueOf(e.getMessage()).contains("Cannot compute")) {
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
            Pattern pattern = Pattern.compile(regex, Pattern.UNIX_LINES);
            return Map.entry(
                    X.matches(regex.replace(END, "$")),
                    text -> pattern.matcher(text).find());
        });
    }

    @OnBothBackends
    void aGroupIsExtractedAsInJavaOrIsRefused(BackendKind kind) {
        check(kind, () -> {
            String regex = some(ATOMS, 1) + "(" + regex(1) + ")" + some(ATOMS, 1);
            Pattern pattern = Pattern.compile(regex, Pattern.UNIX_LINES);
            int group = random.nextInt(pattern.matcher("").groupCount() + 1);
            return Map.entry(X.extract(regex.replace(END, "$"), group), text -> {
                Matcher match = pattern.matcher(text);
                return match.find() ? match.group(group) : null;
            });
        });
    }

    @OnBothBackends
    void matchesAreReplacedAsInJavaOrRefused(BackendKind kind) {
        check(kind, () -> {
            String regex = regex(1);
            Pattern pattern = Pattern.compile(regex, Pattern.UNIX_LINES);
            String replacement = some(List.of("$1", "\\", "\\1", "é", "<>"), 2);
            return Map.entry(
                    X.replaceMatches(regex.replace(END, "$"), replacement),
                    text -> pattern.matcher(text).replaceAll(Matcher.quoteReplacement(replacement)));
        });
    }

    @OnBothBackends
    void groupsAreReplacedAsInJavaOrRefused(BackendKind kind) {
        check(kind, () -> {
            String regex = "(" + some(ATOMS, 1) + "(" + regex(1) + "))" + some(ATOMS, 1);
            Pattern pattern = Pattern.compile(regex, Pattern.UNIX_LINES);
            String replacement = some(List.of("$0", "$1", "$2", "$2", "\\$", "{1}", "\\\\", "\\1", "😀"), 4);
            return Map.entry(
                    X.replaceGroups(regex.replace(END, "$"), replacement),
                    text -> pattern.matcher(text).replaceAll(replacement));
        });
    }

    @OnBothBackends
    void anEmptyGroupDiffersFromNoMatch(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(Fields.STRING, "(a)=12;b=3", "(b)=", "c", null);
            assertThat(f.values(frame, X.extract("\\((a|b)[|)]=(\\d*)", 2))).containsExactly("12", "", null, null);
            assertThat(f.values(frame, X.extract("b[)]=(\\d*)", 1))).containsExactly(null, "", null, null);
            assertThat(f.values(frame, X.extract("=\\d|c", 0))).containsExactly("=1", null, "c", null);
            assertThat(f.values(frame, Expr.lit("a").extract("b", 0))).containsExactly(null, null, null, null);
        }
    }

    @Test
    void aGroupThatMayBeMissingAndAnEmptyMatchAreRefused() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.column(Fields.STRING, "ab");
            for (String pattern : List.of("(a)?b", "(a)+", "(?:(a)b){2}", "(a)|b", "(?:b|(a))c")) {
                assertThatThrownBy(() -> f.values(frame, X.extract(pattern, 1)))
                        .hasMessageContaining("group 1 is optional, repeated or in an alternative");
            }
            assertThatThrownBy(() -> f.values(frame, X.extract("(a)(?:b)", 2)))
                    .hasMessageContaining("the pattern has the groups 0 to 1, and not 2");
            for (Expr empty : List.of(X.extract("a*", 0), X.replaceMatches("^|b$", ""), X.replaceMatches("$", "c"))) {
                assertThatThrownBy(() -> f.values(frame, empty)).hasMessageContaining("can match an empty text");
            }
        }
    }

    @OnBothBackends
    void likeMatchesAsItsRegularExpressionDoes(BackendKind kind) {
        List<String> like = List.of("%", "%", "_", "a", "b", "é", "\\%", "\\_", "\\\\");
        List<String> regex = List.of(".*", ".*", ".", "a", "b", "é", "%", "_", "\\\\");
        check(kind, () -> {
            int[] parts = random.ints(random.nextInt(5), 0, like.size()).toArray();
            Pattern pattern = Pattern.compile(
                    IntStream.of(parts).mapToObj(regex::get).collect(Collectors.joining()), Pattern.DOTALL);
            return Map.entry(
                    X.like(IntStream.of(parts).mapToObj(like::get).collect(Collectors.joining())),
                    text -> pattern.matcher(text).matches());
        });
    }

    @OnBothBackends
    void aLongTextNeedsNeitherADeepStackNorBacktracking(BackendKind kind) {
        String pairs = "ab".repeat(200_000);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(Fields.STRING, pairs, pairs + "c", " x" + " ".repeat(400_000) + "x ");
            assertThat(f.values(frame, X.matches("^(a|b)*$"))).containsExactly(true, false, false);
            assertThat(f.values(frame, X.matches("a.*a.*a.*a.*c"))).containsExactly(false, true, false);
            assertThat(f.values(frame, X.like("%a%a%a%a%c"))).containsExactly(false, true, false);
            assertThat(f.values(frame, X.trim().length())).containsExactly(400_000L, 400_001L, 400_002L);
        }
    }

    @OnBothBackends
    void onlyABareDollarIsTheEnd(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(Fields.STRING, "a", "a\n", "a$", "a\\", "a\\Z");
            assertThat(f.values(frame, X.matches("a$"))).containsExactly(true, false, false, false, false);
            assertThat(f.values(frame, X.matches("a\\$"))).containsExactly(false, false, true, false, false);
            assertThat(f.values(frame, X.matches("a[$]"))).containsExactly(false, false, true, false, false);
            assertThat(f.values(frame, X.matches("a\\\\$"))).containsExactly(false, false, false, true, false);
            assertThat(f.values(frame, X.matches("a\\\\Z"))).containsExactly(false, false, false, false, true);
        }
    }

    @Test
    void countsThatTheBackendsWouldReadDifferentlyAreRefused() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.column(Fields.STRING, "a".repeat(1998));
            assertThat(f.values(frame, X.matches("^a{999}(a{333}){3}$"))).containsExactly(true);
            assertThatThrownBy(() -> f.values(frame, X.matches("((a{10}|b)c{2}){100,}")))
                    .hasMessageContaining("the counts of ((a{10}|b)c{2}) multiply to more than 999");
            for (String pattern : List.of("{2}a", "a{01}", "a{1,02}")) {
                assertThatThrownBy(() -> f.values(frame, X.matches(pattern)))
                        .hasMessageContaining("is not part of the regular expressions");
            }
        }
    }
}
