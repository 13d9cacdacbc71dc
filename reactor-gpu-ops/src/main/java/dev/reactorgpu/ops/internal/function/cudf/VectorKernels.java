package dev.reactorgpu.ops.internal.function.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.ScanAggregation;
import ai.rapids.cudf.ScanType;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Launches the kernels of {@code vectors.cu}. Types, widths and literals are all arguments, so it is compiled only once.
 *
 * <p>Definitions call it from lambdas. A method reference would link this class at once, which fails without cuDF's jar.
 */
public final class VectorKernels {
    private static final Program PROGRAM = new Program(VectorKernels.class, "vectors.cu");
    private static final long WARP = 32;
    private static final long LOADS = 4;

    private VectorKernels() {}

    /** A float64 for each row, by the kernel that is named after the call's operation. */
    static void measure(CudfForm.Invocation call) {
        int rows = call.rows();
        long arguments = describeArguments(call);
        try (Owned owned = new Owned()) {
            DeviceMemoryBuffer results = owned.add(Launches.allocate(8L * rows));
            DeviceMemoryBuffer validity = owned.add(allValid(rows));
            DeviceMemoryBuffer nulls = call.temporary(Launches.upload(new long[1]));
            PROGRAM.launch(
                    "vector_" + call.term().operation().name(),
                    WARP * rows,
                    arguments,
                    rows,
                    results.getAddress(),
                    validity.getAddress(),
                    nulls.getAddress());
            Optional<Long> nullCount = Optional.of(Launches.download(nulls, 0, 1)[0]);
            call.returns(owned.handOver(new ColumnVector(DType.FLOAT64, rows, nullCount, results, validity, null)));
        }
    }

    static void normalize(CudfForm.Invocation call) {
        int rows = call.rows();
        long argument = describeArguments(call);
        ValueType element = call.term().type().element();
        try (Owned owned = new Owned()) {
            long lengths = call.temporary(Launches.allocate(16L * rows)).getAddress();
            ColumnVector sizes = call.temporary(Launches.unfilled(DType.INT32, rows + 1));
            DeviceMemoryBuffer validity = owned.add(allValid(rows));
            DeviceMemoryBuffer nulls = call.temporary(Launches.upload(new long[1]));
            PROGRAM.launch(
                    "find_directions",
                    WARP * rows,
                    argument,
                    rows,
                    lengths,
                    Launches.data(sizes),
                    validity.getAddress(),
                    nulls.getAddress());
            ColumnVector ends =
                    call.temporary(sizes.scan(ScanAggregation.sum(), ScanType.INCLUSIVE, NullPolicy.EXCLUDE));
            long nullCount = Launches.download(nulls, 0, 1)[0];
            int count = call.temporary(ends.getScalarElement(rows)).getInt();
            DeviceMemoryBuffer offsets = copy(ends.getData(), 4 * (rows + 1L), owned);
            DeviceMemoryBuffer data = owned.add(Launches.allocate((long) count * element.width()));
            PROGRAM.launch(
                    "store_directions", WARP * rows, argument, rows, lengths, offsets.getAddress(), data.getAddress());
            ColumnView elements = call.temporary(new ColumnView(typeOf(element), count, Optional.of(0L), data, null));
            call.returns(owned.handOver(lists(rows, nullCount, validity, offsets, elements, List.of(data))));
        }
    }

    static void castElements(CudfForm.Invocation call) {
        ColumnVector lists = call.column(0);
        ColumnView source = call.temporary(lists.getChildColumnView(0));
        ValueType element = call.term().type().element();
        long count = source.getRowCount();
        try (Owned owned = new Owned()) {
            DeviceMemoryBuffer data =
                    convert(Launches.data(source), source.getType().getSizeInBytes(), count, element, owned);
            DeviceMemoryBuffer elementValidity = copyValidity(source, owned);
            ColumnView elements = call.temporary(
                    new ColumnView(typeOf(element), count, Optional.of(source.getNullCount()), data, elementValidity));
            call.returns(owned.handOver(lists(
                    call.rows(),
                    lists.getNullCount(),
                    copyValidity(lists, owned),
                    copy(lists.getOffsets(), 4 * (call.rows() + 1L), owned),
                    elements,
                    elementValidity == null ? List.of(data) : List.of(data, elementValidity))));
        }
    }

    /** A column that has a literal vector, or null, in every row. The caller owns it. */
    public static ColumnVector repeat(Term.Literal literal, int rows) {
        ValueType element = literal.type().element();
        try (Owned owned = new Owned()) {
            Scalar list;
            if (literal.value() instanceof FloatList vector) {
                long doubles = owned.add(upload(vector)).getAddress();
                DeviceMemoryBuffer data = convert(doubles, Double.BYTES, vector.size(), element, owned);
                list = Scalar.listFromColumnView(
                        owned.add(new ColumnView(typeOf(element), vector.size(), Optional.of(0L), data, null)));
            } else {
                list = Scalar.listFromNull(new HostColumnVector.BasicType(true, typeOf(element)));
            }
            return ColumnVector.fromScalar(owned.add(list), rows);
        }
    }

    /** The address of a {@code Lists} for each argument. A literal is uploaded once, and not for each row. */
    private static long describeArguments(CudfForm.Invocation call) {
        LongStream.Builder words = LongStream.builder();
        for (int i = 0; i < call.term().arguments().size(); i++) {
            if (call.term().argument(i) instanceof Term.Literal literal
                    && literal.value() instanceof FloatList vector) {
                LongStream.of(call.temporary(upload(vector)).getAddress(), Double.BYTES, 0, 0, 0, vector.size())
                        .forEach(words);
            } else {
                ColumnVector lists = call.column(i);
                ColumnView elements = call.temporary(lists.getChildColumnView(0));
                LongStream.of(
                                Launches.data(elements),
                                elements.getType().getSizeInBytes(),
                                validityAddress(elements),
                                validityAddress(lists),
                                lists.getOffsets().getAddress(),
                                0)
                        .forEach(words);
            }
        }
        return call.temporary(Launches.upload(words.build().toArray())).getAddress();
    }

    private static long validityAddress(ColumnView column) {
        return column.getNullCount() == 0 ? 0 : column.getValid().getAddress();
    }

    private static DeviceMemoryBuffer upload(FloatList vector) {
        return vector.size() == 0
                ? Launches.allocate(0)
                : Launches.upload(IntStream.range(0, vector.size())
                        .mapToLong(i -> Double.doubleToLongBits(vector.get(i)))
                        .toArray());
    }

    private static DeviceMemoryBuffer convert(long source, int sourceWidth, long count, ValueType to, Owned owner) {
        DeviceMemoryBuffer target = owner.add(Launches.allocate(count * to.width()));
        if (count > 0) {
            long threads = Sizes.roundUp(count, LOADS * WARP) / LOADS;
            PROGRAM.launch("convert", threads, source, sourceWidth, count, target.getAddress(), to.width());
        }
        return target;
    }

    private static DType typeOf(ValueType element) {
        return CudfTypes.of(element.field("element"));
    }

    /** The column takes over all the buffers. */
    static ColumnVector lists(
            int rows,
            long nulls,
            @Nullable DeviceMemoryBuffer validity,
            DeviceMemoryBuffer offsets,
            ColumnView elements,
            List<DeviceMemoryBuffer> elementBuffers) {
        long[] children = {elements.getNativeView()};
        return new ColumnVector(
                DType.LIST, rows, Optional.of(nulls), null, validity, offsets, elementBuffers, children);
    }

    private static long validityBytes(long rows) {
        return Sizes.roundUp(Buffers.bitmapBytes(rows), 64);
    }

    private static DeviceMemoryBuffer allValid(int rows) {
        DeviceMemoryBuffer validity = Launches.allocate(validityBytes(rows));
        Cuda.asyncMemset(validity.getAddress(), (byte) -1, validity.getLength());
        return validity;
    }

    static @Nullable DeviceMemoryBuffer copyValidity(ColumnView column, Owned owner) {
        if (column.getNullCount() == 0) {
            return null;
        }
        DeviceMemoryBuffer validity = owner.add(Launches.allocate(validityBytes(column.getRowCount())));
        validity.copyFromDeviceBufferAsync(
                0, column.getValid(), 0, Buffers.bitmapBytes(column.getRowCount()), Cuda.DEFAULT_STREAM);
        return validity;
    }

    static DeviceMemoryBuffer copy(BaseDeviceMemoryBuffer source, long bytes, Owned owner) {
        DeviceMemoryBuffer target = owner.add(Launches.allocate(bytes));
        target.copyFromDeviceBufferAsync(0, source, 0, bytes, Cuda.DEFAULT_STREAM);
        return target;
    }
}
