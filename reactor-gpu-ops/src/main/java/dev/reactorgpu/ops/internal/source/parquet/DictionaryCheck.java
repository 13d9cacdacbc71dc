package dev.reactorgpu.ops.internal.source.parquet;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.ops.internal.cpu.Cells;
import dev.reactorgpu.ops.internal.cpu.Interpreter;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import java.util.stream.IntStream;

/** Evaluates a condition on one column of text for the values of a dictionary, on the host. */
final class DictionaryCheck {
    /** Java's regular expressions take stack and time for long texts that the GPU's do not. */
    private static final int LONGEST_TEXT = 512;

    private DictionaryCheck() {}

    /** The condition cannot fail. */
    static ParquetFilter of(Term condition) {
        Symbol column = condition.symbols().iterator().next();
        return IoInternals.valueTest(
                column.label(),
                values -> anyMayMatch(condition, values),
                holds(Interpreter.reader(condition, row -> null), 0));
    }

    private static boolean anyMayMatch(Term condition, HostColumn values) {
        Values.Reader texts = Cells.reader(values, ValueType.STRING);
        Values.Reader outcome = Interpreter.reader(condition, texts);
        return IntStream.range(0, values.length())
                .anyMatch(row -> values.offset(row + 1) - values.offset(row) > LONGEST_TEXT
                        || Values.mayBeGarbled(texts.at(row))
                        || holds(outcome, row));
    }

    private static boolean holds(Values.Reader outcome, int row) {
        return Boolean.TRUE.equals(outcome.at(row));
    }
}
