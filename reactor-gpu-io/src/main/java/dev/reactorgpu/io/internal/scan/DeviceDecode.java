package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.cudf.CudfDecoder;
import dev.reactorgpu.io.internal.cudf.CudfSchema;
import dev.reactorgpu.io.internal.cudf.PageTable;
import dev.reactorgpu.io.internal.schema.Binding;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;

/**
 * Decodes fetched row groups on the device. A large one becomes several tables in the one step, so that no decoder holds
 * device memory that cannot spill while it waits for demand.
 */
record DeviceDecode(
        ParquetScan scan,
        List<RowGroupRead> rowGroups,
        ArrowBuf file,
        PageTable pages,
        long decodedBytes,
        Resource claim)
        implements DeviceTask<TableHandle> {
    private static final long FIXED_SCRATCH = 64 * Sizes.KIB;

    /** A decoder holds the stored pages, the decompressed pages, the output, and a few bytes for each value. */
    static long estimate(List<RowGroupRead> rowGroups, long decodedBytes) {
        long bytes = FIXED_SCRATCH + decodedBytes;
        for (RowGroupRead rowGroup : rowGroups) {
            List<Binding> leaves = rowGroup.layout().leaves();
            for (int i = 0; i < leaves.size(); i++) {
                ColumnMetaData chunk = rowGroup.chunks().get(i);
                bytes += chunk.total_compressed_size + chunk.num_values * CudfSchema.scratchBytes(leaves.get(i));
                if (chunk.codec != CompressionCodec.UNCOMPRESSED) {
                    bytes += Sizes.clamp(chunk.total_uncompressed_size, 0, 1L << 46);
                }
            }
        }
        return bytes;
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
        return estimate(rowGroups, decodedBytes);
    }

    @Override
    public Result<TableHandle> run(StepContext step) {
        long batchBytes = engine().batchBytes();
        long rows = rowGroups.stream().mapToLong(RowGroupRead::rows).sum();
        List<Binding> stored = rowGroups.get(0).layout().stored();
        List<Batch> batches =
                decodedBytes > Math.min(3 * batchBytes, engine().semaphore().limit() / 16)
                        ? CudfDecoder.decodeInParts(file, stored, batchBytes)
                        : CudfDecoder.decode(file, stored, pages, Math.toIntExact(rows));
        batches.forEach(step::temporary);
        if (batches.stream().mapToLong(Batch::rows).sum() != rows
                || batches.stream().anyMatch(batch -> CudfDecoder.needsCalendar(batch, stored))) {
            return Result.then(new HostRead(scan, rowGroups));
        }
        List<TableHandle> tables = new ArrayList<>();
        long from = 0;
        for (Batch batch : batches) {
            tables.add(ScanOutput.emit(scan, batch, spans(from, from + batch.rows()), step));
            from += batch.rows();
        }
        engine().counters().add(Counter.ROWS_READ, rows);
        return new Result<>(tables, List.of());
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
