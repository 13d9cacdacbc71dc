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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes one CUDA kernel that computes several terms, with a thread for each row.
 *
 * <p>A term becomes a value {@code vN}, a null flag {@code nN} and a fault {@code eN}. Nothing traps, so everything is
 * computed, and a fault counts only if it reaches an output. The kernel reads literals and addresses from a block of
 * words {@code p}, so a user's value never becomes source text and one kernel serves for all values. Word 0 takes the
 * fault of the first row that has one, and each output has {@link #OUTPUT_WORDS} words after it.
 *
 * <p>A value that cannot be compared, such as a list, stays in its column. The kernel sees whether it is null, and its place in
 * the {@link #carried} columns laid end to end. So it can choose between such values, and stores the places as int32.
 */
final class KernelSource {
    /** The addresses of the values, the validity and the offsets, and then the count of nulls. */
    static final int OUTPUT_WORDS = 4;

    private static final int COLUMN_WORDS = 3;
    private static final int MOST_OUTPUTS = 24;
    private static final List<Fault> FAULTS = List.of(Fault.values());

    private final StringBuilder code = new StringBuilder();
    private final Set<String> helpers = new LinkedHashSet<>();
    private final Map<Term, Integer> numbers = new HashMap<>();
    private final List<Term> terms = new ArrayList<>();
    private final ParameterBlock parameters = new ParameterBlock();
    private final Map<Term, Integer> inputs = new LinkedHashMap<>();
    /** The terms that cannot be compared and whose values may reach an output. */
    private final Set<Term> chosen = new HashSet<>();

    private final Map<ValueType, List<Term>> carried = new HashMap<>();

    KernelSource(List<Term> outputs) {
        parameters.reserve(1 + OUTPUT_WORDS * outputs.size());
        outputs.forEach(this::findChosen);
        for (int i = 0; i < outputs.size(); i++) {
            store(outputs.get(i), 1 + OUTPUT_WORDS * i);
        }
    }

    /** The outputs of each kernel. Compiling takes more than linear time, and the parts of a wide projection often have one shape. */
    static List<List<Term>> parts(List<Term> outputs) {
        return IntStream.iterate(0, from -> from < outputs.size(), from -> from + MOST_OUTPUTS)
                .mapToObj(from -> outputs.subList(from, Math.min(outputs.size(), from + MOST_OUTPUTS)))
                .toList();
    }

    private void findChosen(Term term) {
        if (!term.type().isComparable() && chosen.add(term) && isChoice(term)) {
            term.arguments().forEach(this::findChosen);
        }
    }

    /** Whether the kernel chooses the term's value from among columns. */
    static boolean isChoice(Term term) {
        return !term.type().isComparable() && isInline(term);
    }

    static boolean isText(ValueType type) {
        return type.is(Kind.STRING) || type.is(Kind.BINARY);
    }

    /** The first pass writes all but the bytes of text, for which it writes sizes. The second writes those bytes. */
    String text() {
        return String.join("", helpers) + """
                extern "C" __global__ void evaluate(i64* p, i64 rows, i64 second_pass) {
                i64 thread = blockIdx.x * (i64) blockDim.x + threadIdx.x;
                bool live = thread < rows;
                i64 row = live ? thread : 0;
                int fault = 0;
                """ + code
                + "if (fault) atomicMax(p, (0x7fffffff - row) << 32 | fault);\n}\n";
    }

    long[] words() {
        return parameters.finish();
    }

    /** The terms that the kernel reads as columns, and the word where the addresses of each go. */
    Map<Term, Integer> inputs() {
        return inputs;
    }

    /** The inputs that the outputs of a type that cannot be compared are chosen from. */
    List<Term> carried(ValueType type) {
        return carried.getOrDefault(type, List.of());
    }

    /** Takes word 0, and a way to find a term's value in a row. */
    GpuException failure(long word, BiFunction<Term, Integer, Object> values) {
        int fault = (int) word - 1;
        int row = Integer.MAX_VALUE - (int) (word >>> Integer.SIZE);
        Term.Call call = (Term.Call) terms.get(fault / FAULTS.size());
        return FAULTS.get(fault % FAULTS.size()).in(call, argument -> values.apply(call.argument(argument), row));
    }

    private void line(String text) {
        code.append(text).append('\n');
    }

    private void store(Term term, int at) {
        boolean inPlace = writesText(term);
        int n = inPlace
                ? write(
                        (Term.Call) term,
                        "live && second_pass ? writer_at(p[" + at + "], p[" + (at + 2) + "], row) : Writer{}")
                : number(term);
        line("if (!fault) fault = e" + n + ";");
        line("if (!second_pass) store_validity(p[" + (at + 1) + "], p + " + (at + 3) + ", thread, live, n" + n + ");");
        if (isText(term.type())) {
            line("if (live && !second_pass) ((int*) p[" + (at + 2) + "])[row + 1] = n" + n + " ? 0 : v" + n + ".size;");
            if (!inPlace) {
                line("if (live && second_pass && !n" + n + ") store_text(p[" + at + "], p[" + (at + 2) + "], row, v" + n
                        + ");");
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

    private int number(Term term) {
        Integer known = numbers.get(term);
        if (known != null) {
            return known;
        }
        // What lies below a column matters here only for its faults.
        int[] arguments = isInline(term) || term.canFail() ? operands(term) : new int[0];
        int n = declare(term);
        numbers.put(term, n);
        if (term instanceof Term.Literal literal
                && (literal.value() == null || term.type().isComparable() || !chosen.contains(term))) {
            constant(literal, n);
        } else if (term instanceof Term.Call call && isInline(call)) {
            compute(call, n, arguments);
        } else {
            load(term, n);
            // The column does not say which of its rows failed.
            inheritFaults(
                    n,
                    term instanceof Term.Call call && writesText(call) && call.isChecked()
                            ? new int[] {write(call, "Writer{}")}
                            : arguments);
        }
        return n;
    }

    private int[] operands(Term term) {
        return term instanceof Term.Call call
                ? call.operands().stream().mapToInt(this::number).toArray()
                : new int[0];
    }

    private int declare(Term term) {
        int n = terms.size();
        terms.add(term);
        line(valueType(term.type()) + " v" + n + " = {}; bool n" + n + " = false; int e" + n + " = 0;");
        return n;
    }

    /** Whether the kernel computes the term where another needs it, and does not read it as a column. */
    private static boolean isInline(Term term) {
        return term instanceof Term.Call call
                && call.operation().device() instanceof CudaForm form
                && !form.writesText();
    }

    private static boolean writesText(Term term) {
        return term instanceof Term.Call call
                && call.operation().device() instanceof CudaForm form
                && form.writesText();
    }

    /** Runs a call that writes text. Its value has the size, but no other term may read its bytes. */
    private int write(Term.Call call, String writer) {
        int[] arguments = operands(call);
        int n = declare(call);
        line("Writer w" + n + " = " + writer + ";");
        compute(call, n, arguments);
        line("if (!e" + n + ") v" + n + " = written(w" + n + ");");
        return n;
    }

    private void load(Term term, int n) {
        int at = parameters.reserve(COLUMN_WORDS);
        inputs.put(term, at);
        line("n" + n + " = is_null(p[" + (at + 1) + "], row);");
        if (isText(term.type())) {
            line("v" + n + " = text_at(p[" + at + "], p[" + (at + 2) + "], row);");
        } else if (term.type().isComparable()) {
            line("v" + n + " = ((const " + storedType(term.type()) + "*) p[" + at + "])[row];");
        } else if (chosen.contains(term)) {
            List<Term> alike = carried.computeIfAbsent(term.type(), unused -> new ArrayList<>());
            line("v" + n + " = " + alike.size() + " * rows + row;");
            alike.add(term);
        }
    }

    private void constant(Term.Literal literal, int n) {
        if (literal.value() == null) {
            line("n" + n + " = true;");
            return;
        } else if (literal.type().is(Kind.LIST)) {
            // As of a column of lists, this kernel sees only whether it is null.
            return;
        }
        line("constant(p, p + " + parameters.add(literal) + ", v" + n + ");");
    }

    private void inheritFaults(int n, int[] arguments) {
        for (int argument : arguments) {
            line("if (!e" + n + ") e" + n + " = e" + argument + ";");
        }
    }

    private void compute(Term.Call call, int n, int[] arguments) {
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
