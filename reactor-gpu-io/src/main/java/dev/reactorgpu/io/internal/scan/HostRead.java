package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.decode.FetchedChunks;
import dev.reactorgpu.io.internal.decode.RowGroupDecoder;
import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.storage.ReadBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Decodes one batch of some row groups on the host, and leaves a task for the rest. Its memory follows the batch. */
final class HostRead implements HostTask<TableHandle> {
    private static final int FIRST_ROWS = 16;
    private static final int MOST_ROWS = 16_384;
    private static final long MOST_FETCHED_BYTES = 32 * Sizes.MIB;

    private final ParquetScan scan;
    private final Shared<RowGroupCursor> cursor;
    private @Nullable Resource claim;

    /** The position in the row groups, which passes from task to task. */
    private static final class RowGroupCursor implements Resource {
        final Deque<RowGroupRead> rowGroups;
        final TableBuilder table;
        final FetchedChunks fetched = new FetchedChunks();
        /** How many of the row groups that are not open yet have been through {@link HostRead#fetchAhead}. */
        int fetchedAhead;

        @Nullable
        RowGroupDecoder decoder;

        int nextRows = FIRST_ROWS;

        RowGroupCursor(List<RowGroupRead> rowGroups, BufferAllocator allocator) {
            this.rowGroups = new ArrayDeque<>(rowGroups);
            table = new TableBuilder(rowGroups.get(0).layout().storedSchema().getFields(), allocator);
        }

        @Override
        public void close() {
            table.close();
        }
    }

    HostRead(ParquetScan scan, List<RowGroupRead> rowGroups) {
        this(scan, new Shared<>(new RowGroupCursor(rowGroups, scan.engine().hostAllocator())));
    }

    private HostRead(ParquetScan scan, Shared<RowGroupCursor> cursor) {
        this.scan = scan;
        this.cursor = cursor;
    }

    @Override
    public boolean tryStart(boolean first) {
        // Growing buffers take up to twice what they hold.
        claim = scan.engine().readBudget().claim(2 * scan.engine().batchBytes() + mostFetchedBytes(), first);
        return claim != null;
    }

    @Override
    public Result<TableHandle> run() {
        RowGroupCursor at = cursor.get();
        long target = scan.engine().batchBytes();
        List<ScanOutput.Span> spans = new ArrayList<>();
        int rows = 0;
        long constantBytes = 0;
        while (!at.rowGroups.isEmpty() && at.table.bytes() + constantBytes < target) {
            RowGroupRead rowGroup = at.rowGroups.getFirst();
            RowGroupDecoder decoder = at.decoder != null ? at.decoder : open(at);
            int count = (int) Math.min(at.nextRows, decoder.rowsLeft());
            long before = at.table.bytes() + constantBytes;
            decoder.read(
                    count,
                    rowGroup.selection() == null
                            ? 1
                            : rowGroup.input(scan.engine()).threads());
            rows += count;
            constantBytes += count * Math.max(1, RowGroupRead.constantBytes(rowGroup.file(), rowGroup.layout()));
            spans.add(new ScanOutput.Span(rowGroup, count, rowGroup.rows() - decoder.rowsLeft() - count));
            long rowBytes = 1 + (at.table.bytes() + constantBytes - before) / count;
            at.nextRows = (int) Sizes.clamp(target / 8 / rowBytes, 1, Math.min(MOST_ROWS, 4L * at.nextRows));
            at.decoder = decoder.rowsLeft() > 0 ? decoder : null;
            if (at.decoder == null) {
                at.rowGroups.removeFirst();
            }
        }
        scan.engine().counters().add(Counter.ROWS_READ, rows);
        Task<TableHandle> upload =
                new HostUpload(scan, at.table.build(rows), spans, constantBytes, requireNonNull(claim));
        claim = null;
        return Result.then(
                at.rowGroups.isEmpty() ? List.of(upload) : List.of(upload, new HostRead(scan, cursor.share())));
    }

    private long mostFetchedBytes() {
        return cursor.get().rowGroups.getFirst().input(scan.engine()).isLocal()
                ? 0
                : Math.min(MOST_FETCHED_BYTES, scan.engine().batchBytes());
    }

    /**
     * Fetches the next row groups from object storage in one round trip, or the same share of each chunk if the first is too
     * large. Returns how many it has dealt with. Selected rows are left to the decoder, which knows their pages.
     */
    private int fetchAhead(RowGroupCursor at) {
        ReadBatch batch = new ReadBatch();
        long room = mostFetchedBytes();
        int count = 0;
        for (RowGroupRead rowGroup : at.rowGroups) {
            long bytes = rowGroup.selection() == null ? rowGroup.storedBytes() : 0;
            if (room <= 0 || (count > 0 && bytes > room)) {
                break;
            }
            FileInput file = rowGroup.input(scan.engine());
            for (int i = 0; bytes > 0 && i < rowGroup.chunks().size(); i++) {
                at.fetched.add(batch, file, rowGroup.chunks().get(i), Math.min(1, (double) room / bytes));
            }
            room -= bytes;
            count++;
        }
        batch.run();
        return count;
    }

    private RowGroupDecoder open(RowGroupCursor at) {
        Engine engine = scan.engine();
        RowGroupRead rowGroup = at.rowGroups.getFirst();
        at.fetchedAhead = Math.max(0, (at.fetchedAhead > 0 ? at.fetchedAhead : fetchAhead(at)) - 1);
        if (engine.backend().isGpu()) {
            engine.counters().add(Counter.HOST_DECODED_ROW_GROUPS, 1);
        }
        return decoder(engine, rowGroup, rowGroup.layout().stored(), at.table, at.fetched);
    }

    static RowGroupDecoder decoder(
            Engine engine, RowGroupRead rowGroup, List<Binding> columns, TableBuilder table, FetchedChunks fetched) {
        RowGroupDecoder.RowGroupInput source = new RowGroupDecoder.RowGroupInput(
                rowGroup.input(engine),
                rowGroup.metadata(),
                rowGroup.selection(),
                engine.semaphore().limit(),
                fetched);
        return new RowGroupDecoder(source, columns, table);
    }

    @Override
    public void close() {
        cursor.close();
        if (claim != null) {
            claim.close();
        }
    }
}
