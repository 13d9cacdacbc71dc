package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;
import static dev.reactorgpu.sql.internal.function.Definitions.text;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SQL's functions of strings. */
final class TextFunctions {
    private static final Term EMPTY = Literal.of("");
    private static final Term SPACE = Literal.of(" ");
    private static final Pattern REPLACEMENT_SIGN = Pattern.compile("\\\\([0-9])|\\\\\\\\|[$\\\\]");

    private TextFunctions() {}

    static void define(Definitions functions) {
        functions.alias("char_length character_length", "length");
        functions.alias("ucase", "upper");
        functions.alias("lcase", "lower");
        functions.alias("strpos instr", "position");
        functions.alias("string_split str_split string_to_array", "split");
        functions.alias("json_extract_string json_extract_path_text json_value", "json");
        functions.alias("json_valid", "is_json");
        functions.define("substring substr", 2, 3, TextFunctions::substring);
        functions.define(
                "lpad", 2, 3, (t, a) -> call(t, "pad_left", a.get(0), a.get(1), a.size() == 3 ? a.get(2) : SPACE));
        functions.define(
                "rpad", 2, 3, (t, a) -> call(t, "pad_right", a.get(0), a.get(1), a.size() == 3 ? a.get(2) : SPACE));
        functions.define(
                "trim btrim", 1, 2, (t, a) -> call(t, "trim_both", a.get(0), a.size() == 2 ? a.get(1) : SPACE));
        functions.define("ltrim", 1, 2, (t, a) -> call(t, "trim_start", a.get(0), a.size() == 2 ? a.get(1) : SPACE));
        functions.define("rtrim", 1, 2, (t, a) -> call(t, "trim_end", a.get(0), a.size() == 2 ? a.get(1) : SPACE));
        defineJoining(functions);
        defineSearching(functions);
        definePatterns(functions);
    }

    /** The registered function refuses constants that are out of the ordinary, although it takes such values from columns. */
    private static Term substring(TermBuilder t, List<Term> a) {
        Term start = a.get(1);
        boolean isOrdinary = Placeholder.observe(
                a.subList(1, a.size()),
                numbers -> IntStream.range(0, numbers.size())
                        .allMatch(i ->
                                !(numbers.get(i) instanceof Literal literal && literal.value() instanceof Long value)
                                        || value >= 1 - i));
        List<Term> arguments = new ArrayList<>(a);
        arguments.set(1, isOrdinary ? start : t.coalesce(start, start));
        return call(t, "substring", arguments.toArray(Term[]::new));
    }

    private static void defineJoining(Definitions functions) {
        functions.define(
                "||",
                2,
                Integer.MAX_VALUE,
                (t, a) -> concat(t, a.stream().map(value -> t.cast(value, ValueType.STRING))));
        functions.define(
                "concat",
                1,
                Integer.MAX_VALUE,
                (t, a) -> concat(t, a.stream().map(value -> orEmpty(t, t.cast(value, ValueType.STRING)))));
        functions.define(
                "concat_ws",
                2,
                Integer.MAX_VALUE,
                (t, a) -> call(
                        t,
                        "substring",
                        concat(
                                t,
                                a.stream()
                                        .skip(1)
                                        .map(value -> orEmpty(
                                                t, call(t, "concat", a.get(0), t.cast(value, ValueType.STRING))))),
                        t.add(call(t, "length", a.get(0)), Literal.of(1))));
    }

    private static Term concat(TermBuilder t, Stream<Term> parts) {
        return call(t, "concat", parts.toArray(Term[]::new));
    }

    private static Term orEmpty(TermBuilder t, Term text) {
        return text instanceof Literal literal ? (literal.value() == null ? EMPTY : text) : t.coalesce(text, EMPTY);
    }

    /** The registered tests take only constants, which lets them skip row groups. */
    private static void defineSearching(Definitions functions) {
        functions.define(
                "starts_with prefix",
                2,
                (t, a) -> isConstant(a.get(1))
                        ? call(t, "starts_with", a.get(0), a.get(1))
                        : t.equal(call(t, "position", a.get(0), a.get(1)), Literal.of(1)));
        functions.define(
                "ends_with suffix",
                2,
                (t, a) -> isConstant(a.get(1))
                        ? call(t, "ends_with", a.get(0), a.get(1))
                        : t.equal(call(t, "right", a.get(0), call(t, "length", a.get(1))), a.get(1)));
        functions.define("contains", 2, (t, a) -> {
            if (a.get(0).type().is(Kind.LIST)) {
                return call(t, "has_element", a.get(0), a.get(1));
            }
            return isConstant(a.get(1))
                    ? call(t, "contains", a.get(0), a.get(1))
                    : t.less(Literal.of(0), call(t, "position", a.get(0), a.get(1)));
        });
    }

    private static boolean isConstant(Term term) {
        return term instanceof Literal literal && literal.value() != null;
    }

    private static void definePatterns(Definitions functions) {
        functions.define("like", 2, 3, (t, a) -> like(t, "like", a));
        functions.define("ilike", 2, 3, (t, a) -> like(t, "ilike", a));
        functions.alias("regexp_matches regexp_like rlike", "matches");
        functions.define(
                "regexp_full_match",
                2,
                (t, a) -> call(t, "matches", a.get(0), Literal.of("^(" + text(t, a.get(1)) + ")$")));
        functions.define(
                "regexp_extract",
                2,
                3,
                (t, a) -> t.choose(
                        t.isNull(a.get(0)),
                        Literal.nullOf(ValueType.STRING),
                        orEmpty(t, call(t, "extract", a.get(0), a.get(1), a.size() == 3 ? a.get(2) : Literal.of(0)))));
        functions.define("regexp_replace", 3, 4, (t, a) -> {
            if (a.size() == 3 || !text(t, a.get(3)).equals("g")) {
                throw t.error("regexp_replace is supported only with the option 'g', which replaces all matches");
            }
            String replacement = REPLACEMENT_SIGN
                    .matcher(text(t, a.get(2)))
                    .replaceAll(sign -> Matcher.quoteReplacement(
                            sign.group(1) != null
                                    ? "$" + sign.group(1)
                                    : "\\" + sign.group().charAt(0)));
            return call(t, "replace_groups", a.get(0), a.get(1), Literal.of(replacement));
        });
    }

    /** In SQL only the character that ESCAPE names escapes, and in the registered function it is always the backslash. */
    private static Term like(TermBuilder t, String function, List<Term> a) {
        if (a.get(1) instanceof Literal literal && literal.value() == null) {
            return Literal.nullOf(ValueType.BOOL);
        }
        String escape = a.size() == 3 ? text(t, a.get(2)) : "";
        if (escape.length() > 1) {
            throw t.error("the escape must be one character");
        }
        StringBuilder pattern = new StringBuilder();
        boolean escaped = false;
        for (char next : text(t, a.get(1)).toCharArray()) {
            boolean escapes = !escaped && escape.indexOf(next) == 0;
            if (!escapes) {
                pattern.append(next == '\\' || (escaped && (next == '%' || next == '_')) ? "\\" : "")
                        .append(next);
            }
            escaped = escapes;
        }
        if (escaped) {
            throw t.error("the pattern ends with its escape");
        }
        return call(t, function, a.get(0), Literal.of(pattern.toString()));
    }
}
