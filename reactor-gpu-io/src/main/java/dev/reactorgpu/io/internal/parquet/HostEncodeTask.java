package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.io.internal.encode.Chunk;
import dev.reactorgpu.io.internal.encode.PageCompressor;
import dev.reactorgpu.io.internal.encode.PagedChunk;
import dev.reactorgpu.io.internal.parquet.CompressionLog.HostReason;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * Encodes some row groups of a bucket on the host, and leaves the chunks that the device should compress to a {@link CompressTask}.
 *
 * @param fromDevice for each row group, the chunks that cuDF made, by column
 * @param source keeps the tables and those chunks alive
 * @param position its place among the bucket's tasks
 * @param sharesPartition whether another of those has rows of one of its partitions, which it must not overtake
 */
record HostEncodeTask(
        HostRows rows,
        List<RowGroupPlan> groups,
        List<Map<Integer, PagedChunk>> fromDevice,
        Shared<Owned> source,
        Shared<StagedBucket> bucket,
        int position,
        boolean sharesPartition)
        implements HostTask<EncodedRowGroups<ParquetRowGroup>> {

    @Override
    public Result<EncodedRowGroups<ParquetRowGroup>> run() {
        rows.encoder().engine().requireOpen();
        try (StagedRowGroups staged = stage();
                Owned guard = new Owned()) {
            boolean waits = staged.waitingPages() > 0 || (rows.forDevice() && sharesPartition);
            List<EncodedRowGroups<ParquetRowGroup>> finished =
                    waits ? List.of() : List.of(staged.finish(List.of(), guard.add(new Owned())));
            List<StagedRowGroups> all = bucket.get().arrive(position, waits ? staged.share() : null);
            all.forEach(guard::add);
            return guard.handOver(new Result<>(finished, CompressTask.plan(all)));
        }
    }

    private StagedRowGroups stage() {
        try (Owned guard = new Owned()) {
            Owned memory = guard.add(new Owned());
            Owned staging = guard.add(new Owned());
            List<List<Chunk>> chunks = new ArrayList<>();
            for (int i = 0; i < groups.size(); i++) {
                chunks.add(rows.chunks(groups.get(i), fromDevice.get(i), chunk -> store(chunk, memory, staging)));
            }
            return guard.handOver(new StagedRowGroups(
                    rows, groups, chunks, source.share(), new Shared<>(memory), new Shared<>(staging)));
        }
    }

    private Chunk store(PagedChunk chunk, Owned memory, Owned staging) {
        ParquetEncoder encoder = rows.encoder();
        if (chunk.codec() == CompressionCodec.UNCOMPRESSED) {
            return chunk.finish(encoder.engine().hostAllocator(), memory);
        }
        HostReason reason = reasonForHost(chunk);
        return reason == null
                ? chunk.stage(bytes -> encoder.transferBuffer(bytes, staging), staging)
                : rows.finishOnHost(chunk, reason, memory);
    }

    private @Nullable HostReason reasonForHost(PagedChunk chunk) {
        PageCompressor compressor = rows.encoder().compressor();
        if (compressor == null) {
            return HostReason.NO_COMPRESSOR;
        } else if (!rows.forDevice() || !chunk.isWorthAnUpload()) {
            return HostReason.FEW_BYTES;
        } else if (!chunk.pagesSuitDevice()) {
            return HostReason.PAGE_SIZE;
        }
        return compressor.isUsable() ? null : HostReason.NO_COMPRESSOR;
    }

    @Override
    public void close() {
        Owned.closeAll(List.of(bucket, source));
    }
}
