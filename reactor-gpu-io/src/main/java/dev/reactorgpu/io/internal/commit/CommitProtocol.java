package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.internal.checkpoint.Progress;
import java.util.function.BooleanSupplier;

/**
 * A way to make staged files part of a dataset, all at once. It travels to other processes with the write, so an implementation is
 * an enum or a record. Its methods block.
 */
public interface CommitProtocol {
    /**
     * Begins a write, in the process that will commit it.
     *
     * @param threads bounds the files that it has open at once
     * @param cancelled asked while it waits for other writers, and before a commit takes effect
     */
    Transaction begin(DatasetLocation dataset, int threads, BooleanSupplier cancelled);

    /** The staging area of the transaction whose {@link Transaction#writer} this is, in any process. */
    Staging staging(DatasetLocation dataset, String writer);

    /** What the last commit of a stream stored, or else {@link Progress#START}. It changes nothing. */
    Progress progress(DatasetLocation dataset, String streamId);

    /** Whether the dataset remembers a commit with this id. It changes nothing. */
    boolean isCommitted(DatasetLocation dataset, String writeId);
}
