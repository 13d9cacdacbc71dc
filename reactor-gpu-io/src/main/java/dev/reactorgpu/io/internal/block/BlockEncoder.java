package dev.reactorgpu.io.internal.block;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.io.internal.write.BucketBatch;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.FileEncoder;
import dev.reactorgpu.io.internal.write.RowGroupEncoder;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import dev.reactorgpu.io.internal.write.WriteHeapBudget;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** Encodes the rows of one write on the host, and holds what its tasks share. */
final class BlockEncoder implements RowGroupEncoder<Block> {
    final Engine engine;
    final WriteSpec spec;
    final WritePlan plan;
    final BlockWriter writer;

    /** What a file with one block takes besides. */
    final long framingBytes;

    private final byte[] header;
    private final int leaves;

    BlockEncoder(Engine engine, WriteSpec spec, WritePlan plan, BlockWriter writer) {
        this.engine = engine;
        this.spec = spec;
        this.plan = plan;
        this.writer = writer;
        try {
            header = writer.header();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        framingBytes = header.length + writer.newTrailer().sizeWithAnother();
        leaves = leaves(plan.data.getFields());
    }

    private static int leaves(List<Field> fields) {
        return fields.stream()
                .mapToInt(field -> Math.max(1, leaves(field.getChildren())))
                .sum();
    }

    @Override
    public int leafCount() {
        return leaves;
    }

    @Override
    public boolean prefersLargestRowGroups(long bytes, long rows) {
        return false;
    }

    @Override
    public Task<EncodedRowGroups<Block>> encode(List<BucketBatch> batches, List<RowGroupPlan> groups) {
        return new DownloadTask(this, batches, groups);
    }

    @Override
    public FileEncoder<Block> newFile(WriteHeapBudget heap) {
        return new BlockFile();
    }

    private final class BlockFile implements FileEncoder<Block> {
        private final BlockWriter.Trailer trailer = writer.newTrailer();

        @Override
        public long sizeWith(Block block, long offset) {
            return Math.max(offset, header.length) + block.bytes().capacity() + trailer.sizeWithAnother();
        }

        @Override
        public boolean hasRoomFor(Block block) {
            return true;
        }

        @Override
        public List<ByteBuffer> append(Block block, long offset) {
            trailer.add(block.bytes(), Math.max(offset, header.length));
            return at(offset, Buffers.views(block.bytes(), 0, block.bytes().capacity()));
        }

        @Override
        public List<ByteBuffer> end(long offset) {
            try {
                return at(offset, List.of(ByteBuffer.wrap(trailer.bytes())));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private List<ByteBuffer> at(long offset, List<ByteBuffer> bytes) {
            List<ByteBuffer> all = new ArrayList<>(offset == 0 ? List.of(ByteBuffer.wrap(header)) : List.of());
            all.addAll(bytes);
            all.removeIf(buffer -> !buffer.hasRemaining());
            return all;
        }

        @Override
        public void abandon() {}
    }
}
