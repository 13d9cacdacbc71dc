package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the statements that take one row through a pipeline. Writing them needs no device. */
final class PipelineCode extends TermCode {
    /** A kernel that loops over the rows finds the fixed words here, among its parameters, where reading them is free. */
    static final String PARAMETERS = "q.words";

    private final PipelineValues values;
    private final List<Input> inputs = new ArrayList<>();
    private int hashes;

    /** A column that the kernel reads, and the word where its addresses go. */
    private record Input(Batch table, int position, int at) {}

    /** Takes what {@link TermCode} does. */
    PipelineCode(PipelineValues values, String fixedWords) {
        super(fixedWords);
        this.values = values;
    }

    /** The finished block, with the addresses of all columns. */
    long[] words() {
        long[] words = parameters.finish();
        inputs.forEach(input ->
                ParameterBlock.describe(CudfBatch.columnsOf(input.table).get(input.position), words, input.at));
        return words;
    }

    /** An expression for a number that is no part of the source. */
    String parameter(long value) {
        return word(parameters.add(value));
    }

    private int input(Batch table, int position) {
        int at = parameters.reserve(ParameterBlock.COLUMN_WORDS);
        inputs.add(new Input(table, position, at));
        return at;
    }

    private String pointer(String type, Kernels.Typed table, int position) {
        return "((" + type + "*) " + word(input(table.batch(), position)) + ")";
    }

    /** Returns false for a row that a filter drops. It counts the others in {@code passed}, and notes any {@code fault}. */
    void checks() {
        int filter = 0;
        for (PipelineValues.Check check : values.checks()) {
            for (Term term : check.filters() ? tests(check.term()) : List.of(check.term())) {
                int n = number(term);
                line("fault |= e" + n + ";");
                if (check.filters()) {
                    line("if (n" + n + " || !v" + n + ") return false;");
                }
            }
            if (check.filters()) {
                line("passed[" + filter++ + "]++;");
            }
        }
    }

    /** Tests of numbers go together, so that their loads overlap. Each test of text then sees only the rows that are left. */
    private static List<Term> tests(Term condition) {
        if (condition.canFail()) {
            return List.of(condition);
        }
        Map<Boolean, List<Term>> byText = condition.flatten(LogicFunctions.AND).stream()
                .collect(Collectors.partitioningBy(test -> test.contains(term -> isText(term.type()))));
        List<Term> plain = requireNonNull(byText.get(false));
        return Lists.concat(
                plain.isEmpty() ? List.of() : List.of(new TermBuilder("").and(plain)),
                requireNonNull(byText.get(true)));
    }

    @Override
    int define(Term term) {
        PipelineValues.Value value = term instanceof Symbol ? requireNonNull(values.valueOf(term)) : null;
        if (value instanceof PipelineValues.Computed computed) {
            return number(computed.term());
        } else if (value instanceof PipelineValues.Stored stored) {
            return read(term, stored);
        } else if (value instanceof PipelineValues.Found found) {
            return find(term, found);
        }
        int[] arguments = operands(term);
        int n = declare(term);
        if (term instanceof Term.Call call) {
            compute(call, n, arguments);
        } else {
            constant((Term.Literal) term, n);
        }
        return n;
    }

    private int read(Term term, PipelineValues.Stored stored) {
        String row = "v" + number(stored.row());
        int n = declare(term);
        line(stored.rows() == RowStage.Rows.OPTIONAL ? "if (" + row + " < 0) n" + n + " = true; else {" : "{");
        load(term.type(), n, input(stored.table().batch(), stored.position()), row);
        line("}");
        return n;
    }

    /** An expression for the hash of some keys, as {@code index.cu} computes it from their stored bits. */
    String hash(List<? extends Term> keys, String seed) {
        String hash = seed;
        for (Term key : keys) {
            int n = number(key);
            String next = "hash" + hashes++;
            line("u64 " + next + " = n" + n + " ? hash_null(" + hash + ") : " + hashOfValue(key.type(), hash, "v" + n)
                    + ";");
            hash = next;
        }
        return hash;
    }

    private static String hashOfValue(ValueType type, String hash, String value) {
        if (isText(type)) {
            return "hash_bytes(" + hash + ", " + value + ".bytes, " + value + ".size)";
        }
        boolean isFloat = type.is(ValueType.Kind.FLOAT);
        return "hash_words(" + hash + ", "
                + switch (type.width()) {
                    case 1 -> "(u8) " + value + ", 0)";
                    case 2 -> "(unsigned short) " + value + ", 0)";
                    case 4 -> (isFloat ? "__float_as_uint(" + value + ")" : "(u32) " + value) + ", 0)";
                    case 8 -> (isFloat ? "__double_as_longlong(" + value + ")" : value) + ", 0)";
                    default -> "(u64) " + value + ", (u64) (" + value + " >> 64))";
                };
    }

    /** An expression that says whether the keys equal those with these numbers. Nulls equal each other. */
    String sameKeys(List<? extends Term> keys, int[] others) {
        StringJoiner all = new StringJoiner(" && ").setEmptyValue("true");
        for (int i = 0; i < others.length; i++) {
            int n = number(keys.get(i));
            all.add("n" + n + " == n" + others[i] + " && (n" + n + " || same_key(v" + n + ", v" + others[i] + "))");
        }
        return all.toString();
    }

    private int find(Term term, PipelineValues.Found found) {
        JoinIndex<Kernels.Typed> index = found.stage().index();
        int[] keys = found.keys().stream().mapToInt(this::number).toArray();
        int n = declare(term);
        line("v" + n + " = -1;");
        if (!index.layout().nullsMatch()) {
            line("if (" + IntStream.of(keys).mapToObj(key -> "!n" + key).collect(Collectors.joining(" && ")) + ")");
        }
        inBlock(true, () -> lookUp(found, keys, "v" + n));
        if (found.stage().hasCondition()) {
            line("if (v" + n + " >= 0)");
            inBlock(true, () -> tryRun(found, "v" + n));
        } else if (found.stage().flags() != null) {
            line("if (v" + n + " >= 0) " + mark(found, "v" + n));
        }
        return n;
    }

    private String mark(PipelineValues.Found found, String row) {
        Kernels.Typed rows = found.stage().index().rows();
        return pointer(
                        "u8",
                        rows,
                        rows.type().indexOf(requireNonNull(found.stage().flags()))) + "[" + row + "] = 1;";
    }

    private void lookUp(PipelineValues.Found found, int[] keys, String result) {
        JoinIndex<Kernels.Typed> index = found.stage().index();
        String slots = pointer("const int", index.runs(), 0);
        KeyRange range = index.layout().range();
        if (range != null) {
            line("int place = place_in_bitmap(" + pointer("const u64", requireNonNull(index.bitmap()), 0) + ", "
                    + parameter(range.least()) + ", " + parameter(range.count()) + ", v"
                    + keys[index.layout().rangedKey()] + ");");
            line("if (place >= 0)");
        }
        inBlock(true, () -> {
            if (range != null && keys.length == 1) {
                // The compiler then knows that it is a row, and drops the load if only that is asked.
                line(result + " = (" + slots + "[place] - 1) & 0x7fffffff;");
                return;
            }
            String size = parameter(2L * index.rows().batch().rows());
            line("for (i64 slot = bucket_of(" + hash(found.keys(), "SLOT_SEED") + ", " + size + "); (" + result + " = "
                    + slots + "[slot] - 1) >= 0; slot = slot + 1 == " + size + " ? 0 : slot + 1)");
            inBlock(true, () -> {
                bind(found.candidate(), result);
                line("if (" + sameKeys(found.indexedKeys(), keys) + ") break;");
            });
        });
    }

    /** Replaces the row that stands for a key by one of that key's rows that meets the condition. */
    private void tryRun(PipelineValues.Found found, String result) {
        Kernels.Typed runs = found.stage().index().runs();
        String ends = pointer("const int", runs, 1);
        line("int first = " + result + "; " + result + " = -1;");
        line("for (int at = first ? " + ends + "[first - 1] : 0, end = " + ends + "[first]; at < end; at++)");
        inBlock(true, () -> {
            line("int candidate = " + pointer("const int", runs, 2) + "[at];");
            bind(found.candidate(), "candidate");
            int met = number(found.condition());
            line("if (!n" + met + " && v" + met + ") { " + result + " = candidate; "
                    + (found.stage().flags() == null ? "break;" : mark(found, "candidate")) + " }");
        });
    }
}
