package dev.reactorgpu.io.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.encode.PageBatch;
import dev.reactorgpu.io.internal.encode.PageCompressor;
import dev.reactorgpu.io.internal.encode.PagedChunk;
import dev.reactorgpu.io.internal.parquet.CompressionLog.HostReason;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Compresses the pages that wait in many row groups with one call on the device. */
record CompressTask(ParquetEncoder encoder, List<StagedRowGroups> staged, PageBatch batch, long estimate)
        implements DeviceTask<EncodedRowGroups<ParquetRowGroup>> {
    /** One of the host's cores compresses about this much in the time of a call, however few pages that has. */
    static final long BYTES_WORTH_A_CALL = 4 * Sizes.MIB;

    /**
     * Takes ownership of the row groups, unless it fails. They are divided until each call leaves most of the device to other
     * steps, and the host compresses those that cannot be.
     */
    static List<Task<EncodedRowGroups<ParquetRowGroup>>> plan(List<StagedRowGroups> staged) {
        List<PagedChunk> chunks =
                staged.stream().flatMap(groups -> groups.waiting().stream()).toList();
        if (chunks.stream().mapToLong(PagedChunk::bytes).sum() < BYTES_WORTH_A_CALL) {
            return onHost(staged.stream(), HostReason.FEW_BYTES);
        }
        ParquetEncoder encoder = staged.get(0).rows().encoder();
        PageBatch batch = PageBatch.of(chunks);
        long estimate = requireNonNull(encoder.compressor()).deviceBytes(batch);
        if (estimate <= encoder.engine().semaphore().limit() / 3) {
            return List.of(new CompressTask(encoder, staged, batch, estimate));
        } else if (staged.size() == 1) {
            return onHost(staged.stream(), HostReason.NO_DEVICE_MEMORY);
        }
        int middle = staged.size() / 2;
        return Stream.of(staged.subList(0, middle), staged.subList(middle, staged.size()))
                .flatMap(half -> plan(half).stream())
                .toList();
    }

    private static List<Task<EncodedRowGroups<ParquetRowGroup>>> onHost(
            Stream<StagedRowGroups> staged, HostReason reason) {
        return staged.<Task<EncodedRowGroups<ParquetRowGroup>>>map(groups -> FinishTask.withoutDevice(groups, reason))
                .toList();
    }

    @Override
    public Engine engine() {
        return encoder.engine();
    }

    @Override
    public Result<EncodedRowGroups<ParquetRowGroup>> run(StepContext step) {
        Owned memory = step.output(new Owned());
        PageCompressor.CompressedPages compressed = memory.add(
                requireNonNull(encoder.compressor()).compress(batch, bytes -> encoder.transferBuffer(bytes, memory)));
        List<Task<EncodedRowGroups<ParquetRowGroup>>> tasks = new ArrayList<>();
        try (Shared<Owned> shared = new Shared<>(memory)) {
            int from = 0;
            for (StagedRowGroups groups : staged) {
                int to = from + groups.waitingPages();
                tasks.add(new FinishTask(
                        groups.share(),
                        compressed.pages().subList(from, to),
                        HostReason.DEVICE_FAILED,
                        shared.share()));
                from = to;
            }
        }
        return Result.then(tasks);
    }

    @Override
    public List<Task<EncodedRowGroups<ParquetRowGroup>>> split() {
        return onHost(staged.stream().map(StagedRowGroups::share), HostReason.NO_DEVICE_MEMORY);
    }

    @Override
    public void close() {
        Owned.closeAll(staged);
    }
}
