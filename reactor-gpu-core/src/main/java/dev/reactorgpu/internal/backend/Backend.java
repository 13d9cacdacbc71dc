package dev.reactorgpu.internal.backend;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Synchronous operations on whole tables. They borrow their arguments, and the caller owns each result.
 *
 * <p>Work is queued on the calling thread's stream. Call {@link #await} before a result goes to another thread or an
 * argument is freed by one. A backend decides no policy.
 */
public interface Backend extends Resource {
    /**
     * Rows arranged so that equal keys are neighbours, each group in its original order.
     *
     * @param order one int32 column of row numbers
     * @param bounds where each group starts in {@code order}, and then the row count
     */
    record Groups(Batch order, int[] bounds) implements Resource {
        @Override
        public void close() {
            order.close();
        }
    }

    /** Frees device memory after an allocation has failed. It runs on the allocating thread. */
    interface Reclaimer {
        /** Returns whether it is worth trying the allocation again. */
        boolean reclaim(long bytes);
    }

    boolean isGpu();

    /** The most that may be allocated at once. */
    long capacity();

    long allocatedBytes();

    long peakBytes();

    /** Host memory that is locked for transfers. */
    long pinnedBytes();

    void onAllocationFailure(Reclaimer reclaimer);

    /** Whether the failure means that there was too much data for the memory or for one column. */
    boolean isOutOfRoom(Throwable failure);

    /** Whether the failure itself, apart from its causes, means that the device can do no more work in this process. */
    default boolean isFatal(Throwable failure) {
        return false;
    }

    /** Host memory that moves to and from the device as fast as any can, charged to {@code account}. */
    ArrowBuf transferBuffer(long bytes, BufferAllocator account);

    Memory allocate(long bytes);

    Batch upload(HostTable table, Schema schema);

    /** Copies the batch into one block from {@code memory}, and waits for the copy. It needs no device memory. */
    HostTable download(Batch batch, Schema schema, LongFunction<ArrowBuf> memory);

    /** As {@link #download}, but the copy is whole only after {@link #await}, and both tables must stay open until then. */
    default HostTable startDownload(Batch batch, Schema schema, LongFunction<ArrowBuf> memory) {
        return download(batch, schema, memory);
    }

    /** Where the values of the first column lie. It must have rows, and a fixed width. */
    long address(Batch batch);

    /** Shares the columns. */
    Batch select(Batch batch, int... columns);

    /** Shares the columns of two batches with equally many rows. */
    Batch beside(Batch left, Batch right);

    Batch concatenate(List<Batch> batches);

    Batch take(Batch batch, RowRanges rows);

    /** Picks the rows whose numbers are in the one int32 column of {@code rows}. */
    Batch gather(Batch batch, Batch rows);

    /** Gives row {@code i} {@code counts[i]} times. */
    Batch repeat(Batch batch, int[] counts);

    /** One int64 column, with {@code counts[i]} consecutive numbers from each {@code firsts[i]} on. */
    Batch sequences(long[] firsts, int[] counts);

    /** Copies the rows between neighbouring bounds into batches that can be freed one by one. */
    List<Batch> split(Batch batch, int[] bounds);

    /** Gives each column with the layout of text, at the top level, the layout of a list of bytes. */
    Batch textAsLists(Batch batch);

    /** Groups by columns that are not nested. Keys are equal when their bits are, and nulls equal each other. */
    Groups group(Batch keys);

    /** Names what this thread does, for a profiler, until it closes the result. It never fails. */
    default Resource profilerRange(String name) {
        return () -> {};
    }

    /** Waits for this thread's stream. */
    void await();
}
