package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.cudf.CudfDecoder;
import dev.reactorgpu.io.internal.cudf.CudfSchema;
import dev.reactorgpu.io.internal.cudf.PageTable;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.schema.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongBiFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;

/**
 * Decodes fetched row groups on the device. A large one becomes several tables in the one step, so that no decoder holds
 * device memory that cannot spill while it waits for demand.
 */
record DeviceDecode(
        ParquetScan scan, List<RowGroupRead> rowGroups, ArrowBuf file, DeviceRead.Fetched fetched, Resource claim)
        implements DeviceTask<TableHandle> {
    private static final long FIXED_SCRATCH = 64 * Sizes.KIB;

    /** A decoder holds the stored pages, the decompressed pages, the output, and a few bytes for each value. */
    static long estimate(List<RowGroupRead> rowGroups, long decodedBytes) {
        return FIXED_SCRATCH
                + decodedBytes
                + sum(rowGroups, (leaf, chunk) -> pageBytes(leaf, chunk) + levelBytes(leaf, chunk));
    }

    private static long sum(List<RowGroupRead> rowGroups, ToLongBiFunction<Binding, ColumnMetaData> bytesOf) {
        long bytes = 0;
        for (RowGroupRead rowGroup : rowGroups) {
            List<Binding> leaves = rowGroup.layout().leaves();
            for (int i = 0; i < leaves.size(); i++) {
                bytes += bytesOf.applyAsLong(leaves.get(i), rowGroup.chunks().get(i));
            }
        }
        return bytes;
    }

    private static long pageBytes(Binding leaf, ColumnMetaData chunk) {
        return chunk.total_compressed_size
                + chunk.num_values * CudfSchema.scratchBytes(leaf)
                + (chunk.codec == CompressionCodec.UNCOMPRESSED
                        ? 0
                        : Sizes.clamp(chunk.total_uncompressed_size, 0, 1L << 46));
    }

    private static long levelBytes(Binding leaf, ColumnMetaData chunk) {
        boolean hasNoNulls = leaf.node().definition() == 0 || Footer.hasNoNulls(chunk);
        return hasNoNulls && leaf.node().repetition() <= 1 ? 0 : chunk.num_values * PageTable.levelScratchBytes(leaf);
    }

    static boolean fits(long estimate, Engine engine) {
        return estimate <= engine.semaphore().limit() / 2;
    }

    /** Whether this is too much for one table. Only cuDF decodes a part of a row group. */
    static boolean needsParts(long decodedBytes, Engine engine) {
        return decodedBytes
                > Math.min(3 * engine.batchBytes(), engine.semaphore().limit() / 16);
    }

    @Override
    public Engine engine() {
        return scan.engine();
    }

    @Override
    public boolean isSource() {
        return true;
    }

    @Override
    public long estimate() {
        long pages = Math.max(fetched.pages().deviceBytes(), sum(rowGroups, DeviceDecode::pageBytes));
        long selected = rowGroups.stream().anyMatch(rowGroup -> rowGroup.selection() != null)
                ? rowGroups.stream().mapToLong(RowGroupRead::decodedBytes).sum()
                : 0;
        return FIXED_SCRATCH + fetched.decodedBytes() + pages + sum(rowGroups, DeviceDecode::levelBytes) + selected;
    }

    @Override
    public Result<TableHandle> run(StepContext step) {
        long rows = rowGroups.stream()
                .mapToLong(rowGroup -> rowGroup.metadata().num_rows)
                .sum();
        List<Binding> stored = rowGroups.get(0).layout().stored();
        List<Batch> batches = needsParts(fetched.decodedBytes(), engine())
                ? CudfDecoder.decodeInParts(file, stored, engine().batchBytes())
                : CudfDecoder.decode(
                        file,
                        stored,
                        fetched.plan().columnsOf(DecodeRoute.Decoder.CUDF),
                        fetched.pages(),
                        Math.toIntExact(rows));
        batches.forEach(step::temporary);
        if (batches.stream().mapToLong(Batch::rows).sum() != rows) {
            return onHost(DecodeRoute.UNUSUAL_PAGE);
        } else if (batches.stream().anyMatch(batch -> CudfDecoder.needsCalendar(batch, stored))) {
            return onHost(DecodeRoute.OLD_CALENDAR);
        }
        List<TableHandle> tables = new ArrayList<>();
        long decoded = 0;
        long emitted = 0;
        for (Batch batch : batches) {
            RowRanges wanted = selected(decoded, batch.rows());
            if (wanted.rows() > 0) {
                Batch kept = wanted.rows() == batch.rows()
                        ? batch
                        : step.temporary(step.backend().take(batch, wanted));
                tables.add(ScanOutput.emit(scan, kept, spans(emitted, emitted + kept.rows()), step));
            }
            decoded += batch.rows();
            emitted += wanted.rows();
        }
        engine().counters().add(Counter.ROWS_READ, emitted);
        fetched.plan().count(rowGroups, engine());
        return new Result<>(tables, List.of());
    }

    private Result<TableHandle> onHost(DecodeRoute route) {
        return Result.then(scan.readOnHost(rowGroups, DecodePlan.all(rowGroups, route)));
    }

    /** Which rows of a batch are selected, if this many decoded rows come before it. */
    private RowRanges selected(long before, int rows) {
        RowRanges wanted = new RowRanges();
        long start = -before;
        for (RowGroupRead rowGroup : rowGroups) {
            RowRanges ranges =
                    requireNonNullElse(rowGroup.selection(), RowRanges.of(0, (int) rowGroup.metadata().num_rows));
            for (int i = 0; i < ranges.size(); i++) {
                wanted.add((int) Sizes.clamp(start + ranges.from(i), 0, rows), (int)
                        Sizes.clamp(start + ranges.to(i), 0, rows));
            }
            start += rowGroup.metadata().num_rows;
        }
        return wanted;
    }

    private List<ScanOutput.Span> spans(long from, long to) {
        List<ScanOutput.Span> spans = new ArrayList<>();
        long start = 0;
        for (RowGroupRead rowGroup : rowGroups) {
            long overlap = Math.min(to, start + rowGroup.rows()) - Math.max(from, start);
            if (overlap > 0) {
                spans.add(new ScanOutput.Span(rowGroup, (int) overlap, Math.max(0, from - start)));
            }
            start += rowGroup.rows();
        }
        return spans;
    }

    @Override
    public List<Task<TableHandle>> split() {
        return DeviceRead.smaller(scan, rowGroups);
    }

    @Override
    public void close() {
        file.close();
        claim.close();
    }
}
