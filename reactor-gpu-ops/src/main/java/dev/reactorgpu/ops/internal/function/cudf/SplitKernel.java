package dev.reactorgpu.ops.internal.function.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.ScanAggregation;
import ai.rapids.cudf.ScanType;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Launches {@code split.cu}. cuDF's own split takes an empty separator for white space. See {@link VectorKernels} on how to call it. */
final class SplitKernel {
    private static final Program PROGRAM = new Program(SplitKernel.class, "split.cu");

    private SplitKernel() {}

    static void split(CudfForm.Invocation call) {
        int rows = call.rows();
        ColumnVector texts = call.column(0);
        String separator = (String) call.term().constant(1);
        LongStream.Builder words = LongStream.builder();
        Launches.describe(texts, words);
        long[] input = words.add(rows)
                .add(Launches.data(call.temporary(ColumnVector.fromStrings(separator))))
                .add(separator.getBytes(UTF_8).length)
                .build()
                .toArray();

        ColumnVector parts = call.temporary(Launches.unfilled(DType.INT32, rows + 1));
        ColumnVector bytes = call.temporary(Launches.unfilled(DType.INT32, rows + 1));
        launch(rows, input, Launches.data(parts), Launches.data(bytes), 0, 0);
        ColumnVector partEnds = runningSums(call, parts);
        ColumnVector byteEnds = runningSums(call, bytes);
        int partCount = call.temporary(partEnds.getScalarElement(rows)).getInt();
        int byteCount = call.temporary(byteEnds.getScalarElement(rows)).getInt();
        // The rows and the bytes each fit an int, so the sum wraps at most once.
        if (partCount < 0 || partCount == Integer.MAX_VALUE) {
            throw new DeviceMemoryException("A column would hold 2^31 list elements or more.", null);
        }

        try (Owned owned = new Owned()) {
            DeviceMemoryBuffer offsets = owned.add(Launches.allocate(4 * (partCount + 1L)));
            DeviceMemoryBuffer data = owned.add(Launches.allocate(byteCount));
            launch(
                    rows,
                    input,
                    Launches.data(partEnds),
                    Launches.data(byteEnds),
                    offsets.getAddress(),
                    data.getAddress());
            ColumnView elements =
                    call.temporary(new ColumnView(DType.STRING, partCount, Optional.of(0L), data, null, offsets));
            call.returns(owned.handOver(VectorKernels.lists(
                    rows,
                    texts.getNullCount(),
                    VectorKernels.copyValidity(texts, owned),
                    VectorKernels.copy(partEnds.getData(), 4 * (rows + 1L), owned),
                    elements,
                    List.of(data, offsets))));
        }
    }

    private static ColumnVector runningSums(CudfForm.Invocation call, ColumnVector counts) {
        return call.temporary(counts.scan(ScanAggregation.sum(), ScanType.INCLUSIVE, NullPolicy.EXCLUDE));
    }

    private static void launch(int rows, long[] input, long... output) {
        PROGRAM.launch(
                "split",
                rows,
                LongStream.concat(LongStream.of(input), LongStream.of(output)).toArray());
    }
}
