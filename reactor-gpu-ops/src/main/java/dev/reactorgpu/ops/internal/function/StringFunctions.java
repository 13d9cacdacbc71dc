package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** The functions that measure or test a string. They count code points. */
public final class StringFunctions {
    /** What the device forms of all functions of text begin with. */
    static final String CUDA = Program.source(StringFunctions.class, "strings.cu");

    public static final Primitive LENGTH = named("length")
            .takes(Parameter.STRING)
            .returns(ValueType.INT32)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> length((String) a[0]))
            .onDevice(CudaForm.value("count_points(v#0)", CUDA));

    public static final Primitive POSITION = named("position")
            .takes(Parameter.STRING, Parameter.STRING)
            .returns(ValueType.INT32)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                int at = ((String) a[0]).indexOf((String) a[1]);
                return at < 0 ? 0L : 1L + ((String) a[0]).codePointCount(0, at);
            })
            .onDevice(CudaForm.value("text_position(v#0, v#1)", CUDA));

    public static final Primitive LIKE =
            like("like", UnaryOperator.identity(), CudaForm.value("like<text_next_byte, true>(v#0, v#1)", CUDA));

    public static final ScalarFunction STARTS_WITH = search("starts_with", "", "%");
    public static final ScalarFunction ENDS_WITH = search("ends_with", "%", "");
    public static final ScalarFunction CONTAINS = search("contains", "%", "%");

    private StringFunctions() {}

    static long length(String text) {
        return text.codePointCount(0, text.length());
    }

    /** A LIKE that compares the text and the pattern after a mapping. */
    static Primitive like(String name, UnaryOperator<String> mapping, CudaForm device) {
        return named(name)
                .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
                .resolvedBy((t, self, a) -> {
                    t.parse(LikePattern::new, a.get(1));
                    return t.call(self, ValueType.BOOL, a.get(0), a.get(1));
                })
                .infix(name.toUpperCase(Locale.ROOT))
                .neverFails()
                .propagatesNulls()
                .onHost(call -> {
                    LikePattern pattern = new LikePattern(mapping.apply((String) call.constant(1)));
                    return a -> pattern.matches(mapping.apply((String) a[0]));
                })
                .onDevice(device);
    }

    private static ScalarFunction search(String name, String before, String after) {
        return named(name)
                .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
                .expandsTo((t, a) ->
                        t.apply(LIKE, a.get(0), Literal.of(before + t.parse(LikePattern::quote, a.get(1)) + after)));
    }
}
