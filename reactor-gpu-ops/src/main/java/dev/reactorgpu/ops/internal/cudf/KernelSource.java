package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes one kernel that computes several terms for all rows of a table. Everything is computed, and a fault counts only if it reaches an
 * output.
 *
 * <p>A value that cannot be compared, such as a list, stays in its column. The kernel sees whether it is null, and its place in
 * the {@link #carried} columns laid end to end. So it can choose between such values, and stores the places as int32.
 */
final class KernelSource extends TermCode {
    private final Map<Term, Integer> inputs = new LinkedHashMap<>();

    /** The terms that cannot be compared and whose values may reach an output. */
    private final Set<Term> chosen = new HashSet<>();

    private final Map<ValueType, List<Term>> carried = new HashMap<>();

    KernelSource(List<Term> outputs) {
        super("p");
        parameters.reserve(OutputColumns.firstWord(outputs.size()));
        outputs.forEach(this::findChosen);
        for (int i = 0; i < outputs.size(); i++) {
            store(outputs.get(i), i);
        }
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

    /** The terms that the kernel reads as columns, and the word where the addresses of each go. */
    Map<Term, Integer> inputs() {
        return inputs;
    }

    /** The inputs that the outputs of a type that cannot be compared are chosen from. */
    List<Term> carried(ValueType type) {
        return carried.getOrDefault(type, List.of());
    }

    @Override
    int define(Term term) {
        // What lies below a column matters here only for its faults.
        int[] arguments = isInline(term) || term.canFail() ? operands(term) : new int[0];
        int n = declare(term);
        if (term instanceof Term.Literal literal
                && (literal.value() == null || term.type().isComparable() || !chosen.contains(term))) {
            constant(literal, n);
        } else if (term instanceof Term.Call call && isInline(call)) {
            compute(call, n, arguments);
        } else {
            read(term, n);
            // The column does not say which of its rows failed.
            inheritFaults(
                    n,
                    term instanceof Term.Call call && writesText(call) && call.isChecked()
                            ? new int[] {write(call, "Writer{}")}
                            : arguments);
        }
        return n;
    }

    private void read(Term term, int n) {
        int at = parameters.reserve(ParameterBlock.COLUMN_WORDS);
        inputs.put(term, at);
        load(term.type(), n, at, "row");
        if (chosen.contains(term)) {
            List<Term> alike = carried.computeIfAbsent(term.type(), unused -> new ArrayList<>());
            line("v" + n + " = " + alike.size() + " * rows + row;");
            alike.add(term);
        }
    }
}
