package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.function.cudf.CudfForm;
import dev.reactorgpu.ops.internal.function.cudf.NestedColumns;
import dev.reactorgpu.ops.internal.function.cudf.VectorKernels;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Computes terms over one batch: with generated kernels, after cuDF has computed the calls that are left to it. */
final class Evaluation {
    private static final Program VALUES = new Program(Evaluation.class, "values.cu");

    private final Kernels.Typed input;
    private final int rows;
    /** Owns every column that is made here. */
    private final Owned scratch;

    private final Map<Term, ColumnVector> columns = new HashMap<>();

    private Evaluation(Kernels.Typed input, Owned scratch) {
        this.input = input;
        this.rows = input.batch().rows();
        this.scratch = scratch;
    }

    static Batch run(Kernels.Typed input, List<Term> terms) {
        try (Owned scratch = new Owned()) {
            Evaluation evaluation = new Evaluation(input, scratch);
            // Of a term that bypasses the kernel, only its faults are wanted from there.
            List<Term> generated = terms.stream()
                    .filter(term -> !bypassesKernel(term) || term.canFail())
                    .map(term -> bypassesKernel(term) ? new TermBuilder("").isNull(term) : term)
                    .toList();
            Iterator<ColumnVector> computed = TermCode.parts(generated).stream()
                    .flatMap(part -> evaluation.generate(part, true).stream())
                    .toList()
                    .iterator();
            List<ColumnVector> columns = new ArrayList<>();
            for (Term term : terms) {
                if (bypassesKernel(term) && term.canFail()) {
                    computed.next();
                }
                columns.add(bypassesKernel(term) ? evaluation.column(term) : computed.next());
            }
            return new CudfBatch(
                    evaluation.rows,
                    columns.stream().map(ColumnVector::incRefCount).toList());
        }
    }

    /** The generated kernel cannot store a nested value, and need not copy a field. */
    private static boolean bypassesKernel(Term term) {
        return !term.type().isComparable()
                || (term instanceof Term.Call call && call.operation().host() instanceof HostForm.Child);
    }

    /** Faults are ignored here. The kernel that reads the column computes them again, and knows if they count. */
    private ColumnVector column(Term term) {
        ColumnVector column = columns.get(term);
        if (column == null) {
            column = compute(term);
            columns.put(term, column);
        }
        return column;
    }

    private ColumnVector compute(Term term) {
        if (term instanceof Symbol column) {
            return CudfBatch.columnsOf(input.batch()).get(input.type().indexOf(column));
        }
        if (term instanceof Term.Call call && call.operation().device() instanceof CudfForm form) {
            Invocation invocation = new Invocation(call);
            form.compute(invocation);
            return requireNonNull(invocation.result);
        }
        if (term instanceof Term.Literal literal && !literal.type().isComparable()) {
            return scratch.add(
                    literal.value() == null
                            ? NestedColumns.nulls(literal.type(), rows)
                            : VectorKernels.repeat(literal, rows));
        }
        return generate(List.of(term), false).get(0);
    }

    /** In the form that {@link Values} describes. Neither null nor nested. */
    private Object valueAt(Term term, int row) {
        Scalar value = scratch.add(column(term).getScalarElement(row));
        ValueType type = term.type();
        return switch (type.kind()) {
            case BOOL -> value.getBoolean();
            case STRING -> value.getJavaString();
            case BINARY -> new String(value.getUTF8(), StandardCharsets.ISO_8859_1);
            case FLOAT -> type.width() == 4 ? (double) value.getFloat() : value.getDouble();
            case DECIMAL -> value.getBigDecimal();
            default -> {
                long stored = switch (type.width()) {
                    case 1 -> value.getByte();
                    case 2 -> value.getShort();
                    case 4 -> value.getInt();
                    default -> value.getLong();
                };
                yield type.isUnsigned() ? stored & (-1L >>> (Long.SIZE - Byte.SIZE * type.width())) : stored;
            }
        };
    }

    private final class Invocation implements CudfForm.Invocation {
        private final Term.Call call;
        private @Nullable ColumnVector result;

        Invocation(Term.Call call) {
            this.call = call;
        }

        @Override
        public Term.Call term() {
            return call;
        }

        @Override
        public int rows() {
            return rows;
        }

        @Override
        public ColumnVector column(int argument) {
            return Evaluation.this.column(call.argument(argument));
        }

        @Override
        public Scalar text(int argument) {
            return scratch.add(Scalar.fromString((String) call.constant(argument)));
        }

        @Override
        public <T extends AutoCloseable> T temporary(T resource) {
            return scratch.add(resource);
        }

        @Override
        public void returns(ColumnVector column) {
            result = scratch.add(column);
        }
    }

    private List<ColumnVector> generate(List<Term> terms, boolean raise) {
        KernelSource source = new KernelSource(terms);
        long[] words = source.parameters.finish();
        source.inputs().forEach((term, at) -> ParameterBlock.describe(column(term), words, at));
        List<ColumnVector> stored = OutputColumns.fill(
                VALUES.withSource(source.storingKernel()),
                words,
                terms,
                rows,
                fault -> {
                    if (raise) {
                        throw source.failure(fault, this::valueAt);
                    }
                },
                scratch);
        List<ColumnVector> finished = new ArrayList<>();
        for (int i = 0; i < terms.size(); i++) {
            ValueType type = terms.get(i).type();
            finished.add(
                    type.isComparable()
                            ? stored.get(i)
                            : scratch.add(choose(source.carried(type), type, stored.get(i))));
        }
        return finished;
    }

    private ColumnVector choose(List<Term> candidates, ValueType type, ColumnVector places) {
        if (candidates.isEmpty()) {
            return NestedColumns.nulls(type, rows);
        }
        // A gather refuses a map with nulls. The place of a null is out of bounds, which has that effect.
        try (ColumnView map = ColumnView.fromDeviceBuffer(places.getData(), 0, DType.INT32, rows)) {
            return NestedColumns.gather(candidates.stream().map(this::column).toList(), map);
        }
    }
}
