package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.ScanAggregation;
import ai.rapids.cudf.ScanType;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TermCode#storingKernel}, and makes columns of what it stores. */
final class OutputColumns {
    private final int rows;
    private final Owned scratch;

    /** The scratch owns every column that is made here. */
    OutputColumns(int rows, Owned scratch) {
        this.rows = rows;
        this.scratch = scratch;
    }

    /**
     * Gives a column for each term, which has int32 places if its values cannot be compared.
     *
     * @param words the kernel's block, in which those of the outputs are still missing
     * @param onFault gets word 0 if a row has failed
     */
    List<ColumnVector> fill(Program program, long[] words, List<Term> terms, LongConsumer onFault) {
        List<OutputColumn> outputs = new ArrayList<>();
        for (Term term : terms) {
            ValueType stored = term.type().isComparable() ? term.type() : ValueType.INT32;
            OutputColumn output = scratch.add(new OutputColumn(stored, 1 + TermCode.OUTPUT_WORDS * outputs.size()));
            output.allocate(words);
            outputs.add(output);
        }
        DeviceMemoryBuffer block = scratch.add(Launches.upload(words));
        program.launch("evaluate", rows, block.getAddress(), rows, 0);
        long[] results = Launches.download(block, 0, 1 + TermCode.OUTPUT_WORDS * outputs.size());
        if (results[0] != 0) {
            onFault.accept(results[0]);
        }
        List<OutputColumn> texts = Lists.filter(outputs, output -> TermCode.isText(output.type));
        if (!texts.isEmpty()) {
            texts.forEach(output -> output.allocateText(words));
            program.launch("evaluate", rows, scratch.add(Launches.upload(words)).getAddress(), rows, 1);
        }
        return outputs.stream()
                .map(output -> scratch.add(output.finish(results)))
                .toList();
    }

    /** The buffers of one result, until they become a column. */
    private final class OutputColumn implements Resource {
        private final ValueType type;
        private final int at;
        private @Nullable DeviceMemoryBuffer data;
        private @Nullable DeviceMemoryBuffer validity;
        private @Nullable DeviceMemoryBuffer offsets;

        OutputColumn(ValueType type, int at) {
            this.type = type;
            this.at = at;
        }

        void allocate(long[] words) {
            validity = Launches.allocate(Sizes.roundUp(Buffers.bitmapBytes(rows), 64));
            words[at + 1] = validity.getAddress();
            if (TermCode.isText(type)) {
                offsets = Launches.allocate(4 * (rows + 1L));
                words[at + 2] = offsets.getAddress();
                Cuda.asyncMemset(offsets.getAddress(), (byte) 0, 4);
            } else {
                data = Launches.allocate((long) rows * type.width());
                words[at] = data.getAddress();
            }
        }

        /** Turns the sizes from the first pass into offsets. */
        void allocateText(long[] words) {
            DeviceMemoryBuffer sizes = requireNonNull(offsets);
            try (ColumnView view = ColumnView.fromDeviceBuffer(sizes, 0, DType.INT32, rows + 1);
                    Scalar total = view.sum(DType.INT64);
                    ColumnVector ends = view.scan(ScanAggregation.sum(), ScanType.INCLUSIVE, NullPolicy.EXCLUDE)) {
                long bytes = total.getLong();
                if (bytes >= Integer.MAX_VALUE) {
                    throw new DeviceMemoryException("A column would hold 2 GiB of text or more.", null);
                }
                sizes.copyFromDeviceBufferAsync(0, ends.getData(), 0, sizes.getLength(), Cuda.DEFAULT_STREAM);
                data = bytes == 0 ? null : Launches.allocate(bytes);
                words[at] = data == null ? 0 : data.getAddress();
            }
        }

        ColumnVector finish(long[] results) {
            long nulls = results[at + 3];
            ColumnVector column = new ColumnVector(
                    CudfTypes.of(type.field("value")),
                    rows,
                    Optional.of(nulls),
                    data,
                    nulls == 0 ? null : validity,
                    offsets);
            data = null;
            offsets = null;
            validity = nulls == 0 ? validity : null;
            return column;
        }

        @Override
        public void close() {
            Owned.closeAll(
                    Stream.of(data, validity, offsets).filter(Objects::nonNull).toList());
        }
    }
}
