package dev.reactorgpu.io.internal.block;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.host.GrowingBuffer;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes blocks of some rows of a bucket.
 *
 * @param source keeps the tables alive
 */
record EncodeTask(BlockEncoder encoder, List<HostTable> tables, List<RowGroupPlan> groups, Shared<Owned> source)
        implements HostTask<EncodedRowGroups<Block>> {

    @Override
    public Result<EncodedRowGroups<Block>> run() throws IOException {
        encoder.engine.requireOpen();
        try (Owned guard = new Owned()) {
            Owned memory = guard.add(new Owned());
            List<Block> blocks = new ArrayList<>();
            for (RowGroupPlan group : groups) {
                encode(group, blocks, memory);
            }
            return guard.handOver(Result.of(new EncodedRowGroups<>(blocks, memory)));
        }
    }

    /** Text can be many times as large as its columns. Rows that turn out too large for a file are cut, and encoded again. */
    private void encode(RowGroupPlan group, List<Block> blocks, Owned memory) throws IOException {
        long room = encoder.spec.maxFileBytes() - encoder.framingBytes;
        long size;
        try (GrowingBuffer bytes = new GrowingBuffer(encoder.engine.hostAllocator())) {
            encoder.writer.write(rows(group), appendingTo(bytes));
            size = bytes.size();
            if (size <= room) {
                // Only writing the blocks frees their memory, so the claim cannot wait. It holds back the next buckets.
                memory.add(requireNonNull(
                        encoder.engine.writeBudget().claim(bytes.buffer().capacity(), true)));
                blocks.add(new Block(group.partition(), group.rows(), memory.add(bytes.take())));
                return;
            }
        }
        if (group.rows() == 1) {
            throw encoder.spec.rowTooLarge(size + encoder.framingBytes);
        }
        encode(group.slice(0, group.rows() / 2), blocks, memory);
        encode(group.slice(group.rows() / 2, group.rows()), blocks, memory);
    }

    private List<BlockWriter.Rows> rows(RowGroupPlan group) {
        return group.slices().stream()
                .map(slice -> new BlockWriter.Rows(tables.get(slice.batch()), slice.from(), slice.to()))
                .toList();
    }

    private static OutputStream appendingTo(GrowingBuffer buffer) {
        return new OutputStream() {
            @Override
            public void write(int value) {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) {
                buffer.append(bytes, from, length);
            }
        };
    }

    @Override
    public void close() {
        source.close();
    }
}
