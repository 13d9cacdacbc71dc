package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.io.internal.encode.Segment;
import dev.reactorgpu.io.internal.parquet.CompressionLog.HostReason;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives staged row groups their page headers, and compresses whatever the device did not.
 *
 * @param compressed the bytes of each page that waits, or null
 * @param reason why the host has to compress those that are null
 * @param memory keeps those bytes alive
 */
record FinishTask(StagedRowGroups staged, List<@Nullable Segment> compressed, HostReason reason, Shared<Owned> memory)
        implements HostTask<EncodedRowGroups<ParquetRowGroup>> {
    /** Takes ownership of the row groups. */
    static FinishTask withoutDevice(StagedRowGroups staged, HostReason reason) {
        return new FinishTask(
                staged, Collections.nCopies(staged.waitingPages(), null), reason, new Shared<>(new Owned()));
    }

    @Override
    public Result<EncodedRowGroups<ParquetRowGroup>> run() {
        ParquetEncoder encoder = staged.rows().encoder();
        encoder.engine().requireOpen();
        long onDevice = compressed.stream().filter(Objects::nonNull).count();
        encoder.log().onDevice(onDevice);
        encoder.log().onHost(compressed.size() - onDevice, reason);
        try (Owned guard = new Owned()) {
            Owned owner = guard.add(new Owned());
            owner.add(memory.share());
            return guard.handOver(Result.of(staged.finish(compressed, owner)));
        }
    }

    @Override
    public void close() {
        Owned.closeAll(List.of(staged, memory));
    }
}
