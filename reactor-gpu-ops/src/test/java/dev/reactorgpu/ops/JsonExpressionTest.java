package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.when;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** JSON inside a string column, against DuckDB. */
class JsonExpressionTest {
    private static final Expr X = col("x");
    private static final Schema SCHEMA = Fields.schema(Fields.field("x", Fields.STRING));
    private static final List<String> KEYS =
            List.of("a", "a", "\\u0061", "b", "b", "a.b", "\\\"", "é😀", "\\u00E9\\ud83d\\ude00", "");
    private static final List<String> CHARACTERS = List.of(
            "a é 😀 , : ] } [ { / \\\" \\\\ \\/ \\b \\f \\n \\r \\t \\u0000 \\u000b \\u001F \\u0022 \\u007f \\u00e4 \\u07FF \\u0800 \\uFFFF \\uD83D\\ude00 \\uDBFF\\uDFFF"
                    .split(" "));
    private static final List<String> SCALARS =
            List.of("0 -7 1.5 -0.25 1e-7 9007199254740993 123456789012345678901234567890 true false null NaN -Infinity"
                    .split(" "));

    private final RandomTexts texts = new RandomTexts(5);

    private String spaced(String token) {
        return texts.one(List.of("", "", "", " ", "\r\n\t")) + token + texts.one(List.of("", "", "", " "));
    }

    private String value(int depth) {
        int shape = texts.random.nextInt(depth == 0 ? 2 : depth + 4);
        if (shape < 2) {
            return spaced(shape == 0 ? texts.one(SCALARS) : '"' + texts.some(CHARACTERS, 4) + " \"");
        }
        boolean object = shape % 2 == 0;
        String children = Stream.generate(
                        () -> (object ? spaced('"' + texts.one(KEYS) + '"') + ":" : "") + value(depth - 1))
                .limit(texts.random.nextInt(5))
                .collect(Collectors.joining(","));
        String end = spaced(!children.isEmpty() && texts.random.nextInt(8) == 0 ? "," : "");
        return spaced(object ? "{" + children + end + "}" : "[" + children + end + "]");
    }

    @OnBothBackends
    void pathsMatchDuckDb(BackendKind kind) {
        DuckDbComparison comparison = new DuckDbComparison(
                SCHEMA,
                RandomTexts.rows(Stream.generate(() -> texts.orNull(value(3))).limit(1200)));
        for (String path :
                "$ $.a b $.a.b $.b[1] $[0] $[2].a $[-1] $[#-2][-1].b $[-4] $.\"a.b\" $.\"\\\"\" $.é😀 $.0".split(" ")) {
            comparison.same(X.json(path), "json_extract_string(x, '" + path + "')");
        }
        comparison
                .same(X.json("$.a").length(), "length(json_extract_string(x, '$.a'))")
                .check(kind);
    }

    @OnBothBackends
    void damagedTextIsJudgedAsInDuckDb(BackendKind kind) {
        List<String> damage = List.of(
                "", "", "", ",", ":", "\"", "\\", "]", "}", "[", "{", "0", "1", "-", "+", ".", "e", " ", "\n", "\0",
                "é");
        Stream<String> damaged = Stream.generate(() -> {
            // DuckDB takes more spellings of these.
            String json = value(texts.random.nextInt(3)).replace("NaN", "2E+1").replace("Infinity", "0.0");
            int at = json.offsetByCodePoints(0, texts.random.nextInt(json.codePointCount(0, json.length())));
            return json.substring(0, at)
                    + texts.one(damage)
                    + json.substring(json.offsetByCodePoints(at, texts.random.nextInt(2)));
        });
        Stream<String> chosen = Stream.of(
                "",
                " ",
                "1 2",
                "{}{}",
                "[,]",
                "{,}",
                "[1,,]",
                "{\"a\":}",
                "{\"a\"}",
                "{1:2}",
                "'a'",
                "\uFEFF1",
                "True",
                "\"\\u00İ0\"",
                "\"\\\\u\"",
                "\"\\ud800\"",
                "\"\\udc00\\ud800\"",
                "{\"\\ud800a\":1}",
                null);
        new DuckDbComparison(SCHEMA, RandomTexts.rows(Stream.concat(chosen, damaged.limit(5000))))
                .same(X.isJson(), "json_valid(x)")
                .same(
                        when(X.isJson(), X.json("$.a"), null).isNull(),
                        "json_extract_string(CASE WHEN json_valid(x) THEN x END, '$.a') IS NULL")
                .check(kind);
    }

    /** DuckDB rounds numbers to float64, and has no path to an empty key. */
    @OnBothBackends
    void numbersStayAsTheyAreWritten(BackendKind kind) {
        String digits = "0." + "1234567890".repeat(200);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(
                    Fields.STRING, "{\"\":1.50}", "{\"\":[ -0, 1E400, +INF, Infinity ]}", "{\"\":" + digits + "}");
            assertThat(f.values(frame, X.json("$.\"\""))).containsExactly("1.50", "[-0,1E400,+INF,Infinity]", digits);
        }
    }

    @OnBothBackends
    void textThatIsNotJsonIsAnErrorThatQuotesIt(BackendKind kind) {
        String deepest = "[{\"a\":".repeat(64) + "1" + "}]".repeat(64);
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.values(f.column(Fields.STRING, deepest), X.json("$"))).containsExactly(deepest);
            Map.of(
                            "{\"a\":1} x",
                            "\"{\"a\":1} x\" is not JSON near character",
                            "",
                            "\"\" is not JSON: it holds no value. Test for such rows with isJson",
                            "[" + deepest + "]",
                            "is nested more than 128 deep",
                            "[".repeat(1_000_000),
                            "is nested more than 128 deep")
                    .forEach((text, problem) -> assertThatThrownBy(() -> f.values(
                                    f.column(Fields.STRING, "1", text),
                                    X.json("$.a").isNull()))
                            .hasMessageContaining(problem));
        }
    }

    @Test
    void aWrongPathIsRefused() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.column(Fields.STRING, "{}");
            for (String path : List.of(
                    "", "/a", "$.", "$a", "$..a", "$.*", "$[*]", "$[a]", "$.\"a", "$[#]", "$" + ".a".repeat(129))) {
                assertThatThrownBy(() -> f.values(frame, X.json(path))).hasMessageContaining(": the path ");
            }
        }
    }
}
