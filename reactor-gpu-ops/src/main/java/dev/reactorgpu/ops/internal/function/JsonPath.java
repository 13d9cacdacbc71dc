package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the way to one value in a JSON text. */
final class JsonPath {
    private static final Pattern STEP = Pattern.compile(
            "\\.\"(?<quoted>(?:[^\"\\\\]|\\\\.)*+)\"|\\.(?<key>[^.\\[\"*][^.\\[]*)|\\[(?:#(?=-))?(?<index>-?[0-9]{1,18})]",
            Pattern.DOTALL);

    private JsonPath() {}

    /**
     * Each step is a string for a key, or an int64 for an index, which counts from the end if it is negative. Throws {@link
     * IllegalArgumentException} for a path that is wrong or can reach several values.
     */
    static List<Term> steps(String path) {
        if (path.isEmpty() || path.startsWith("/")) {
            throw new IllegalArgumentException("the path must start with $, as in $.items[0].name, or be one key");
        } else if (!path.startsWith("$")) {
            return List.of(Literal.of(path));
        }
        List<Term> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        for (int at = 1; at < path.length(); at = step.end()) {
            if (!step.region(at, path.length()).lookingAt()) {
                throw new IllegalArgumentException("the path is wrong at " + Fault.quote(path.substring(at))
                        + ". Its steps are .key, .\"key\", [0] and [-1], without wildcards");
            } else if (steps.size() == JsonText.DEEPEST) {
                throw new IllegalArgumentException("the path has more than " + JsonText.DEEPEST + " steps");
            } else if (step.group("index") != null) {
                steps.add(Literal.of(Long.parseLong(step.group("index"))));
            } else if (step.group("key") != null) {
                steps.add(Literal.of(step.group("key")));
            } else {
                steps.add(Literal.of(step.group("quoted").replaceAll("\\\\([\"\\\\])", "$1")));
            }
        }
        return steps;
    }
}
