package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;

/** The functions that arrange a string's code points anew. */
public final class PaddingFunctions {
    /** One thread writes a whole string, so a stray length must not keep it busy for minutes. */
    private static final int LONGEST = 1_000_000;

    private static final String PAD = """
            HELPER void text_pad(Writer& out, Text text, i64 length, Text fill, bool before) {
                text = text_slice(text, 0, length);
                if (!before) put(out, text);
                i64 missing = max(length, 0LL) - count_points(text), unit = count_points(fill);
                for (; missing > 0 && unit > 0; missing -= unit) put(out, missing < unit ? text_slice(fill, 0, missing) : fill);
                if (before) put(out, text);
            }
            """;

    public static final Primitive PAD_LEFT = padding("pad_left", true);
    public static final Primitive PAD_RIGHT = padding("pad_right", false);

    public static final Primitive REVERSE = named("reverse")
            .takes(Parameter.STRING)
            .returns(ValueType.STRING)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> new StringBuilder((String) a[0]).reverse().toString())
            .onDevice(CudaForm.writing(call -> "text_reverse(w#r, v#0);", StringFunctions.CUDA, """
            HELPER void text_reverse(Writer& out, Text text) {
                for (int end = text.size, at; end > 0; end = at) {
                    at = text_back(text, end);
                    put(out, text_between(text, at, end));
                }
            }
            """));

    private PaddingFunctions() {}

    private static Primitive padding(String name, boolean before) {
        String write = "text_pad(w#r, v#0, v#1, v#2, " + before + ");";
        String check = "if (v#1 > " + LONGEST + " || (v#2.size == 0 && v#1 > count_points(v#0))) #BAD_VALUE else ";
        return named(name)
                .takes(Parameter.STRING, Parameter.INT64, Parameter.STRING)
                .returns(ValueType.STRING)
                .explainedBy((call, values) -> (Long) values.apply(1) > LONGEST
                        ? "the length is " + values.apply(1) + ", and can be at most " + LONGEST
                        : "an empty fill cannot bring " + Fault.quote(values.apply(0)) + " to " + values.apply(1)
                                + " code points")
                .failsWhen(call -> !(call.argument(1) instanceof Literal first
                        && first.value() instanceof Long length
                        && length <= LONGEST
                        && call.argument(2) instanceof Literal fill
                        && !"".equals(fill.value())))
                .propagatesNulls()
                .onHost(call -> a -> {
                    long length = Math.max(0, (Long) a[1]);
                    String text = SubstringFunctions.left((String) a[0], length);
                    String fill = (String) a[2];
                    long missing = length - StringFunctions.length(text);
                    if (length > LONGEST || (missing > 0 && fill.isEmpty())) {
                        throw Fault.BAD_VALUE.in(call, a);
                    } else if (missing == 0) {
                        return text;
                    }
                    String padding = SubstringFunctions.left(
                            fill.repeat((int) (missing / StringFunctions.length(fill)) + 1), missing);
                    return before ? padding + text : text + padding;
                })
                .onDevice(
                        CudaForm.writing(call -> call.isChecked() ? check + write : write, StringFunctions.CUDA, PAD));
    }
}
