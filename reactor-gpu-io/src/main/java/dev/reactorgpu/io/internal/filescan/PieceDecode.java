package dev.reactorgpu.io.internal.filescan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import java.util.List;

/** The tasks that turn one piece into a table: on the device if it can, and otherwise on the host and then by an upload. */
final class PieceDecode implements Resource {
    private final Engine engine;
    private final FileOutput output;
    private final FilePiece piece;
    private final Resource claim;

    /** Takes ownership of the piece and the claim. */
    PieceDecode(Engine engine, FileOutput output, FilePiece piece, Resource claim) {
        this.engine = engine;
        this.output = output;
        this.piece = piece;
        this.claim = claim;
    }

    /** The task owns this. */
    Task<TableHandle> start() {
        Shared<PieceDecode> self = new Shared<>(this);
        if (!engine.backend().isGpu() || piece.deviceBytes() == 0) {
            return new OnHost(self);
        }
        return new OnDevice(self);
    }

    /** A piece without wanted columns counts as one. */
    private void count(String route) {
        engine.counters()
                .addDecodedColumns(
                        route, Math.max(1, output.stored().getFields().size()));
    }

    @Override
    public void close() {
        Owned.closeAll(List.of(piece, claim));
    }

    private abstract class Step implements DeviceTask<TableHandle> {
        @Override
        public Engine engine() {
            return engine;
        }

        @Override
        public boolean isSource() {
            return true;
        }
    }

    private final class OnDevice extends Step {
        private final Shared<PieceDecode> owner;

        OnDevice(Shared<PieceDecode> owner) {
            this.owner = owner;
        }

        @Override
        public long estimate() {
            return piece.deviceBytes();
        }

        @Override
        public Result<TableHandle> run(StepContext step) {
            DeviceDecoding result = piece.decodeOnDevice(step);
            if (result instanceof DeviceDecoding.Refused refused) {
                return Result.then(onHost(refused.reason()));
            }
            Result<TableHandle> table = output.emit(step.temporary(((DeviceDecoding.Decoded) result).batch()), step);
            count("kernels");
            return table;
        }

        @Override
        public List<Task<TableHandle>> split() {
            return List.of(onHost("piece larger than the budget"));
        }

        private Task<TableHandle> onHost(String reason) {
            count("host: " + reason);
            return new OnHost(owner.share());
        }

        @Override
        public void close() {
            owner.close();
        }
    }

    private final class OnHost implements HostTask<TableHandle> {
        private final Shared<PieceDecode> owner;

        OnHost(Shared<PieceDecode> owner) {
            this.owner = owner;
        }

        @Override
        public Result<TableHandle> run() {
            try {
                return Result.then(new Upload(piece.decodeOnHost(engine.hostAllocator())));
            } catch (RecordException e) {
                return FileScan.failInTurn(e);
            }
        }

        @Override
        public void close() {
            owner.close();
        }
    }

    /** It owns the table. */
    private final class Upload extends Step {
        private final HostTable table;
        private final Resource tableClaim;

        Upload(HostTable table) {
            this.table = table;
            tableClaim = requireNonNull(engine.readBudget().claim(table.bytes(), true));
        }

        @Override
        public long estimate() {
            return table.bytes() + output.keyBytes(table.rows());
        }

        @Override
        public Result<TableHandle> run(StepContext step) {
            return output.emit(step.temporary(step.backend().upload(table, output.stored())), step);
        }

        /** The size of a piece says little about that of its columns and keys. */
        @Override
        public List<Task<TableHandle>> split() {
            int half = table.rows() / 2;
            try (Owned owned = new Owned()) {
                return half == 0
                        ? List.of()
                        : owned.handOver(List.of(owned.add(part(0, half)), owned.add(part(half, table.rows()))));
            }
        }

        private Task<TableHandle> part(int from, int to) {
            return new Upload(RowCopier.copy(List.of(table), unused -> RowRanges.of(from, to), engine.hostAllocator()));
        }

        @Override
        public void close() {
            Owned.closeAll(List.of(table, tableClaim));
        }
    }
}
