package dev.reactorgpu.io.internal.cudf;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.encode.PageBatch;
import dev.reactorgpu.io.internal.encode.PageCompressor;
import dev.reactorgpu.io.internal.encode.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** Compresses a batch of pages in one call of nvCOMP, and brings them back in one copy. */
public final class NvcompCompressor implements PageCompressor {
    private static final Program PROGRAM = new Program(NvcompCompressor.class, "pieces.cu");

    // The arrays of a call, in one buffer. Each has a word for every page, of which the statuses fill only half.
    private static final int INPUTS = 0;
    private static final int INPUT_SIZES = 1;
    private static final int OUTPUTS = 2;
    private static final int OUTPUT_SIZES = 3;
    private static final int STATUSES = 4;
    private static final int ARRAYS = 5;

    private static final int PIECE_WORDS = 3;

    /** Pages of about one size get the same room, since asking nvCOMP takes microseconds each time. */
    private static final long SIZE_STEP = 8 * Sizes.KIB;

    @Override
    public boolean isUsable() {
        return Nvrtc.isUsableOrWarn("Parquet is compressed by the host, which is slower.");
    }

    @Override
    public long deviceBytes(PageBatch batch) {
        int pages = batch.pages().size();
        long outputs = outputStarts(batch)[pages];
        long words = (long) ARRAYS * pages + (long) PIECE_WORDS * batch.pieces().size();
        return outputs + Math.max(outputs, batch.uploadBytes()) + scratchBytes(batch) + Long.BYTES * words;
    }

    private static long scratchBytes(PageBatch batch) {
        return Nvcomp.compressionScratch(batch.codec(), batch.pages().size(), batch.largestPage(), batch.pageBytes());
    }

    /** Where each page's room for its output starts, and then where the last one ends. */
    private static long[] outputStarts(PageBatch batch) {
        long[] starts = new long[batch.pages().size() + 1];
        Map<Long, Long> mostBySize = new HashMap<>();
        for (int i = 0; i < starts.length - 1; i++) {
            long most = mostBySize.computeIfAbsent(
                    Sizes.roundUp(batch.pages().get(i).size(), SIZE_STEP),
                    size -> Nvcomp.mostCompressedBytes(batch.codec(), size));
            starts[i + 1] = starts[i] + Sizes.roundUp(most, PageBatch.ALIGNMENT);
        }
        return starts;
    }

    @Override
    public CompressedPages compress(PageBatch batch, LongFunction<ArrowBuf> memory) {
        int pages = batch.pages().size();
        long[] starts = outputStarts(batch);
        try (Owned device = new Owned()) {
            DeviceMemoryBuffer outputs;
            long[] results;
            try (DeviceMemoryBuffer inputs = gather(batch)) {
                outputs = device.add(Launches.allocate(starts[pages]));
                results = call(batch, inputs, outputs, starts);
            }
            List<PageBatch.@Nullable Piece> packing = new ArrayList<>();
            long packedBytes = 0;
            for (int i = 0; i < pages; i++) {
                long size = results[i];
                int status = (int) (results[pages + i / 2] >>> (Integer.SIZE * (i % 2)));
                if (status == 0 && size > 0 && size <= starts[i + 1] - starts[i]) {
                    packing.add(new PageBatch.Piece(starts[i], packedBytes, size));
                    packedBytes += Sizes.roundUp(size, PageBatch.ALIGNMENT);
                } else {
                    packing.add(null);
                }
            }
            return download(outputs, packing, Math.max(1, packedBytes), memory);
        }
    }

    private static DeviceMemoryBuffer gather(PageBatch batch) {
        try (Owned result = new Owned();
                DeviceMemoryBuffer uploaded = Launches.allocate(batch.uploadBytes())) {
            DeviceMemoryBuffer inputs = result.add(Launches.allocate(batch.pageBytes()));
            long at = uploaded.getAddress();
            for (Segment upload : batch.uploads()) {
                Launches.copy(upload.buffer().memoryAddress() + upload.from(), at, upload.length());
                at += upload.length();
            }
            copyPieces(batch.pieces(), uploaded, inputs);
            return result.handOver(inputs);
        }
    }

    /** Returns the pages' compressed sizes, and then their statuses, two in a word. */
    private static long[] call(PageBatch batch, DeviceMemoryBuffer inputs, DeviceMemoryBuffer outputs, long[] starts) {
        int pages = batch.pages().size();
        long[] words = new long[ARRAYS * pages];
        for (int i = 0; i < pages; i++) {
            words[INPUTS * pages + i] =
                    inputs.getAddress() + batch.pages().get(i).start();
            words[INPUT_SIZES * pages + i] = batch.pages().get(i).size();
            words[OUTPUTS * pages + i] = outputs.getAddress() + starts[i];
        }
        try (DeviceMemoryBuffer scratch = Launches.allocate(scratchBytes(batch));
                DeviceMemoryBuffer arrays = Launches.upload(words)) {
            long arrayBytes = (long) Long.BYTES * pages;
            Nvcomp.compress(
                    batch.codec(),
                    pages,
                    batch.largestPage(),
                    arrays.getAddress() + INPUTS * arrayBytes,
                    arrays.getAddress() + INPUT_SIZES * arrayBytes,
                    scratch,
                    arrays.getAddress() + OUTPUTS * arrayBytes,
                    arrays.getAddress() + OUTPUT_SIZES * arrayBytes,
                    arrays.getAddress() + STATUSES * arrayBytes);
            return Launches.download(arrays, (long) OUTPUT_SIZES * pages, 2 * pages);
        }
    }

    private static CompressedPages download(
            DeviceMemoryBuffer outputs,
            List<PageBatch.@Nullable Piece> packing,
            long bytes,
            LongFunction<ArrowBuf> memory) {
        try (Owned result = new Owned();
                DeviceMemoryBuffer packed = Launches.allocate(bytes)) {
            ArrowBuf buffer = result.add(memory.apply(bytes));
            List<PageBatch.Piece> pieces = new ArrayList<>();
            List<@Nullable Segment> pages = new ArrayList<>();
            for (PageBatch.Piece piece : packing) {
                if (piece != null) {
                    pieces.add(piece);
                }
                pages.add(piece == null ? null : new Segment(buffer, piece.to(), piece.length()));
            }
            copyPieces(pieces, outputs, packed);
            try {
                Launches.copy(packed.getAddress(), buffer.memoryAddress(), bytes);
            } finally {
                Cuda.DEFAULT_STREAM.sync();
            }
            return result.handOver(new CompressedPages(buffer, pages));
        }
    }

    private static void copyPieces(List<PageBatch.Piece> pieces, DeviceMemoryBuffer source, DeviceMemoryBuffer target) {
        if (pieces.isEmpty()) {
            return;
        }
        long[] words = new long[PIECE_WORDS * pieces.size()];
        int at = 0;
        for (PageBatch.Piece piece : pieces) {
            words[at++] = piece.from();
            words[at++] = piece.to();
            words[at++] = piece.length();
        }
        try (DeviceMemoryBuffer table = Launches.upload(words)) {
            PROGRAM.launchBlocks(
                    "copy_pieces", pieces.size(), table.getAddress(), source.getAddress(), target.getAddress());
        }
    }
}
