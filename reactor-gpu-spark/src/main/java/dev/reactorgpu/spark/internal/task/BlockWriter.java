package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.BlockStore;
import dev.reactorgpu.spark.internal.block.RowSpan;
import dev.reactorgpu.spark.internal.stage.Output;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Downloads pieces and makes their blocks, on I/O threads. For one subscription. */
final class BlockWriter implements Operator<Router.Piece, BlockWriter.Written> {
    private final BlockStore store;
    private final Output output;
    private long bytes;

    /** A piece's blocks, with a span for each. */
    record Written(Schema schema, List<RowSpan> spans, List<Block> blocks, boolean continued) implements Resource {
        @Override
        public void close() {}
    }

    BlockWriter(BlockStore store, Output output) {
        this.store = store;
        this.output = output;
    }

    @Override
    public List<Task<Written>> accept(Router.Piece piece) {
        bytes += piece.table().bytes();
        return List.of(new Writing(piece, bytes <= output.reportBytes()));
    }

    private final class Writing implements HostTask<Written> {
        private final Router.Piece piece;
        private final boolean mayBeReported;
        private final Engine engine;
        private @Nullable Resource claim;

        Writing(Router.Piece piece, boolean mayBeReported) {
            this.piece = piece;
            this.mayBeReported = mayBeReported;
            engine = piece.table().handle().engine();
        }

        @Override
        public boolean tryStart(boolean first) {
            claim = engine.writeBudget().claim(piece.table().bytes(), first);
            return claim != null;
        }

        @Override
        public Result<Written> run() {
            TableHandle handle = piece.table().handle();
            List<Block> blocks = new ArrayList<>();
            if (!piece.spans().isEmpty()) {
                try (HostTable table = handle.copyToHost(engine::transferBuffer)) {
                    for (RowSpan span : piece.spans()) {
                        Block limits =
                                piece.limits().isEmpty() ? null : piece.limits().get(blocks.size());
                        blocks.add(span.apply(table, engine.hostAllocator(), this::block)
                                .within(limits));
                    }
                }
            }
            return Result.of(new Written(handle.schema(), piece.spans(), blocks, piece.continued()));
        }

        private Block block(HostTable rows) {
            return mayBeReported || rows.bytes() < output.fileBytes() ? Block.of(rows) : Block.stored(rows, store);
        }

        @Override
        public void close() {
            Resource memory = claim;
            try (memory) {
                piece.close();
            }
        }
    }
}
