package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.when;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** Cutting, searching, padding and digests, against DuckDB where it has the same rule. */
class TextTest {
    private static final Expr X = col("x");
    private static final Expr Y = col("y");
    private static final Expr M = col("m");
    private static final Expr N = col("n");
    private static final Schema SCHEMA = Fields.schema(
            Fields.field("x", Fields.STRING),
            Fields.field("y", Fields.STRING),
            Fields.field("m", Fields.INT64),
            Fields.field("n", Fields.INT32));
    private static final List<String> LETTERS =
            List.of("a", "a", "a", "b", "B", " ", " ", ",", "%", "é", "É", "ã", "€", "😀", "😁", "𐐀", "\n", "\0");

    private final RandomTexts texts = new RandomTexts(11);

    private DuckDbComparison comparison() {
        return new DuckDbComparison(
                SCHEMA,
                Stream.generate(() -> Fields.row(
                                texts.orNull(texts.some(LETTERS, 9)),
                                texts.orNull(texts.some(LETTERS, 2)),
                                texts.orNull(texts.random.nextLong(-11, 12)),
                                texts.orNull(texts.random.nextLong(-11, 12))))
                        .limit(1500)
                        .toList());
    }

    @OnBothBackends
    void cuttingAndSearchingMatchDuckDb(BackendKind kind) {
        comparison()
                .same(X.substring(M, N), "substring(x, m, n)")
                .same(X.substring(M), "substring(x, m)")
                .same(X.substring(-2), "substring(x, -2)")
                .same(X.substring(2, 3), "substring(x, 2, 3)")
                .same(X.substring(X.position(Y), 2), "substring(x, instr(x, y), 2)")
                .same(X.left(M), "left(x, m)")
                .same(X.right(N), "right(x, n)")
                .same(X.position(Y), "instr(x, y)")
                .same(X.position("😀"), "instr(x, '😀')")
                .same(X.length(), "length(x)")
                .same(X.trim(), "trim(x, ' ')")
                .same(X.trim("aé😀"), "trim(x, 'aé😀')")
                .same(X.trim(""), "trim(x, '')")
                .same(X.trimStart(), "ltrim(x, ' ')")
                .same(X.trimStart("😁a"), "ltrim(x, '😁a')")
                .same(X.trimEnd(), "rtrim(x, ' ')")
                .same(X.trimEnd("ã€ "), "rtrim(x, 'ã€ ')")
                .check(kind);
    }

    @OnBothBackends
    void splittingMatchesDuckDb(BackendKind kind) {
        DuckDbComparison comparison = comparison();
        for (String separator : List.of(",", "aa", "😀", "é ", "")) {
            comparison
                    .same(X.split(separator), "string_split(x, '" + separator + "')")
                    .same(X.splitPart(separator, M.div(3)), "split_part(x, '" + separator + "', m // 3)");
        }
        comparison
                .same(X.split("\0"), "string_split(x, chr(0))")
                .same(X.left(0).split(","), "string_split(left(x, 0), ',')")
                .same(when(M.gt(99), X, null).split(","), "NULL")
                .same(lit("a,,b").split(","), "['a', '', 'b']")
                .same(X.upper().split("A").size(), "len(string_split(upper(x), 'A'))")
                .check(kind);
    }

    @OnBothBackends
    void newTextMatchesDuckDb(BackendKind kind) {
        Expr fill = when(Y.ne(""), Y, null);
        comparison()
                .same(X.padLeft(M, fill), "lpad(x, m::INT, nullif(y, ''))")
                .same(X.padRight(N, fill), "rpad(x, n, nullif(y, ''))")
                .same(X.padLeft(12, "é😀-"), "lpad(x, 12, 'é😀-')")
                .same(X.padRight(X.length(), ""), "x")
                .same(X.reverse(), "reverse(x)")
                .same(X.reverse().padRight(5, ".").upper().left(4), "left(upper(rpad(reverse(x), 5, '.')), 4)")
                .same(X.lower(), "lower(x)")
                .same(X.ilike("%éb%"), "x ILIKE '%éb%'")
                .same(X.ilike("_A%𐐨%"), "x ILIKE '_A%𐐨%'")
                .same(X.ilike("%\\%\\B%"), "x ILIKE '%\\%\\B%' ESCAPE '\\'")
                .same(X.ilike(""), "x = ''")
                .check(kind);
    }

    @OnBothBackends
    void groupsAreReplacedAsInDuckDb(BackendKind kind) {
        comparison()
                .same(X.replaceGroups("(a+)(.)", "$2<$1>"), "regexp_replace(x, '(a+)(.)', '\\2<\\1>', 'g')")
                .same(X.replaceGroups("(a|b){2}(é?)", "$20$0"), "regexp_replace(x, '(a|b){2}(é?)', '\\20\\0', 'g')")
                .same(X.replaceGroups("^((.)a*)", "$2😀$1"), "regexp_replace(x, '^((.)a*)', '\\2😀\\1', 'g')")
                .same(X.replaceGroups("([𐐀-😀])", "$1$1"), "regexp_replace(x, '([𐐀-😀])', '\\1\\1', 'g')")
                .same(X.replaceGroups("b|a$", ""), "regexp_replace(x, 'b|a$', '', 'g')")
                .same(X.replaceGroups("b", "é"), "replace(x, 'b', 'é')")
                .same(X.replaceGroups("(a)", "\\${1}\\\\1$1"), "replace(x, 'a', '${1}\\1a')")
                .same(X.replaceMatches("[^😀a]😁?", "𐐨"), "regexp_replace(x, '[^😀a]😁?', '𐐨', 'g')")
                .same(X.matches("^\\W[😀-😎]{1,2}"), "regexp_matches(x, '^\\W[😀-😎]{1,2}')")
                .same(X.extract("😀(.)", 1), "nullif(regexp_extract(x, '😀(.)', 1), '')")
                .check(kind);
    }

    /** Every size around the blocks' ends, where the padding changes. */
    @OnBothBackends
    void digestsMatchDuckDb(BackendKind kind) {
        List<List<Object>> rows = IntStream.range(0, 270)
                .mapToObj(size -> {
                    byte[] bytes = new byte[size];
                    texts.random.nextBytes(bytes);
                    return Fields.row(
                            texts.orNull(texts.some(LETTERS, size)),
                            size == 3 ? null : HexFormat.of().formatHex(bytes));
                })
                .toList();
        new DuckDbComparison(
                        Fields.schema(Fields.field("x", Fields.STRING), Fields.field("y", ArrowTypes.BINARY)), rows)
                .same(X.md5(), "md5(x)")
                .same(Y.md5(), "md5(y)")
                .same(X.sha256(), "sha256(x)")
                .same(Y.sha256(), "sha256(y)")
                .same(X.md5().left(2), "left(md5(x), 2)")
                .check(kind);
    }

    /** DuckDB refuses positions beyond 32 bits. */
    @OnBothBackends
    void positionsMayLieFarOutside(BackendKind kind) {
        long max = Long.MAX_VALUE;
        long min = Long.MIN_VALUE;
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(SCHEMA, List.of(Fields.row("é,b", "", max, 2L), Fields.row("é,b", "", min, 2L)));
            assertThat(f.rows(frame.select(
                            X.substring(M),
                            X.substring(N, M),
                            X.substring(M, M),
                            X.substring(M, -max),
                            X.left(M),
                            X.right(M),
                            X.splitPart(",", M),
                            X.padLeft(when(M.lt(0), M, N), "-"))))
                    .containsExactly(
                            Fields.row("", ",b", "", "é,b", "é,b", "é,b", "", "é,"),
                            Fields.row("é,b", "é", "", "", "", "", "", ""));
        }
    }

    @OnBothBackends
    void paddingThatCannotBeMadeIsAnErrorWhereItIsNeeded(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(SCHEMA, List.of(Fields.row("ab", "", 1_000_001L, 3L)));
            assertThatThrownBy(() -> f.values(frame, X.padLeft(N, Y)))
                    .hasMessageContaining("an empty fill cannot bring \"ab\" to 3 code points");
            assertThatThrownBy(() -> f.values(frame, X.padRight(M, "-").length()))
                    .hasMessageContaining("the length is 1000001, and can be at most 1000000");
            assertThat(f.values(frame, when(Y.ne(""), X.padLeft(N, Y), X))).containsExactly("ab");
            assertThat(f.values(frame, X.padLeft(1_000_000, "é-").right(4))).containsExactly("é-ab");
        }
    }

    @OnBothBackends
    void everyCodePointChangesCaseAsInJava(BackendKind kind) {
        List<String> blocks = IntStream.range(0, (Character.MAX_CODE_POINT + 1) / 256)
                .filter(block -> Character.getType(256 * block) != Character.SURROGATE)
                .mapToObj(block -> new String(
                        IntStream.range(256 * block, 256 * block + 256).toArray(), 0, 256))
                .toList();
        try (Fixture f = Fixture.open(kind)) {
            List<List<Object>> mapped =
                    f.rows(f.column(Fields.STRING, blocks.toArray()).select(X.upper(), X.lower()));
            for (int i = 0; i < blocks.size(); i++) {
                assertThat(mapped.get(i))
                        .containsExactly(
                                each(
                                        blocks.get(i),
                                        point -> Character.toString(point).toUpperCase(Locale.ROOT)),
                                each(
                                        blocks.get(i),
                                        point -> Character.toString(point).toLowerCase(Locale.ROOT)));
            }
            String all = String.join("", blocks);
            String folded = each(all, point -> Character.toString(Character.toLowerCase(point)));
            Frame frame = f.column(Fields.STRING, all, folded, all.replace('ς', 'σ'), all.replace("𐐀", "𐐁"));
            assertThat(f.values(
                            frame,
                            X.ilike(folded.replace("\\", "\\\\").replace("%", "\\%"))
                                    .as("same")))
                    .containsExactly(true, true, false, false);
        }
    }

    private static String each(String text, IntFunction<String> mapping) {
        return text.codePoints().mapToObj(mapping).collect(Collectors.joining());
    }

    @Test
    void aMarkIsACodePointOfItsOwn() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            assertThat(f.rows(f.column(Fields.STRING, "İe\u0301").select(X.reverse(), X.ilike("iE_"))))
                    .containsExactly(Fields.row("\u0301eİ", true));
        }
    }

    @Test
    void wrongArgumentsAreRefused() {
        Map<Expr, String> problems = Map.of(
                X.substring(0, 1), "the start counts from 1",
                X.substring(1, -1), "the length cannot be negative",
                X.left("1"), "but int64 is needed",
                X.length().md5(), "is int32, but",
                X.ilike("a\\"), "the pattern ends with a backslash",
                X.replaceGroups("(a)", "$2"), "the pattern has the groups 0 to 1, and not 2",
                X.replaceGroups("(a)(b)?", "$1$2"), "group 2 is optional, repeated or in an alternative",
                X.replaceGroups("(a*)", "$1"), "can match an empty text",
                X.replaceGroups("a", "5$"), "a $ in the replacement needs a group's digit",
                X.replaceGroups("a", "\\"), "the replacement ends with a backslash");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.column(Fields.STRING, "ab");
            problems.forEach((expr, problem) ->
                    assertThatThrownBy(() -> f.values(frame, expr)).hasMessageContaining(problem));
        }
    }
}
