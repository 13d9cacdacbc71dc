package dev.reactorgpu.io.internal.block;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.write.BucketBatch;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies a bucket to the host, from whichever tier it is in, and shares its rows out among {@link EncodeTask}s. */
final class DownloadTask implements HostTask<EncodedRowGroups<Block>> {
    /** Small enough that one bucket keeps all threads busy, and large enough to compress well. */
    private static final long BYTES_IN_TASK = 4 * Sizes.MIB;

    private final BlockEncoder encoder;
    private final List<BucketBatch> batches;
    private final List<RowGroupPlan> groups;
    private @Nullable Shared<Resource> claim;

    /** Takes ownership of the batches. */
    DownloadTask(BlockEncoder encoder, List<BucketBatch> batches, List<RowGroupPlan> groups) {
        this.encoder = encoder;
        this.batches = batches;
        this.groups = groups;
    }

    @Override
    public boolean tryStart(boolean first) {
        long bytes = batches.stream().mapToLong(batch -> batch.table().bytes()).sum();
        Resource granted = encoder.engine.writeBudget().claim(bytes, first);
        claim = granted == null ? null : new Shared<>(granted);
        return granted != null;
    }

    @Override
    public Result<EncodedRowGroups<Block>> run() {
        encoder.engine.requireOpen();
        try (Shared<Owned> memory = new Shared<>(new Owned())) {
            memory.get().add(requireNonNull(claim).share());
            List<HostTable> tables = batches.stream()
                    .map(batch -> asStored(memory.get().add(batch.table().copyToHost(encoder.engine::transferBuffer))))
                    .toList();
            return Result.then(shares().stream()
                    .<Task<EncodedRowGroups<Block>>>map(share -> new EncodeTask(encoder, tables, share, memory.share()))
                    .toList());
        }
    }

    private HostTable asStored(HostTable table) {
        return new HostTable(
                table.rows(),
                IntStream.range(0, table.columns().size())
                        .mapToObj(i -> encoder.plan.asStored(i, table.column(i)))
                        .toList());
    }

    /** Cuts the large row groups, and gives the small ones to a task together. */
    private List<List<RowGroupPlan>> shares() {
        List<List<RowGroupPlan>> shares = new ArrayList<>();
        long bytesInLast = BYTES_IN_TASK;
        for (RowGroupPlan group : groups) {
            long parts = Sizes.clamp(group.bytes() / BYTES_IN_TASK, 1, group.rows());
            for (long i = 0; i < parts; i++) {
                RowGroupPlan part =
                        group.slice((int) (group.rows() * i / parts), (int) (group.rows() * (i + 1) / parts));
                if (bytesInLast + part.bytes() >= BYTES_IN_TASK) {
                    shares.add(new ArrayList<>());
                    bytesInLast = 0;
                }
                shares.get(shares.size() - 1).add(part);
                bytesInLast += part.bytes();
            }
        }
        return shares;
    }

    @Override
    public void close() {
        Owned.closeAll(batches);
        if (claim != null) {
            claim.close();
        }
    }
}
