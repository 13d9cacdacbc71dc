package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.List;

/** Tables whose first column is a {@link Matrix}. */
final class Matrices {
    static final Symbol VECTORS = Symbol.scratch("vectors", Matrix.TYPE);
    static final Symbol SCORE = Symbol.scratch("score", ValueType.FLOAT32);

    /** What {@link VectorKernels#nearest} and {@link VectorKernels#top} give. */
    static final RowType MATCHES = RowType.of(Columns.ROW_NUMBER, SCORE);

    private static final Symbol USABLE = Symbol.scratch("usable", ValueType.BOOL);

    private Matrices() {}

    /** The usable vectors of a list column, followed by other columns of their rows. */
    static Columns usable(Columns rows, Symbol lists, VectorColumn column, List<Symbol> others) {
        KernelContext step = rows.step();
        Columns converted = step.own(
                step.kernels().vectors().toMatrix(rows.select(List.of(lists)).batch(), column, false),
                RowType.of(VECTORS, USABLE));
        Columns all = converted.select(List.of(VECTORS)).beside(rows.select(others));
        // Nearly always, all are usable, and filtering would copy them.
        Columns mask = converted.select(List.of(USABLE));
        return mask.filter(mask).rows() == rows.rows() ? all : all.filter(mask);
    }

    /** The table waits on the host until a step needs it. */
    static PartitionedTable adopt(OperatorContext context, HostMatrix matrix) {
        Engine engine = context.query().engine();
        RowType type = RowType.of(VECTORS);
        HostTable table = new HostTable(matrix.rows(), List.of(matrix.toColumn(engine.hostAllocator())));
        return context.query().table(engine.adopt(table, type.schema(), context.name()), type, null);
    }

    /** The scratch for comparing the tables. */
    static long scratch(PartitionedTable... tables) {
        return PartitionedTable.bytes(List.of(tables)) + VectorKernels.LEAST_SCRATCH;
    }
}
