package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes the CUDA statements that compute terms for one row, after {@code values.cu}.
 *
 * <p>A term becomes a value {@code vN}, a null flag {@code nN} and a fault {@code eN}. Nothing traps, so a fault counts only where a kernel
 * asks for it. Literals and addresses come from a block of words {@code p}, so a user's value never becomes source text and one kernel
 * serves for all values.
 */
abstract class TermCode {
    private static final int MOST_OUTPUTS = 24;
    private static final List<Fault> FAULTS = List.of(Fault.values());

    final ParameterBlock parameters = new ParameterBlock();

    /** The array from which the fixed words are read, which is {@code p} or a copy of them. */
    private final String fixedWords;

    private final StringBuilder code = new StringBuilder();
    private final Set<String> helpers = new LinkedHashSet<>();
    private final List<Term> terms = new ArrayList<>();
    private Map<Term, Integer> numbers = new HashMap<>();

    TermCode(String fixedWords) {
        this.fixedWords = fixedWords;
    }

    /** The outputs of each kernel. Compiling takes more than linear time, and the parts of a wide projection often have one shape. */
    static <T> List<List<T>> parts(List<T> outputs) {
        return IntStream.iterate(0, from -> from < outputs.size(), from -> from + MOST_OUTPUTS)
                .mapToObj(from -> outputs.subList(from, Math.min(outputs.size(), from + MOST_OUTPUTS)))
                .toList();
    }

    static boolean isText(ValueType type) {
        return type.is(Kind.STRING) || type.is(Kind.BINARY);
    }

    /** Whether a kernel computes the term where another needs it, and does not read it as a column. */
    static boolean isInline(Term term) {
        return term instanceof Term.Call call
                && call.operation().device() instanceof CudaForm form
                && !form.writesText();
    }

    static boolean writesText(Term term) {
        return term instanceof Term.Call call
                && call.operation().device() instanceof CudaForm form
                && form.writesText();
    }

    /** Writes the statements of a term that has none yet, and gives its number. */
    abstract int define(Term term);

    final int number(Term term) {
        Integer known = numbers.get(term);
        if (known == null) {
            known = define(term);
            numbers.put(term, known);
        }
        return known;
    }

    /** Writes statements whose variables end with a block. With {@code inherits}, they may use those that are known so far. */
    final void inBlock(boolean inherits, Runnable statements) {
        Map<Term, Integer> outer = numbers;
        numbers = inherits ? new HashMap<>(outer) : new HashMap<>();
        line("{");
        statements.run();
        line("}");
        numbers = outer;
    }

    /** Gives a term a value that is never null, until the block ends. */
    final void bind(Term term, String value) {
        int n = declare(term);
        line("v" + n + " = " + value + ";");
        numbers.put(term, n);
    }

    final void line(String text) {
        code.append(text).append('\n');
    }

    /** An expression for a fixed word. */
    final String word(int at) {
        return fixedWords + "[" + at + "]";
    }

    /** The definitions that the statements need. */
    final String helpers() {
        return String.join("", helpers);
    }

    final String statements() {
        return code.toString();
    }

    /**
     * The kernel of {@link OutputColumns} around the statements, with a thread for each row of the outputs. The first pass writes all but
     * the bytes of text, for which it writes sizes. The second writes those bytes. Word 0 takes the fault of the first row that has one.
     */
    final String storingKernel() {
        return helpers() + """
                extern "C" __global__ void evaluate(i64* p, i64 rows, i64 second_pass) {
                i64 thread = blockIdx.x * (i64) blockDim.x + threadIdx.x;
                bool live = thread < rows;
                i64 row = live ? thread : 0;
                int fault = 0;
                """ + code + "if (fault) atomicMax(p, (0x7fffffff - row) << 32 | fault);\n}\n";
    }

    /** Takes word 0 of a {@link #storingKernel}, and a way to find a term's value in a row. */
    final GpuException failure(long word, BiFunction<Term, Integer, Object> values) {
        int fault = (int) word - 1;
        int row = Integer.MAX_VALUE - (int) (word >>> Integer.SIZE);
        Term.Call call = (Term.Call) terms.get(fault / FAULTS.size());
        return FAULTS.get(fault % FAULTS.size()).in(call, argument -> values.apply(call.argument(argument), row));
    }

    /** Makes the term an output of a {@link #storingKernel}. */
    final void store(Term term, int output) {
        int at = OutputColumns.firstWord(output);
        String target = "p[" + at + "], p[" + (at + 2) + "], row";
        boolean inPlace = writesText(term);
        int n = inPlace
                ? write((Term.Call) term, "live && second_pass ? writer_at(" + target + ") : Writer{}")
                : number(term);
        line("if (!fault) fault = e" + n + ";");
        line("if (!second_pass) store_validity(p[" + (at + 1) + "], p + " + (at + 3) + ", thread, live, n" + n + ");");
        if (isText(term.type())) {
            line("if (live && !second_pass) ((int*) p[" + (at + 2) + "])[row + 1] = n" + n + " ? 0 : v" + n + ".size;");
            if (!inPlace) {
                line("if (live && second_pass && !n" + n + ") store_text(" + target + ", v" + n + ");");
            }
        } else if (!term.type().isComparable()) {
            line("if (live) ((int*) p[" + at + "])[row] = n" + n + " ? 0x7fffffff : v" + n + ";");
        } else {
            line("if (live && !second_pass) ((" + storedType(term.type()) + "*) p[" + at + "])[row] = v" + n + ";");
        }
    }

    private static String storedType(ValueType type) {
        if (type.is(Kind.FLOAT)) {
            return type.width() == 4 ? "float" : "double";
        }
        return (type.isUnsigned() ? "unsigned " : "signed ")
                + switch (type.width()) {
                    case 1 -> "char";
                    case 2 -> "short";
                    case 4 -> "int";
                    case 8 -> "long long";
                    default -> "__int128";
                };
    }

    private static String valueType(ValueType type) {
        return switch (type.kind()) {
            case BOOL, NULL -> "bool";
            case LIST, STRUCT, OPAQUE -> "i64";
            case FLOAT -> "double";
            case STRING, BINARY -> "Text";
            default -> type.width() == 16 ? "i128" : "i64";
        };
    }

    final int[] operands(Term term) {
        return term instanceof Term.Call call
                ? call.operands().stream().mapToInt(this::number).toArray()
                : new int[0];
    }

    final int declare(Term term) {
        int n = terms.size();
        terms.add(term);
        line(valueType(term.type()) + " v" + n + " = {}; bool n" + n + " = false; int e" + n + " = 0;");
        return n;
    }

    /** Runs a call that writes text. Its value has the size, but no other term may read its bytes. */
    final int write(Term.Call call, String writer) {
        int[] arguments = operands(call);
        int n = declare(call);
        line("Writer w" + n + " = " + writer + ";");
        compute(call, n, arguments);
        line("if (!e" + n + ") v" + n + " = written(w" + n + ");");
        return n;
    }

    /** Reads a row of the column whose three addresses begin at a word. Of a value that cannot be compared, it reads only whether it is null. */
    final void load(ValueType type, int n, int at, String row) {
        line("n" + n + " = is_null(" + word(at + 1) + ", " + row + ");");
        if (isText(type)) {
            line("v" + n + " = text_at(" + word(at) + ", " + word(at + 2) + ", " + row + ");");
        } else if (type.isComparable()) {
            line("v" + n + " = ((const " + storedType(type) + "*) " + word(at) + ")[" + row + "];");
        }
    }

    final void constant(Term.Literal literal, int n) {
        if (literal.value() == null) {
            line("n" + n + " = true;");
        } else if (!literal.type().is(Kind.LIST)) {
            // As of a column of lists, a kernel sees of a constant one only whether it is null.
            line("constant(p, " + fixedWords + " + " + parameters.add(literal) + ", v" + n + ");");
        }
    }

    final void inheritFaults(int n, int[] arguments) {
        for (int argument : arguments) {
            line("if (!e" + n + ") e" + n + " = e" + argument + ";");
        }
    }

    final void compute(Term.Call call, int n, int[] arguments) {
        CudaForm form = (CudaForm) call.operation().device();
        helpers.addAll(form.helpers());
        if (call.operation().host() instanceof HostForm.Strict) {
            inheritFaults(n, arguments);
            line("n" + n + " = "
                    + IntStream.of(arguments)
                            .mapToObj(argument -> "n" + argument)
                            .collect(Collectors.joining(" || ")) + ";");
        }
        String template = form.statements().apply(call);
        if (form.writesText()) {
            template = "if (!n#r && !e#r) { " + template + "\n}";
        }
        int done = 0;
        for (int mark = template.indexOf('#'); mark >= 0; mark = template.indexOf('#', done)) {
            code.append(template, done, mark);
            done = mark + 1;
            while (done < template.length() && Character.isJavaIdentifierPart(template.charAt(done))) {
                done++;
            }
            code.append(placeholder(template.substring(mark + 1, done), call, n, arguments));
        }
        line(template.substring(done));
    }

    /** See {@link CudaForm}. */
    private String placeholder(String name, Term.Call call, int n, int[] arguments) {
        if (name.equals("r")) {
            return String.valueOf(n);
        } else if (name.equals("list")) {
            return String.valueOf(parameters.addList(call));
        } else if (Character.isDigit(name.charAt(0))) {
            return String.valueOf(arguments[Integer.parseInt(name)]);
        } else if (!call.isChecked()) {
            throw new IllegalStateException(call + " raises " + name + ", but declares that it cannot fail");
        }
        return "{ if (!n" + n + " && !e" + n + ") e" + n + " = "
                + (n * FAULTS.size() + FAULTS.indexOf(Fault.valueOf(name)) + 1) + "; }";
    }
}
