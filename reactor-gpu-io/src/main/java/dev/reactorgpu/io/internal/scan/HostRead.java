package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.decode.RowGroupDecoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes one batch of some row groups on the host, and leaves a task for the rest. Its memory follows the batch. */
final class HostRead implements HostTask<TableHandle> {
    private static final int FIRST_ROWS = 16;
    private static final int MOST_ROWS = 16_384;

    private final Scan scan;
    private final Shared<Cursor> cursor;
    private @Nullable Resource claim;

    /** The position in the row groups, which passes from task to task. */
    private static final class Cursor implements Resource {
        final Deque<Piece> pieces;
        final TableBuilder table;

        @Nullable
        RowGroupDecoder decoder;

        int nextRows = FIRST_ROWS;

        Cursor(List<Piece> pieces, BufferAllocator allocator) {
            this.pieces = new ArrayDeque<>(pieces);
            table = new TableBuilder(pieces.get(0).layout().storedSchema().getFields(), allocator);
        }

        @Override
        public void close() {
            table.close();
        }
    }

    HostRead(Scan scan, List<Piece> pieces) {
        this(scan, new Shared<>(new Cursor(pieces, scan.engine().hostAllocator())));
    }

    private HostRead(Scan scan, Shared<Cursor> cursor) {
        this.scan = scan;
        this.cursor = cursor;
    }

    @Override
    public boolean tryStart(boolean first) {
        // Growing buffers take up to twice what they hold.
        claim = scan.engine().readBudget().claim(2 * scan.engine().batchBytes(), first);
        return claim != null;
    }

    @Override
    public Result<TableHandle> run() {
        Cursor at = cursor.get();
        long target = scan.engine().batchBytes();
        List<Finisher.Span> spans = new ArrayList<>();
        int rows = 0;
        long constantBytes = 0;
        while (!at.pieces.isEmpty() && at.table.bytes() + constantBytes < target) {
            Piece piece = at.pieces.getFirst();
            RowGroupDecoder decoder = at.decoder != null ? at.decoder : open(piece, at.table);
            int count = (int) Math.min(at.nextRows, decoder.rowsLeft());
            long before = at.table.bytes() + constantBytes;
            decoder.read(count);
            rows += count;
            constantBytes += count * Math.max(1, Piece.constantBytes(piece.file(), piece.layout()));
            spans.add(new Finisher.Span(piece, count));
            long rowBytes = 1 + (at.table.bytes() + constantBytes - before) / count;
            at.nextRows = (int) Sizes.clamp(target / 8 / rowBytes, 1, Math.min(MOST_ROWS, 4L * at.nextRows));
            at.decoder = decoder.rowsLeft() > 0 ? decoder : null;
            if (at.decoder == null) {
                at.pieces.removeFirst();
            }
        }
        scan.engine().counters().add(Counter.ROWS_READ, rows);
        Task<TableHandle> upload = new Upload(scan, at.table.build(rows), spans, constantBytes, requireNonNull(claim));
        claim = null;
        return Result.then(at.pieces.isEmpty() ? List.of(upload) : List.of(upload, new HostRead(scan, cursor.share())));
    }

    private RowGroupDecoder open(Piece piece, TableBuilder table) {
        Engine engine = scan.engine();
        if (engine.backend().isGpu()) {
            engine.counters().add(Counter.HOST_DECODED_ROW_GROUPS, 1);
        }
        RowGroupDecoder.Source source = new RowGroupDecoder.Source(
                piece.file().storage(),
                piece.footer(),
                piece.group(),
                engine.semaphore().limit(),
                bytes -> engine.counters().add(Counter.BYTES_READ, bytes));
        return new RowGroupDecoder(source, piece.layout().stored(), table);
    }

    @Override
    public void close() {
        cursor.close();
        if (claim != null) {
            claim.close();
        }
    }

    private record Upload(Scan scan, HostTable table, List<Finisher.Span> spans, long constantBytes, Resource claim)
            implements DeviceTask<TableHandle> {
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
            boolean filtered = !scan.dataset().spec().filter().isAlways();
            return (table.bytes() + constantBytes) * (filtered ? 2 : 1);
        }

        @Override
        public Result<TableHandle> run(StepContext step) {
            Schema schema = spans.get(0).piece().layout().storedSchema();
            return Result.of(Finisher.emit(scan, step.temporary(step.backend().upload(table, schema)), spans, step));
        }

        @Override
        public void close() {
            table.close();
            claim.close();
        }
    }
}
