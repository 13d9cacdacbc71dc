package dev.reactorgpu.ops.internal.cpu;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Scalars;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Computes terms over a host table, one row at a time. For one thread. */
final class Interpreter {
    private final HostTable table;
    private final Schema schema;

    Interpreter(HostTable table, Schema schema) {
        this.table = table;
        this.schema = schema;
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
        if (term instanceof Term.Call call && call.op() == Op.FIELD) {
            return requireNonNull(stored(call.argument(0))).child(((Long) call.constant(1)).intValue());
        }
        return term instanceof Term.Column column ? table.column(Types.indexOf(schema, column.name())) : null;
    }

    private Cells.Reader reader(Term term) {
        HostColumn stored = stored(term);
        if (stored != null) {
            return Cells.reader(stored, term.type());
        } else if (term instanceof Term.Literal literal) {
            return row -> literal.value();
        }
        Term.Call call = (Term.Call) term;
        int count = call.op() == Op.IN ? 1 : call.arguments().size();
        Cells.Reader[] arguments =
                call.arguments().stream().limit(count).map(this::reader).toArray(Cells.Reader[]::new);
        return switch (call.op()) {
            case AND, OR -> row -> logic(call.op() == Op.OR, arguments[0], arguments[1], row);
            case IF -> row -> arguments[Objects.equals(arguments[0].at(row), true) ? 1 : 2].at(row);
            case COALESCE ->
                row -> {
                    Object first = arguments[0].at(row);
                    return first != null ? first : arguments[1].at(row);
                };
            case IS_NULL -> row -> arguments[0].at(row) == null;
            case LIST_LENGTH -> {
                HostColumn list = requireNonNull(stored(call.argument(0)));
                yield row -> list.isNull(row) ? null : (Object) (long) (list.offset(row + 1) - list.offset(row));
            }
            default -> strict(requireNonNull(Scalars.strict(call)), arguments);
        };
    }

    private static Cells.Reader strict(Scalars.Strict function, Cells.Reader[] arguments) {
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

    private static @Nullable Object logic(Boolean decisive, Cells.Reader left, Cells.Reader right, int row) {
        Object first;
        try {
            first = left.at(row);
        } catch (GpuException e) {
            if (decisive.equals(right.at(row))) {
                return decisive;
            }
            throw e;
        }
        if (decisive.equals(first)) {
            return decisive;
        }
        Object second = right.at(row);
        return first != null || decisive.equals(second) ? second : null;
    }
}
