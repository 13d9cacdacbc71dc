package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.commit.CommitProtocol;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.commit.Staging;
import java.util.function.BooleanSupplier;

/** The folder at a write's root, in the Hive layout. */
public record FolderTarget(CommitProtocol protocol) implements WriteTarget {
    @Override
    public DatasetWrite begin(WriteSpec spec, ReadSet reads, BooleanSupplier cancelled) {
        return new FolderWrite(spec, protocol, reads, cancelled);
    }

    @Override
    public Staging staging(WriteSpec spec, String writer) {
        return protocol.staging(spec.location(), writer);
    }

    @Override
    public Progress progress(WriteSpec spec) {
        return protocol.progress(spec.location(), spec.streamId());
    }
}
