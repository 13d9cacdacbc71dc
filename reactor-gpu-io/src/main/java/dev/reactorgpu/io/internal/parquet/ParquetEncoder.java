package dev.reactorgpu.io.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.encode.PageCompressor;
import dev.reactorgpu.io.internal.write.BucketBatch;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.FileEncoder;
import dev.reactorgpu.io.internal.write.RowGroupEncoder;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import dev.reactorgpu.io.internal.write.WriteHeapBudget;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the row groups of one write, and holds what its tasks share.
 *
 * @param compressor null if the backend has none
 */
record ParquetEncoder(
        Engine engine,
        WriteSpec spec,
        WritePlan plan,
        ParquetOutputFormat options,
        FooterTemplate footer,
        @Nullable PageCompressor compressor,
        CompressionLog log)
        implements RowGroupEncoder<ParquetRowGroup> {
    @Override
    public int leafCount() {
        return footer.leaves.size();
    }

    /** Narrow rows go through cuDF's encoder, each call of which is costly. */
    @Override
    public boolean prefersLargestRowGroups(long bytes, long rows) {
        return engine.backend().isGpu() && !WritePlan.areWide(bytes, rows);
    }

    @Override
    public Task<EncodedRowGroups<ParquetRowGroup>> encode(List<BucketBatch> batches, List<RowGroupPlan> groups) {
        return DeviceEncodeTask.of(this, batches, groups);
    }

    @Override
    public FileEncoder<ParquetRowGroup> newFile(WriteHeapBudget heap) {
        return new ParquetFileEncoder(this, heap);
    }

    /**
     * Pinned memory, whose claim on the write budget {@code owner} closes. The claim is never refused, because only finishing a
     * bucket frees what that has claimed already. It holds back the next buckets instead.
     */
    ArrowBuf transferBuffer(long bytes, Owned owner) {
        owner.add(requireNonNull(engine.writeBudget().claim(bytes, true)));
        return engine.transferBuffer(bytes);
    }

    /** At least the size of a file that has only this row group. */
    long sizeAlone(ParquetRowGroup group) {
        return footer.emptyFileBytes + group.bytes() + group.footerBytes();
    }

    boolean fitsAlone(ParquetRowGroup group) {
        return sizeAlone(group) <= spec.maxFileBytes()
                && IntStream.range(0, leafCount()).allMatch(leaf -> group.values(leaf) <= options.maxFileValues());
    }
}
