package dev.reactorgpu.io.internal.text;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The text from which types are inferred: all of a small dataset, and otherwise the beginnings of some files that are spread over
 * it. It depends only on the files, and not on the backend, the budget or the machine. Its methods block.
 */
public final class TextSample {
    private static final long SAMPLE_BYTES = 16 << 20;
    private static final int MOST_FILES = 32;
    private static final int MOST_SMALL_FILES = 1000;
    private static final long LEAST_BYTES_OF_FILE = 64 << 10;
    private static final int PIECE_BYTES = 256 << 10;

    private final List<InputFile> files;
    private final Charset charset;
    private final long bytesOfFile;
    private final Runnable requireWanted;

    /** @param requireWanted is called before each file and each few pieces, and may fail to end the work */
    public TextSample(SchemaOptions options, List<InputFile> all, Charset charset, Runnable requireWanted) {
        this.requireWanted = requireWanted;
        this.charset = charset;
        long total = all.stream().mapToLong(file -> file.stored().size()).sum();
        boolean small = total <= SAMPLE_BYTES
                && all.size() <= MOST_SMALL_FILES
                && all.stream().noneMatch(file -> FileStreams.isCompressed(file.path()));
        boolean everyFile = small || options.union() || options.fromAllRows() || all.size() <= MOST_FILES;
        files = everyFile
                ? all
                : IntStream.range(0, MOST_FILES)
                        .mapToObj(i -> all.get((int) (i * (all.size() - 1L) / (MOST_FILES - 1))))
                        .toList();
        bytesOfFile = options.fromAllRows() || small
                ? Long.MAX_VALUE
                : Math.max(LEAST_BYTES_OF_FILE, SAMPLE_BYTES / files.size());
    }

    /** Gives each file of the sample to a function, side by side. The results are in the order of the files. */
    public <R> List<R> ofEachFile(Function<TextReader, R> inspect) {
        try (BufferAllocator allocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE)) {
            return Parallel.map(files, Threads.cores(), file -> {
                requireWanted.run();
                try (TextReader reader = new TextReader(new TextFile(file, charset), allocator::buffer)) {
                    return inspect.apply(reader);
                }
            });
        }
    }

    /**
     * Inspects the sampled pieces of a file side by side.
     *
     * @param inspect borrows the piece
     * @param merge gets the results in order, on the caller's thread
     */
    public <R> void ofEachPiece(TextReader reader, RecordEnds ends, Function<TextPiece, R> inspect, Consumer<R> merge) {
        int threads = Math.max(1, Threads.cores() / files.size());
        int pieceBytes = (int) Math.min(PIECE_BYTES, bytesOfFile);
        while (wantsMore(reader)) {
            requireWanted.run();
            try (Owned owned = new Owned()) {
                List<TextPiece> pieces = new ArrayList<>();
                while (pieces.size() < 4 * threads && wantsMore(reader)) {
                    Stream.ofNullable(reader.next(pieceBytes, ends))
                            .map(owned::add)
                            .forEach(pieces::add);
                }
                Parallel.map(pieces, threads, inspect).forEach(merge);
            }
        }
    }

    private boolean wantsMore(TextReader reader) {
        return reader.offset() < bytesOfFile && !reader.hasEnded();
    }
}
