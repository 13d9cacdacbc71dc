package dev.reactorgpu.ops.internal.cpu;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Values;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Computes terms over a host table, one row at a time. For one thread. */
public final class Interpreter {
    private final HostTable table;
    private final RowType columns;

    Interpreter(HostTable table, RowType columns) {
        this.table = table;
        this.columns = columns;
    }

    /** The caller owns the result. */
    HostColumn evaluate(Term term, BufferAllocator allocator) {
        HostColumn stored = stored(term);
        return stored != null
                ? RowCopier.copy(List.of(new RowCopier.Rows(stored, RowRanges.of(0, table.rows()))), allocator)
                : Cells.column(term.type(), table.rows(), reader(term), allocator);
    }

    /** The column or field of the input that the term stands for, if it does. */
    private @Nullable HostColumn stored(Term term) {
        if (term instanceof Term.Call call && call.operation().host() instanceof HostForm.Child child) {
            HostColumn struct = stored(call.argument(0));
            return struct == null ? null : struct.child(child.position(call));
        }
        return term instanceof Symbol column ? table.column(columns.indexOf(column)) : null;
    }

    private Values.Reader reader(Term term) {
        return compile(term, part -> {
            HostColumn stored = stored(part);
            return stored == null ? null : Cells.reader(stored, part.type());
        });
    }

    /** Computes a term on one column that is not nested, for one thread. */
    public static Values.Reader reader(Term term, Values.Reader column) {
        return compile(term, part -> part instanceof Symbol ? column : null);
    }

    private static Values.Reader compile(Term term, Function<Term, Values.@Nullable Reader> inputs) {
        Values.Reader input = inputs.apply(term);
        if (input != null) {
            return input;
        } else if (term instanceof Term.Literal literal) {
            return row -> literal.value();
        }
        Term.Call call = (Term.Call) term;
        Values.Reader[] arguments = call.operands().stream()
                .map(operand -> compile(operand, inputs))
                .toArray(Values.Reader[]::new);
        HostForm form = call.operation().host();
        if (form instanceof HostForm.Child child) {
            int position = child.position(call);
            return strict(a -> Values.parts(a[0]).get(position), arguments);
        } else if (form instanceof HostForm.Parts) {
            return row -> Stream.of(arguments).map(part -> part.at(row)).toList();
        }
        return form instanceof HostForm.Lazy lazy
                ? lazy.prepare(arguments)
                : strict(((HostForm.Strict) form).prepare(call), arguments);
    }

    private static Values.Reader strict(HostForm.Body function, Values.Reader[] arguments) {
        Object[] values = new Object[arguments.length];
        return row -> {
            boolean complete = true;
            for (int i = 0; i < values.length; i++) {
                Object value = arguments[i].at(row);
                if (value == null) {
                    complete = false;
                } else {
                    values[i] = value;
                }
            }
            return complete ? function.apply(values) : null;
        };
    }
}
