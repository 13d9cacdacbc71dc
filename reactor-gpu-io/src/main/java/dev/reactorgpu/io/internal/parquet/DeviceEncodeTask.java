package dev.reactorgpu.io.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.cudf.CudfEncoder;
import dev.reactorgpu.io.internal.encode.PagedChunk;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.write.BucketBatch;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import dev.reactorgpu.io.internal.write.WritePlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a bucket off the device. Columns that are not nested go through cuDF's encoder if the row groups are large enough
 * to pay for a call each. The rest are copied to the host as they are, from whichever tier they are in.
 */
final class DeviceEncodeTask implements DeviceTask<EncodedRowGroups<ParquetRowGroup>> {
    /** A call of cuDF's encoder takes as long as the host needs for about this many values. */
    private static final long VALUES_WORTH_A_CALL = 150_000;

    /** With fewer, the cores are better spent on reading and writing. */
    private static final int CORES_FOR_TEXT = 12;

    private static final long BYTES_IN_HOST_TASK = 24 * Sizes.MIB;

    /** An encoded chunk takes about a kilobyte of heap until it is written, however few bytes it has. */
    private static final int CHUNKS_IN_HOST_TASK = 1000;

    private final ParquetEncoder encoder;
    private final List<BucketBatch> batches;
    private final List<RowGroupPlan> groups;
    private final List<SchemaWriter.LeafPath> deviceLeaves;
    private Set<TableHandle> resident = Set.of();
    private @Nullable Shared<Resource> claim;

    private DeviceEncodeTask(
            ParquetEncoder encoder,
            List<BucketBatch> batches,
            List<RowGroupPlan> groups,
            List<SchemaWriter.LeafPath> deviceLeaves) {
        this.encoder = encoder;
        this.batches = batches;
        this.groups = groups;
        this.deviceLeaves = deviceLeaves;
    }

    /** Takes ownership of the bucket batches. */
    static DeviceEncodeTask of(ParquetEncoder encoder, List<BucketBatch> batches, List<RowGroupPlan> groups) {
        if (encoder.engine().backend().isGpu()
                && batches.stream().allMatch(batch -> hasRealText(batch, encoder.plan()))) {
            DeviceEncodeTask task = new DeviceEncodeTask(
                    encoder,
                    batches,
                    groups,
                    encoder.footer().leaves.stream()
                            .filter(leaf -> CudfEncoder.canEncode(leaf)
                                    && !encoder.footer().metadata.needsDictionary(leaf.steps()))
                            .toList());
            long values = groups.stream().mapToLong(RowGroupPlan::rows).sum() * task.deviceLeaves.size();
            if (values >= VALUES_WORTH_A_CALL * groups.size()
                    && task.bytes() + task.estimate()
                            <= encoder.engine().semaphore().limit() / 3) {
                return task;
            }
        }
        return new DeviceEncodeTask(encoder, batches, groups, List.of());
    }

    private static boolean hasRealText(BucketBatch batch, WritePlan plan) {
        return Layout.of(batch.table().schema().getFields()).equals(Layout.of(plan.data.getFields()));
    }

    private long bytes() {
        return batches.stream().mapToLong(batch -> batch.table().bytes()).sum();
    }

    @Override
    public Engine engine() {
        return encoder.engine();
    }

    @Override
    public List<TableHandle> inputs() {
        return batches.stream().map(BucketBatch::table).filter(this::isInput).toList();
    }

    /** A bucket batch that is on the device anyway stays there for the step, so that its copy needs no wait of its own. */
    private boolean isInput(TableHandle table) {
        return !deviceLeaves.isEmpty() || resident.contains(table);
    }

    @Override
    public long estimate() {
        long largest = groups.stream().mapToLong(RowGroupPlan::bytes).max().orElse(0);
        return deviceLeaves.isEmpty() ? 0 : bytes() + 6 * largest;
    }

    @Override
    public boolean tryStart(boolean first) {
        long bytes = bytes();
        resident = batches.stream()
                .filter(batch -> bytes <= engine().semaphore().limit() / 4)
                .map(BucketBatch::table)
                .filter(table -> table.cell().isOnDevice())
                .collect(Collectors.toSet());
        Resource granted = engine().writeBudget().claim(bytes, first);
        claim = granted == null ? null : new Shared<>(granted);
        return granted != null;
    }

    @Override
    public Result<EncodedRowGroups<ParquetRowGroup>> run(StepContext step) {
        Owned memory = step.output(new Owned());
        List<SchemaWriter.LeafPath> leaves =
                deviceLeaves.stream().filter(leaf -> !suitsHost(leaf)).toList();
        List<Map<Integer, PagedChunk>> encoded = encodeOnDevice(leaves, step, memory);

        Set<Integer> onDevice =
                leaves.stream().map(SchemaWriter.LeafPath::column).collect(Collectors.toSet());
        int[] hostColumns = IntStream.range(0, encoder.plan().dataColumns.length)
                .filter(column -> !onDevice.contains(column))
                .toArray();
        List<HostTable> tables = batches.stream()
                .map(batch -> memory.add(download(batch, hostColumns, step)))
                .toList();
        step.backend().await();
        if (!deviceLeaves.isEmpty() && !allFit(encoded, tables)) {
            memory.close();
            return Result.then(split());
        }
        memory.add(requireNonNull(claim).share());
        boolean forDevice = encoder.compressor() != null && bytes() >= CompressTask.BYTES_WORTH_A_CALL;
        return Result.then(hostTasks(new HostRows(encoder, tables, hostColumns, forDevice), encoded, memory));
    }

    /**
     * Text without a dictionary needs little more than a copy. The host's cores make it sooner than cuDF, and in smaller pages, which
     * the device compresses faster.
     */
    private boolean suitsHost(SchemaWriter.LeafPath leaf) {
        return Threads.cores() >= CORES_FOR_TEXT
                && CudfEncoder.isLongDistinctText(batches.get(0).table().cell().batch(), leaf.column());
    }

    private List<Task<EncodedRowGroups<ParquetRowGroup>>> hostTasks(
            HostRows rows, List<Map<Integer, PagedChunk>> encoded, Owned memory) {
        List<Integer> ends = endsOfHostTasks();
        List<Task<EncodedRowGroups<ParquetRowGroup>>> tasks = new ArrayList<>();
        try (Shared<Owned> source = new Shared<>(memory);
                Shared<StagedBucket> bucket = new Shared<>(new StagedBucket(ends.size()))) {
            int from = 0;
            for (int to : ends) {
                tasks.add(new HostEncodeTask(
                        rows,
                        groups.subList(from, to),
                        encoded.subList(from, to),
                        source.share(),
                        bucket.share(),
                        tasks.size(),
                        continuesPartition(from) || continuesPartition(to)));
                from = to;
            }
        }
        return tasks;
    }

    private List<Integer> endsOfHostTasks() {
        List<Integer> ends = new ArrayList<>();
        long bytes = 0;
        for (int from = 0, to = 1; to <= groups.size(); to++) {
            bytes += groups.get(to - 1).bytes();
            if (bytes >= BYTES_IN_HOST_TASK
                    || (to - from) * encoder.footer().leaves.size() >= CHUNKS_IN_HOST_TASK
                    || to == groups.size()) {
                ends.add(to);
                from = to;
                bytes = 0;
            }
        }
        return ends;
    }

    private boolean continuesPartition(int group) {
        return group > 0
                && group < groups.size()
                && groups.get(group).partition().equals(groups.get(group - 1).partition());
    }

    private HostTable download(BucketBatch batch, int[] columns, StepContext step) {
        if (!isInput(batch.table())) {
            return batch.table().copyToHost(engine()::transferBuffer);
        }
        Batch selected =
                step.temporary(step.backend().select(batch.table().cell().batch(), columns));
        return step.backend()
                .startDownload(selected, Types.select(batch.table().schema(), columns), engine()::transferBuffer);
    }

    /** Only the host can halve a row group that turns out too large for a file, so these must leave ample room. */
    private boolean allFit(List<Map<Integer, PagedChunk>> encoded, List<HostTable> tables) {
        long most = Math.min(encoder.spec().maxFileBytes(), encoder.options().maxFileValues());
        return IntStream.range(0, groups.size()).allMatch(i -> {
            long bytes = encoded.get(i).values().stream()
                    .mapToLong(PagedChunk::bytes)
                    .sum();
            for (RowGroupPlan.BatchSlice slice : groups.get(i).slices()) {
                bytes += tables.get(slice.batch()).columns().stream()
                        .mapToLong(column -> column.bytes(slice.from(), slice.to()))
                        .sum();
            }
            return bytes <= most / 2 && groups.get(i).bytes() <= most;
        });
    }

    /** Returns each row group's chunks by column. */
    private List<Map<Integer, PagedChunk>> encodeOnDevice(
            List<SchemaWriter.LeafPath> leaves, StepContext step, Owned memory) {
        if (leaves.isEmpty()) {
            return Collections.nCopies(groups.size(), Map.of());
        }
        Backend backend = step.backend();
        int[] columns = leaves.stream().mapToInt(SchemaWriter.LeafPath::column).toArray();
        int[] starts = new int[batches.size() + 1];
        List<Batch> selected = new ArrayList<>();
        for (BucketBatch batch : batches) {
            starts[selected.size() + 1] =
                    starts[selected.size()] + batch.table().rows();
            selected.add(step.temporary(backend.select(batch.table().cell().batch(), columns)));
        }
        Batch all = step.temporary(backend.concatenate(selected));

        List<Map<Integer, PagedChunk>> encoded = new ArrayList<>();
        for (RowGroupPlan group : groups) {
            RowRanges ranges = new RowRanges();
            group.slices()
                    .forEach(slice ->
                            ranges.add(starts[slice.batch()] + slice.from(), starts[slice.batch()] + slice.to()));
            try (Batch rows = backend.take(all, ranges)) {
                List<PagedChunk> chunks = CudfEncoder.encode(rows, leaves, engine()::transferBuffer, memory);
                encoded.add(IntStream.range(0, columns.length)
                        .boxed()
                        .collect(Collectors.toMap(i -> columns[i], chunks::get)));
            }
        }
        return encoded;
    }

    @Override
    public List<Task<EncodedRowGroups<ParquetRowGroup>>> split() {
        return deviceLeaves.isEmpty()
                ? List.of()
                : List.of(new DeviceEncodeTask(
                        encoder,
                        batches.stream()
                                .map(batch ->
                                        new BucketBatch(batch.table().share(), batch.partitions(), batch.bounds()))
                                .toList(),
                        groups,
                        List.of()));
    }

    @Override
    public void close() {
        Owned.closeAll(batches);
        if (claim != null) {
            claim.close();
        }
    }
}
