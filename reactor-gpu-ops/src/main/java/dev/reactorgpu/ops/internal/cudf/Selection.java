package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.stream.LongStream;

/** Some of a number of rows, as the {@code Selection} of {@code pipeline.cu}. */
final class Selection implements Resource {
    private static final Program PROGRAM = new Program(Selection.class, "hashing.cu", "pipeline.cu", "selection.cu");
    private static final int MOST_BLOCKS = 2048;
    private static final int CHUNK_UNIT = 1024;

    private final int rows;
    private final long chunk;
    private final long maskBytes;
    private final DeviceMemoryBuffer memory;

    Selection(int rows) {
        this.rows = rows;
        chunk = Sizes.roundUp((rows - 1) / MOST_BLOCKS + 1, CHUNK_UNIT);
        maskBytes = Sizes.roundUp(Buffers.bitmapBytes(rows), 4);
        memory = Launches.allocate(maskBytes + 4L * blocks());
    }

    int blocks() {
        return (int) ((rows - 1) / chunk + 1);
    }

    /** Some arguments of a kernel, and then the fields of this. */
    long[] after(long... arguments) {
        return LongStream.concat(
                        LongStream.of(arguments),
                        LongStream.of(rows, chunk, memory.getAddress(), memory.getAddress() + maskBytes))
                .toArray();
    }

    /** Selects the records whose first word is not zero, and adds their number to the word at {@code total}. */
    void selectRecords(long records, int wordsInRecord, long total) {
        PROGRAM.launchBlocks("select_records", blocks(), after(records, wordsInRecord, total));
    }

    /** The int32 numbers of the selected rows, of which there are so many, counting from {@code first}. The owner gets the memory. */
    long list(int first, long count, Owned owner) {
        long numbers = owner.add(Launches.allocate(4 * count)).getAddress();
        PROGRAM.launchBlocks("list_rows", blocks(), after(first, numbers));
        return numbers;
    }

    @Override
    public void close() {
        memory.close();
    }
}
