package dev.reactorgpu.ops.internal.function.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** The device forms of the list functions, from cuDF and {@code lists.cu}. Like {@link VectorKernels}, it is called only from lambdas. */
final class ListKernels {
    private static final Program PROGRAM = new Program(ListKernels.class, "lists.cu");

    /** The kinds of {@code Node}. */
    private static final int FIXED = 0;

    private static final int FLOATS = 1;
    private static final int BYTES = 2;
    private static final int LISTS = 3;
    private static final int STRUCTS = 4;

    private ListKernels() {}

    static void build(CudfForm.Invocation call) {
        List<ColumnVector> values = NestedColumns.arguments(call);
        long count = (long) values.size() * call.rows();
        if (count >= Integer.MAX_VALUE) {
            throw new DeviceMemoryException("A column would hold 2^31 or more list elements.", null);
        }
        ColumnVector places = integers(call, (int) count);
        ColumnVector offsets = integers(call, call.rows() + 1);
        PROGRAM.launch(
                "interleave", count + 1, call.rows(), values.size(), Launches.data(places), Launches.data(offsets));
        call.returns(call.temporary(NestedColumns.gather(values, places)).makeListFromOffsets(call.rows(), offsets));
    }

    static void element(CudfForm.Invocation call) {
        call.returns(
                call.term().argument(1) instanceof Literal literal && literal.value() instanceof Long index
                        ? call.column(0).extractListElement(index.intValue())
                        : call.column(0).extractListElement(call.column(1)));
    }

    static void slice(CudfForm.Invocation call) {
        ColumnVector starts = integers(call, call.rows());
        ColumnVector sizes = integers(call, call.rows());
        ColumnVector places = integers(call, call.rows());
        LongStream.Builder words = LongStream.builder();
        NestedColumns.arguments(call).forEach(column -> describe(column, words));
        PROGRAM.launch(
                "find_slices",
                call.rows(),
                upload(call, words),
                call.rows(),
                Launches.data(starts),
                Launches.data(sizes),
                Launches.data(places));
        ColumnVector slices = call.column(0).segmentedGather(call.temporary(ColumnVector.sequence(starts, sizes)));
        call.returns(
                call.column(1).hasNulls() || call.column(2).hasNulls()
                        ? NestedColumns.gather(List.of(call.temporary(slices)), places)
                        : slices);
    }

    static void find(CudfForm.Invocation call) {
        ColumnView stored = call.temporary(call.column(0).getChildColumnView(0));
        if (call.term().argument(0).type().isMap()) {
            stored = call.temporary(stored.getChildColumnView(0));
        }
        LongStream.Builder words = LongStream.builder();
        describe(call.column(0), words);
        int nodes = describeNodes(call, stored, call.column(1), 0, words);
        ColumnVector positions = call.temporary(Launches.unfilled(DType.INT64, call.rows()));
        ColumnVector places = integers(call, call.rows());
        PROGRAM.launch(
                "find_values",
                call.rows(),
                upload(call, words),
                nodes,
                call.rows(),
                Launches.data(positions),
                Launches.data(places));
        call.returns(
                call.column(0).hasNulls() || call.column(1).hasNulls()
                        ? NestedColumns.gather(List.of(positions), places)
                        : positions.incRefCount());
    }

    /** Adds a {@code Node} for two columns of one type, and then those of their children. Gives their number. */
    private static int describeNodes(
            CudfForm.Invocation call, ColumnView left, ColumnView right, int depth, LongConsumer words) {
        DType type = left.getType();
        int kind = switch (type.getTypeId()) {
            case FLOAT32, FLOAT64 -> FLOATS;
            case STRING -> BYTES;
            case LIST -> LISTS;
            case STRUCT -> STRUCTS;
            default -> FIXED;
        };
        LongStream.of(kind, type.getSizeInBytes(), depth).forEach(words);
        describe(left, words);
        describe(right, words);
        int nodes = 1;
        for (int i = 0; i < left.getNumChildren(); i++) {
            nodes += describeNodes(
                    call,
                    call.temporary(left.getChildColumnView(i)),
                    call.temporary(right.getChildColumnView(i)),
                    depth + 1,
                    words);
        }
        return nodes;
    }

    /** Adds a {@code Column}. */
    private static void describe(ColumnView column, LongConsumer words) {
        words.accept(column.getType().isNestedType() ? 0 : Launches.data(column));
        words.accept(column.getNullCount() == 0 ? 0 : Launches.address(column.getValid()));
        words.accept(
                column.getType().hasOffsets() && column.getRowCount() > 0 ? Launches.address(column.getOffsets()) : 0);
    }

    private static ColumnVector integers(CudfForm.Invocation call, int count) {
        return call.temporary(Launches.unfilled(DType.INT32, count));
    }

    private static long upload(CudfForm.Invocation call, LongStream.Builder words) {
        return call.temporary(Launches.upload(words.build().toArray())).getAddress();
    }
}
