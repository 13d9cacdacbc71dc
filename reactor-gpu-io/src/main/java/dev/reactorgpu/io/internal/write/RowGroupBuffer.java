package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps bucket batches, which can spill, until their bucket is worth encoding.
 *
 * <p>A bucket goes when its partitions would get large row groups, and the largest goes when all together pass a limit.
 * That limit starts low, so that writing overlaps reading, and grows with the data. It leaves most of the device to other
 * steps, and exceeds that share, with spilling, only to keep row groups from becoming tiny.
 */
final class RowGroupBuffer<G extends EncodedRowGroup>
        implements Operator<PartitionSplitter.BucketBatches, EncodedRowGroups<G>> {
    private static final long TINY_ROW_GROUP = Sizes.MIB;
    /** The largest bucket holds up to twice the average, so row groups come out about half as large again. */
    private static final long FAIR_ROW_GROUP = 3328 * Sizes.KIB;

    private static final long LARGE_ROW_GROUP = 32 * Sizes.MIB;
    private static final long LEAST_LIMIT = 2 * Sizes.GIB;

    /** Each column of a bucket batch has objects on the heap, spilled or not, and together they may take a third of it. */
    private static final long MOST_BATCH_COLUMNS = Runtime.getRuntime().maxMemory() / 3 / 256;

    /** The objects of the batch itself take about as much as this many columns. */
    private static final int BATCH_OVERHEAD = 4;

    private final WriteJob<G> job;
    private final Map<Integer, Bucket> buckets = new HashMap<>();
    private final Map<Partition, Long> rowsPlanned = new HashMap<>();
    private long heldBytes;
    private long heldBatches;
    private long seenBytes;
    private long seenRows;

    private static final class Bucket {
        final List<BucketBatch> batches = new ArrayList<>();
        final Set<Partition> partitions = new HashSet<>();
        long bytes;
    }

    RowGroupBuffer(WriteJob<G> job) {
        this.job = job;
    }

    @Override
    public List<Task<EncodedRowGroups<G>>> accept(PartitionSplitter.BucketBatches input) {
        for (BucketBatch batch : input.batches()) {
            Bucket bucket = buckets.computeIfAbsent(batch.bucket(), id -> new Bucket());
            bucket.batches.add(batch);
            bucket.partitions.addAll(batch.partitions());
            bucket.bytes += batch.table().bytes();
            heldBytes += batch.table().bytes();
            heldBatches++;
            seenBytes += batch.table().bytes();
            seenRows += batch.table().rows();
        }
        long large = prefersLargest() ? RowGroupPlan.LARGEST_BYTES : LARGE_ROW_GROUP;
        long largestFlush = job.engine().writeBudget().limit() / 4;
        List<Task<EncodedRowGroups<G>>> flushes = new ArrayList<>();
        for (int id : largestFirst()) {
            Bucket bucket = requireNonNull(buckets.get(id));
            if (heldBytes > limit()
                    || heldBatches * (job.encoder().leafCount() + BATCH_OVERHEAD) > MOST_BATCH_COLUMNS
                    || bucket.bytes >= Math.min(largestFlush, large * bucket.partitions.size())) {
                flushes.add(flush(id));
            }
        }
        return flushes;
    }

    private boolean prefersLargest() {
        return job.encoder().prefersLargestRowGroups(seenBytes, seenRows);
    }

    private long limit() {
        Engine engine = job.engine();
        long partitions = job.partitions().count();
        long onDevice = engine.semaphore().limit() / 4;
        long spilled = Math.min(
                partitions * TINY_ROW_GROUP, engine.tiers().spillStore().hostLimit() / 2);
        long fair = prefersLargest() ? RowGroupPlan.LARGEST_BYTES : FAIR_ROW_GROUP;
        long wanted = Math.max(LEAST_LIMIT, Math.max(partitions * fair, seenBytes / 4));
        return Math.min(wanted, Math.max(onDevice, spilled));
    }

    private List<Integer> largestFirst() {
        return buckets.entrySet().stream()
                .sorted(Comparator.comparingLong(bucket -> -bucket.getValue().bytes))
                .map(Map.Entry::getKey)
                .toList();
    }

    private Task<EncodedRowGroups<G>> flush(int id) {
        Bucket bucket = requireNonNull(buckets.remove(id));
        heldBytes -= bucket.bytes;
        heldBatches -= bucket.batches.size();
        return job.encoder().encode(bucket.batches, RowGroupPlan.cut(bucket.batches, job.spec(), rowsPlanned));
    }

    @Override
    public List<Task<EncodedRowGroups<G>>> finish() {
        return largestFirst().stream().map(this::flush).toList();
    }

    @Override
    public void close() {
        Owned.closeAll(buckets.values().stream()
                .flatMap(bucket -> bucket.batches.stream())
                .toList());
    }
}
