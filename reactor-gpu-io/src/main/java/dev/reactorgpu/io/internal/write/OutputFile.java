package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.io.internal.storage.Storage;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A file that is being filled. One thread gives row groups their places, in order. The writes can then run at the same
 * time, and the last of them makes the file durable.
 */
final class OutputFile<G extends EncodedRowGroup> {
    private final WriteJob<G> job;
    private final Partition partition;
    private final Storage.Staged staged;
    private final FileEncoder<G> encoder;

    /** Writes that have not returned, plus one until the last one has its place. */
    private final AtomicInteger unfinished = new AtomicInteger(1);

    private long size;
    private long rows;
    private volatile Storage.@Nullable Pending finished;

    OutputFile(WriteJob<G> job, Partition partition, String name) {
        this.job = job;
        this.partition = partition;
        job.heap().addFile(job.encoder().leafCount());
        staged = job.staging()
                .stage(
                        partition.folder(),
                        partition.values(),
                        name,
                        job.engine().tiers().spillStore());
        encoder = job.encoder().newFile(job.heap());
    }

    boolean fits(G group) {
        return rows + group.rows() <= job.spec().maxFileRows()
                && encoder.sizeWith(group, size) <= job.spec().maxFileBytes()
                && encoder.hasRoomFor(group);
    }

    /** Returns the write, which borrows the group's bytes. */
    Runnable append(G group) {
        List<ByteBuffer> bytes = encoder.append(group, size);
        rows += group.rows();
        job.engine().counters().add(Counter.ROWS_WRITTEN, group.rows());
        unfinished.incrementAndGet();
        return place(bytes);
    }

    /** Returns the last write. */
    Runnable end() {
        return place(encoder.end(size));
    }

    private Runnable place(List<ByteBuffer> bytes) {
        long offset = size;
        long length = bytes.stream().mapToLong(ByteBuffer::remaining).sum();
        size += length;
        return () -> {
            staged.write(offset, bytes);
            job.engine().counters().add(Counter.BYTES_WRITTEN, length);
            if (unfinished.decrementAndGet() == 0) {
                finished = staged.finish();
            }
        };
    }

    StagedFiles.File describe() {
        return new StagedFiles.File(requireNonNull(finished), partition.values(), rows, size);
    }

    void abandon() {
        encoder.abandon();
        staged.abandon();
    }
}
