package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.decode.FetchedChunks;
import dev.reactorgpu.io.internal.decode.RowGroupDecoder;
import dev.reactorgpu.io.internal.schema.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a few selected rows of some row groups on the host, into one table. Finding and decompressing the pages is nearly
 * all of the work, so each column of each row group can have a thread of its own.
 */
final class SparseRead implements HostTask<TableHandle> {
    private static final int MOST_ROWS_AT_ONCE = 4096;

    private final ParquetScan scan;
    private final List<RowGroupRead> rowGroups;
    private final AtomicLong decodedBytes = new AtomicLong();
    private @Nullable Resource claim;

    private record Part(RowGroupRead rowGroup, Binding column, TableBuilder builder) {}

    SparseRead(ParquetScan scan, List<RowGroupRead> rowGroups) {
        this.scan = scan;
        this.rowGroups = rowGroups;
    }

    static boolean suits(List<RowGroupRead> rowGroups, Engine engine) {
        return rowGroups.stream().allMatch(rowGroup -> rowGroup.selection() != null)
                && rowGroups.stream().mapToLong(RowGroupRead::decodedBytes).sum() <= engine.batchBytes() / 4;
    }

    @Override
    public boolean tryStart(boolean first) {
        claim = scan.engine().readBudget().claim(3 * mostBytes(), first);
        return claim != null;
    }

    /** Growing buffers take up to twice what they hold, and the table is a copy of them. */
    private long mostBytes() {
        long estimate = rowGroups.stream().mapToLong(RowGroupRead::decodedBytes).sum();
        return Math.min(scan.engine().batchBytes() / 2, 8 * estimate + 4 * Sizes.MIB);
    }

    @Override
    public Result<TableHandle> run() {
        Engine engine = scan.engine();
        try (Owned owned = new Owned()) {
            List<Part> parts = new ArrayList<>();
            for (RowGroupRead rowGroup : rowGroups) {
                for (Binding column : rowGroup.layout().stored()) {
                    TableBuilder builder = new TableBuilder(List.of(column.target()), engine.hostAllocator());
                    parts.add(new Part(rowGroup, column, owned.add(builder)));
                }
            }
            long mostBytes = mostBytes();
            int threads = rowGroups.get(0).input(engine).threads();
            Parallel.forEach(parts, threads, part -> decode(part, mostBytes));
            if (decodedBytes.get() > mostBytes) {
                // The rows are far larger than the footer made them seem.
                return Result.then(new HostRead(scan, rowGroups));
            }
            return Result.then(upload(join(parts)));
        }
    }

    private void decode(Part part, long mostBytes) {
        RowGroupDecoder decoder = HostRead.decoder(
                scan.engine(), part.rowGroup(), List.of(part.column()), part.builder(), new FetchedChunks());
        for (int rows = 1; decoder.rowsLeft() > 0 && decodedBytes.get() <= mostBytes; ) {
            long before = part.builder().bytes();
            decoder.read((int) Math.min(rows, decoder.rowsLeft()), 1);
            long added = part.builder().bytes() - before;
            decodedBytes.addAndGet(added);
            rows = (int) Sizes.clamp(
                    mostBytes / Threads.cores() / (1 + added / rows), 1, Math.min(MOST_ROWS_AT_ONCE, 4L * rows));
        }
    }

    private HostTable join(List<Part> parts) {
        int width = parts.size() / rowGroups.size();
        try (Owned joined = new Owned()) {
            List<HostColumn> columns = new ArrayList<>();
            for (int column = 0; column < width; column++) {
                try (Owned owned = new Owned()) {
                    List<RowCopier.Rows> sources = new ArrayList<>();
                    for (int i = column; i < parts.size(); i += width) {
                        int rows = (int) parts.get(i).rowGroup().rows();
                        HostTable part = owned.add(parts.get(i).builder().build(rows));
                        sources.add(new RowCopier.Rows(part.column(0), RowRanges.of(0, rows)));
                    }
                    columns.add(joined.add(RowCopier.copy(sources, scan.engine().hostAllocator())));
                }
            }
            long rows = rowGroups.stream().mapToLong(RowGroupRead::rows).sum();
            return joined.handOver(new HostTable(Math.toIntExact(rows), columns));
        }
    }

    private HostUpload upload(HostTable table) {
        List<ScanOutput.Span> spans = new ArrayList<>();
        long constantBytes = 0;
        for (RowGroupRead rowGroup : rowGroups) {
            spans.add(new ScanOutput.Span(rowGroup, (int) rowGroup.rows(), 0));
            constantBytes +=
                    rowGroup.rows() * Math.max(1, RowGroupRead.constantBytes(rowGroup.file(), rowGroup.layout()));
        }
        Engine engine = scan.engine();
        engine.counters().add(Counter.ROWS_READ, table.rows());
        if (engine.backend().isGpu()) {
            engine.counters().add(Counter.HOST_DECODED_ROW_GROUPS, rowGroups.size());
        }
        HostUpload upload = new HostUpload(scan, table, spans, constantBytes, requireNonNull(claim));
        claim = null;
        return upload;
    }

    @Override
    public void close() {
        if (claim != null) {
            claim.close();
        }
    }
}
