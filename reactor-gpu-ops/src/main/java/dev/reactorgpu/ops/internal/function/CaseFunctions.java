package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Upper and lower case. The device's tables are made from the host's mappings, so both follow this JVM's version of Unicode. */
public final class CaseFunctions {
    public static final Primitive UPPER = mapping("upper", text -> text.toUpperCase(Locale.ROOT));

    /** A letter's neighbours do not matter. In Java they do for the last sigma of a word. */
    public static final Primitive LOWER =
            mapping("lower", text -> text.replace('Σ', 'σ').toLowerCase(Locale.ROOT));

    public static final Primitive ILIKE = StringFunctions.like(
            "ilike",
            CaseFunctions::fold,
            new CudaForm(
                    call -> "v#r = like<case_fold>(v#0, v#1);",
                    CaseTables.helpers("case_fold", CaseFunctions::fold),
                    false));

    private CaseFunctions() {}

    /** Lower case with one code point for each, so that {@code _} still matches İ. */
    private static String fold(String text) {
        StringBuilder folded = new StringBuilder(text.length());
        text.codePoints().map(Character::toLowerCase).forEach(folded::appendCodePoint);
        return folded.toString();
    }

    private static Primitive mapping(String name, UnaryOperator<String> mapping) {
        String statements = "for (int at = 0; at < v#0.size;) text_put_packed(w#r, case_" + name + "(v#0, at));";
        return named(name)
                .takes(Parameter.STRING)
                .returns(ValueType.STRING)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> mapping.apply((String) a[0]))
                .onDevice(new CudaForm(call -> statements, CaseTables.helpers("case_" + name, mapping), true));
    }
}
