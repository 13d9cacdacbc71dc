package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.filescan.FilePiece;
import dev.reactorgpu.io.internal.filescan.PieceReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Makes pieces of one size from a file's record batches, by joining the small ones and cutting the large ones. */
final class ArrowPieces implements PieceReader {
    /** One thread decodes a piece, so larger ones would leave cores idle. */
    private static final long LARGEST_PIECE = 32 * Sizes.MIB;

    /** Each column of a batch has objects on the heap until it is decoded. */
    private static final int COLUMNS_IN_PIECE = 4096;

    private final String path;
    private final IpcFile file;
    private final ColumnMapping mapping;
    private final BufferAllocator allocator;
    private final BatchReader batches;

    /** The rows of the current batch that no piece has yet. */
    private @Nullable Slice rest;

    private boolean ended;

    private record Slice(Shared<StoredBatch> batch, int from, int to, Dictionaries dictionaries) implements Resource {
        Slice share(int first, int end) {
            return new Slice(batch.share(), first, end, dictionaries.snapshot());
        }

        @Override
        public void close() {
            Owned.closeAll(List.of(batch, dictionaries));
        }
    }

    /** Takes ownership of the file, unless it fails. */
    ArrowPieces(String path, IpcFile file, ColumnMapping mapping, BufferAllocator allocator) {
        this.path = path;
        this.file = file;
        this.mapping = mapping;
        this.allocator = allocator;
        batches = new BatchReader(path, file.schema().getFields(), mapping, allocator);
    }

    @Override
    public @Nullable FilePiece next(int bytes) {
        return IpcFile.<@Nullable FilePiece>naming(path, () -> cut(Math.min(bytes, LARGEST_PIECE)));
    }

    private @Nullable FilePiece cut(long wantedBytes) throws IOException {
        try (Owned owned = new Owned()) {
            List<Slice> slices = new ArrayList<>();
            long bytes = 0;
            while (bytes < wantedBytes && slices.size() * (mapping.read.size() + 1L) < COLUMNS_IN_PIECE) {
                Slice all = rest != null ? rest : nextBatch();
                rest = all;
                if (all == null) {
                    break;
                }
                StoredBatch batch = all.batch.get();
                long rowBytes = batch.bytes() / batch.rows() + batches.dictionaries.bytesPerRow() + mapping.gapBytes();
                int end = all.from + (int) Math.min(all.to - all.from, 1 + (wantedBytes - bytes - 1) / rowBytes);
                slices.add(owned.add(all.share(all.from, end)));
                bytes += rowBytes * (end - all.from);
                rest = end < all.to ? all.share(end, all.to) : null;
                all.close();
            }
            return slices.isEmpty() ? null : owned.handOver(new Piece(path, mapping, slices, bytes));
        }
    }

    /** All rows of the next batch that has any. */
    private @Nullable Slice nextBatch() throws IOException {
        while (!ended) {
            try (IpcFile.Frame frame = file.next(allocator)) {
                ended = frame == null;
                // A batch is cut into pieces before it is decoded, so it may grow.
                StoredBatch batch = frame == null ? null : batches.read(frame, bytes -> {});
                if (batch != null) {
                    if (batch.rows() > 0) {
                        return new Slice(new Shared<>(batch), 0, batch.rows(), batches.dictionaries.snapshot());
                    }
                    batch.close();
                }
            }
        }
        return null;
    }

    @Override
    public boolean lacks(int column) {
        return mapping.isGap(column);
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public void close() {
        Owned.closeAll(Stream.of(rest, batches, file).filter(Objects::nonNull).toList());
    }

    private record Piece(String path, ColumnMapping mapping, List<Slice> slices, long bytes) implements FilePiece {
        @Override
        public HostTable decodeOnHost(BufferAllocator allocator) {
            return IpcFile.naming(path, () -> {
                try (Owned owned = new Owned()) {
                    List<HostTable> tables = slices.stream()
                            .map(slice -> owned.add(mapping.copy(
                                    slice.batch.get(), slice.from, slice.to, slice.dictionaries, allocator)))
                            .toList();
                    return tables.size() == 1
                            ? owned.handOver(tables.get(0))
                            : RowCopier.copy(tables, table -> RowRanges.of(0, table.rows()), allocator);
                }
            });
        }

        @Override
        public void close() {
            Owned.closeAll(slices);
        }
    }
}
