package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.regex.Pattern;

/** The functions that give a part of a string, which the device leaves where it lies. They count code points. */
public final class SubstringFunctions {
    /** Takes a start from 1 or backwards from -1, and perhaps a length, which reaches backwards if it is negative. */
    public static final Primitive SUBSTRING = named("substring")
            .takesMany(Parameter.STRING, Parameter.INT64, Parameter.INT64)
            .resolvedBy((t, self, a) -> {
                if (a.size() > 3) {
                    throw t.error("substring takes at most 3 arguments, and not " + a.size());
                } else if (a.size() == 3 && Placeholder.observe(a, SubstringFunctions::isBackwards)) {
                    throw t.error("the start counts from 1, and the length cannot be negative");
                }
                return t.call(self, ValueType.STRING, a.toArray(Term[]::new));
            })
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                String text = (String) a[0];
                long start = (Long) a[1];
                long place = start < 0 ? StringFunctions.length(text) + start : start - 1;
                long other = a.length == 3 ? saturatedSum(place, (Long) a[2]) : Long.MAX_VALUE;
                return slice(text, Math.min(place, other), Math.max(place, other));
            })
            .onDevice(CudaForm.statements(
                    call -> "v#r = substring(v#0, v#1, " + (call.arguments().size() == 3 ? "v#2" : "wide(1, 0)") + ");",
                    StringFunctions.CUDA));

    public static final Primitive LEFT =
            cutting("left", Parameter.INT64, "text_left(v#0, v#1)", a -> left((String) a[0], (Long) a[1]));

    public static final Primitive RIGHT =
            cutting("right", Parameter.INT64, "text_right(v#0, v#1)", a -> right((String) a[0], (Long) a[1]));

    public static final Primitive TRIM_START = cutting(
            "trim_start", Parameter.STRING, "text_trim_start(v#0, v#1)", a -> trimStart((String) a[0], (String) a[1]));

    public static final Primitive TRIM_END = cutting(
            "trim_end", Parameter.STRING, "text_trim_end(v#0, v#1)", a -> trimEnd((String) a[0], (String) a[1]));

    public static final Primitive TRIM_BOTH = cutting(
            "trim_both",
            Parameter.STRING,
            "text_trim_start(text_trim_end(v#0, v#1), v#1)",
            a -> trimStart(trimEnd((String) a[0], (String) a[1]), (String) a[1]));

    public static final ScalarFunction TRIM =
            named("trim").takes(Parameter.STRING).expandsTo((t, a) -> t.apply(TRIM_BOTH, a.get(0), Literal.of(" ")));

    public static final Primitive SPLIT_PART = named("split_part")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING, Parameter.INT64)
            .returns(ValueType.STRING)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                List<String> parts = split((String) a[0], (String) a[1]);
                long number = (Long) a[2];
                long index = number < 0 ? parts.size() + number : number - 1;
                return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
            })
            .onDevice(CudaForm.value("text_part(v#0, v#1, v#2)", StringFunctions.CUDA));

    private SubstringFunctions() {}

    private static boolean isBackwards(List<Term> arguments) {
        return arguments.get(1) instanceof Literal first
                && first.value() instanceof Long start
                && arguments.get(2) instanceof Literal second
                && second.value() instanceof Long length
                && (start < 1 || length < 0);
    }

    /** At least one part. Without a separator, each code point is one. */
    public static List<String> split(String text, String separator) {
        if (separator.isEmpty() && !text.isEmpty()) {
            return text.codePoints().mapToObj(Character::toString).toList();
        }
        return List.of(text.split(Pattern.quote(separator), -1));
    }

    static String left(String text, long count) {
        return slice(text, 0, count < 0 ? StringFunctions.length(text) + count : count);
    }

    private static Primitive cutting(String name, Parameter second, String device, HostForm.Body host) {
        return named(name)
                .takes(Parameter.STRING, second)
                .returns(ValueType.STRING)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> host)
                .onDevice(CudaForm.value(device, StringFunctions.CUDA));
    }

    private static String right(String text, long count) {
        long from = count < 0 ? -Math.max(count, -Long.MAX_VALUE) : StringFunctions.length(text) - count;
        return slice(text, from, Long.MAX_VALUE);
    }

    /** The code points between two places, which count from 0 and may lie outside of the text. */
    private static String slice(String text, long from, long to) {
        long length = StringFunctions.length(text);
        int first = (int) Sizes.clamp(from, 0, length);
        int start = text.offsetByCodePoints(0, first);
        return text.substring(start, text.offsetByCodePoints(start, (int) Sizes.clamp(to, first, length) - first));
    }

    private static long saturatedSum(long a, long b) {
        return b < 0 ? Math.max(a, Long.MIN_VALUE - b) + b : Math.min(a, Long.MAX_VALUE - b) + b;
    }

    private static String trimStart(String text, String characters) {
        int from = 0;
        while (from < text.length() && characters.indexOf(text.codePointAt(from)) >= 0) {
            from = text.offsetByCodePoints(from, 1);
        }
        return text.substring(from);
    }

    private static String trimEnd(String text, String characters) {
        int to = text.length();
        while (to > 0 && characters.indexOf(text.codePointBefore(to)) >= 0) {
            to = text.offsetByCodePoints(to, -1);
        }
        return text.substring(0, to);
    }
}
