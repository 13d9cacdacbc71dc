package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Upper and lower case. The device's tables are made from the host's mappings, so both follow this JVM's version of Unicode. */
public final class CaseFunctions {
    private static final String CUDA = Program.source(CaseFunctions.class, "case.cu");

    /** The later planes have only ideographs, tags and private characters. */
    private static final int END_OF_CASE = 0x20000;

    /** The code points beyond ASCII that a mapping may change. */
    private static final List<String> CASED = IntStream.range(0x80, END_OF_CASE)
            .filter(point ->
                    Character.isLowerCase(point) || Character.isUpperCase(point) || Character.isTitleCase(point))
            .mapToObj(Character::toString)
            .toList();

    public static final Primitive UPPER = mapping("upper", 'a', text -> text.toUpperCase(Locale.ROOT));

    /** A letter's neighbours do not matter. In Java they do for the last sigma of a word. */
    public static final Primitive LOWER =
            mapping("lower", 'A', text -> text.replace('Σ', 'σ').toLowerCase(Locale.ROOT));

    public static final Primitive ILIKE = StringFunctions.like(
            "ilike",
            CaseFunctions::fold,
            CudaForm.value(
                    "like<case_next_folded>(v#0, v#1)",
                    StringFunctions.CUDA,
                    CUDA,
                    table("case_folded", CaseFunctions::fold),
                    "HELPER u32 case_next_folded(Text text, int& at) { return case_next(text, at, case_folded, 'A'); }\n"));

    private CaseFunctions() {}

    /** Lower case with one code point for each, so that {@code _} still matches İ. */
    private static String fold(String text) {
        StringBuilder folded = new StringBuilder(text.length());
        text.codePoints().map(Character::toLowerCase).forEach(folded::appendCodePoint);
        return folded.toString();
    }

    /** Takes the first of the ASCII letters that change. */
    private static Primitive mapping(String name, char first, UnaryOperator<String> mapping) {
        return named(name)
                .takes(Parameter.STRING)
                .returns(ValueType.STRING)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> mapping.apply((String) a[0]))
                .onDevice(CudaForm.writing(
                        call -> "case_map(w#r, v#0, case_" + name + ", '" + first + "');",
                        StringFunctions.CUDA,
                        CUDA,
                        table("case_" + name, mapping)));
    }

    /** See {@code case.cu}. No code point becomes more than 8 bytes. */
    private static String table(String name, UnaryOperator<String> mapping) {
        HexFormat hex = HexFormat.of();
        StringBuilder table = new StringBuilder("static __device__ const u64 " + name + "[] = {");
        for (String from : CASED) {
            String to = mapping.apply(from);
            if (!to.equals(from)) {
                hex.formatHex(table.append("0x"), from.getBytes(UTF_8));
                hex.formatHex(table.append(",0x"), to.getBytes(UTF_8)).append(',');
            }
        }
        return table.append("};\n").toString();
    }
}
