package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.encode.Chunk;
import dev.reactorgpu.io.internal.encode.ChunkEncoder;
import dev.reactorgpu.io.internal.encode.EncodedChunk;
import dev.reactorgpu.io.internal.encode.PagedChunk;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.parquet.CompressionLog.HostReason;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * Encodes row groups from the part of a bucket that is on the host. It borrows the tables. Thread-safe.
 *
 * @param tables for each bucket batch, the {@code columns}
 * @param forDevice whether the pages are cut for the device's codecs
 */
record HostRows(ParquetEncoder encoder, List<HostTable> tables, int[] columns, boolean forDevice) {
    /**
     * Lists go first. Where those that do not compress are most of the row group, no codec could make it much smaller.
     *
     * @param ready the chunks that cuDF made, by column
     * @param store takes each chunk off the heap, before the next is made
     */
    <C extends Chunk> List<C> chunks(RowGroupPlan plan, Map<Integer, PagedChunk> ready, Function<PagedChunk, C> store) {
        List<SchemaWriter.LeafPath> leaves = encoder.footer().leaves;
        CompressionCodec codec = encoder.options().codec();
        List<C> lists = new ArrayList<>();
        long plainBytes = 0;
        for (SchemaWriter.LeafPath leaf : leaves) {
            if (leaf.maxRepetition() > 0) {
                PagedChunk list = chunk(plan, leaf, codec);
                plainBytes += list.codec() == CompressionCodec.UNCOMPRESSED ? list.bytes() : 0;
                lists.add(store.apply(list));
            }
        }
        if (codec == null && !ChunkEncoder.isWorthACodec(plan.bytes(), plainBytes)) {
            codec = CompressionCodec.UNCOMPRESSED;
        }
        List<C> chunks = new ArrayList<>();
        int nextList = 0;
        for (SchemaWriter.LeafPath leaf : leaves) {
            if (leaf.maxRepetition() > 0) {
                chunks.add(lists.get(nextList++));
            } else {
                PagedChunk made = ready.get(leaf.column());
                chunks.add(store.apply(made != null ? made.withCodec(codec) : chunk(plan, leaf, codec)));
            }
        }
        return chunks;
    }

    private PagedChunk chunk(RowGroupPlan plan, SchemaWriter.LeafPath leaf, @Nullable CompressionCodec codec) {
        int column = Arrays.binarySearch(columns, leaf.column());
        List<ChunkEncoder.ColumnSlice> rows = new ArrayList<>();
        for (RowGroupPlan.BatchSlice slice : plan.slices()) {
            HostColumn values = tables.get(slice.batch()).column(column);
            rows.add(new ChunkEncoder.ColumnSlice(
                    encoder.plan().asStored(leaf.column(), values), slice.from(), slice.to()));
            if (leaf.maxRepetition() > 0) {
                encoder.footer().metadata.check(leaf.column(), values, slice.from(), slice.to());
            }
        }
        return ChunkEncoder.encode(
                leaf, rows, codec, encoder.footer().metadata.needsDictionary(leaf.steps()), forDevice);
    }

    EncodedChunk finishOnHost(PagedChunk chunk, HostReason reason, Owned memory) {
        if (chunk.codec() != CompressionCodec.UNCOMPRESSED) {
            encoder.log().onHost(chunk.pageCount(), reason);
        }
        return chunk.finish(encoder.engine().hostAllocator(), memory);
    }

    /** Rows far above the average can make a row group too large for any file. It is then halved, and encoded again. */
    void addRowGroup(RowGroupPlan plan, List<EncodedChunk> chunks, Owned memory, List<ParquetRowGroup> out) {
        ParquetRowGroup group = ParquetRowGroup.of(plan.partition(), plan.rows(), chunks);
        if (encoder.fitsAlone(group)) {
            out.add(group);
        } else if (plan.rows() > 1 && columns.length == encoder.plan().dataColumns.length) {
            int middle = plan.rows() / 2;
            for (RowGroupPlan half : List.of(plan.slice(0, middle), plan.slice(middle, plan.rows()))) {
                List<EncodedChunk> again =
                        chunks(half, Map.of(), chunk -> finishOnHost(chunk, HostReason.HALVED_ROW_GROUP, memory));
                addRowGroup(half, again, memory, out);
            }
        } else {
            throw encoder.spec().rowTooLarge(encoder.sizeAlone(group));
        }
    }
}
