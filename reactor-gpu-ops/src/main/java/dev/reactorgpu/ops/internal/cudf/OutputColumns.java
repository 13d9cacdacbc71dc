package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.ScanAggregation;
import ai.rapids.cudf.ScanType;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Runs a {@link TermCode#storingKernel}, and makes columns of what it stores. */
final class OutputColumns {
    private OutputColumns() {}

    /**
     * Gives a column for each term, which has int32 places if its values cannot be compared. The scratch owns them.
     *
     * @param words the kernel's block, in which those of the outputs are still missing
     * @param onFault gets word 0 if a row has failed
     */
    static List<ColumnVector> fill(
            Program program, long[] words, List<Term> terms, int rows, LongConsumer onFault, Owned scratch) {
        List<DType> types = terms.stream()
                .map(term ->
                        term.type().isComparable() ? CudfTypes.of(term.type().field("value")) : DType.INT32)
                .toList();
        List<OutputBuffers> outputs = OutputBuffers.allocate(types, rows, output -> true, scratch);
        describe(outputs, words);
        DeviceMemoryBuffer block = scratch.add(Launches.upload(words));
        program.launch("evaluate", rows, block.getAddress(), rows, 0);
        long[] results = Launches.download(block, 0, firstWord(outputs.size()));
        if (results[0] != 0) {
            onFault.accept(results[0]);
        }
        List<OutputBuffers> texts = Lists.filter(outputs, OutputBuffers::isText);
        if (!texts.isEmpty()) {
            texts.forEach(text -> allocateText(text, rows));
            describe(outputs, words);
            program.launch("evaluate", rows, scratch.add(Launches.upload(words)).getAddress(), rows, 1);
        }
        return IntStream.range(0, outputs.size())
                .mapToObj(i -> scratch.add(outputs.get(i).finish(results[firstWord(i) + 3])))
                .toList();
    }

    /** Where the words of an output begin: the addresses of its values, validity and offsets, and then its count of nulls. */
    static int firstWord(int output) {
        return 1 + 4 * output;
    }

    private static void describe(List<OutputBuffers> outputs, long[] words) {
        for (int i = 0; i < outputs.size(); i++) {
            words[firstWord(i)] = outputs.get(i).data();
            words[firstWord(i) + 1] = outputs.get(i).validity();
            words[firstWord(i) + 2] = outputs.get(i).offsets();
        }
    }

    /** Turns the sizes from the first pass into offsets. */
    private static void allocateText(OutputBuffers text, int rows) {
        DeviceMemoryBuffer sizes = text.offsetBuffer();
        Cuda.asyncMemset(sizes.getAddress(), (byte) 0, 4);
        try (ColumnView view = ColumnView.fromDeviceBuffer(sizes, 0, DType.INT32, rows + 1);
                Scalar total = view.sum(DType.INT64);
                ColumnVector ends = view.scan(ScanAggregation.sum(), ScanType.INCLUSIVE, NullPolicy.EXCLUDE)) {
            text.allocateText(total.getLong());
            sizes.copyFromDeviceBufferAsync(0, ends.getData(), 0, sizes.getLength(), Cuda.DEFAULT_STREAM);
        }
    }
}
