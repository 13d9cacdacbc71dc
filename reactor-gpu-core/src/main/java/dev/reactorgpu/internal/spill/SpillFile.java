package dev.reactorgpu.internal.spill;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.internal.util.FreeList;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One file for all that a context spills to disk. It is unlinked while it is open, so not even a killed process leaves
 * it behind, and it is closed whenever it is empty.
 *
 * <p>The channel is asynchronous because an interrupt of one reader would close an ordinary one for everybody.
 */
final class SpillFile {
    private static final int RANGE_BYTES = 8 << 20;

    private final Path folder;
    private final long limit;
    private final FreeList free;
    private @Nullable AsynchronousFileChannel channel;

    SpillFile(Path folder, long limit) {
        this.folder = folder;
        this.limit = limit;
        this.free = new FreeList(limit);
    }

    private record Range(long position, ByteBuffer bytes) {}

    /** Bytes in the file, until it is closed. */
    final class Extent implements Resource {
        private final AsynchronousFileChannel file;
        private final long start;
        private final long length;

        private Extent(AsynchronousFileChannel file, long start, long length) {
            this.file = file;
            this.start = start;
            this.length = length;
        }

        /** Reads large buffers in ranges, side by side. Writes to one file would only wait for each other. */
        void read(List<ByteBuffer> targets) {
            List<Range> ranges = new ArrayList<>();
            long position = start;
            for (ByteBuffer target : targets) {
                for (int at = target.position(); at < target.limit(); at += RANGE_BYTES) {
                    ByteBuffer part = target.slice(at, Math.min(RANGE_BYTES, target.limit() - at));
                    ranges.add(new Range(position, part));
                    position += part.remaining();
                }
            }
            int threads = (int) Math.min(Threads.cores(), 1 + length / RANGE_BYTES);
            Parallel.forEach(
                    ranges, threads, range -> transfer(range.position, List.of(range.bytes), file::read, "read from"));
        }

        private void transfer(
                long from, List<ByteBuffer> buffers, BiFunction<ByteBuffer, Long, Future<Integer>> io, String verb) {
            long position = from;
            try {
                for (ByteBuffer buffer : buffers) {
                    while (buffer.hasRemaining()) {
                        int count = await(io.apply(buffer, position));
                        if (count < 0) {
                            throw new ExecutionException(new EOFException("the file is too short"));
                        }
                        position += count;
                    }
                }
            } catch (ExecutionException e) {
                throw failure("cannot be " + verb, requireNonNull(e.getCause()));
            }
        }

        @Override
        public void close() {
            release(start, length);
        }
    }

    Extent write(List<ByteBuffer> sources) {
        Extent extent = allocate(
                Math.max(1, sources.stream().mapToLong(ByteBuffer::remaining).sum()));
        try (Owned owned = new Owned()) {
            owned.add(extent).transfer(extent.start, sources, extent.file::write, "written to");
            return owned.handOver(extent);
        }
    }

    synchronized long used() {
        return free.used();
    }

    private synchronized Extent allocate(long length) {
        long start = free.take(length);
        if (start < 0) {
            throw new SpillException(
                    "The spill folder " + folder + " is full: it holds " + Sizes.format(free.used())
                            + " and cannot take " + Sizes.format(length) + " more within diskLimit ("
                            + Sizes.format(limit) + ").",
                    null);
        }
        try {
            if (channel == null) {
                Path file = Files.createTempFile(Files.createDirectories(folder), "reactor-gpu-", ".spill");
                channel = AsynchronousFileChannel.open(
                        file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
            }
            return new Extent(channel, start, length);
        } catch (IOException e) {
            free.giveBack(start, length);
            throw failure("cannot be used", e);
        }
    }

    private synchronized void release(long start, long length) {
        free.giveBack(start, length);
        if (free.used() == 0 && channel != null) {
            List<AsynchronousFileChannel> open = List.of(channel);
            channel = null;
            Owned.closeAll(open);
        }
    }

    private SpillException failure(String problem, Throwable cause) {
        return new SpillException(
                "The spill folder " + folder + " " + problem + ": " + cause.getMessage()
                        + ". Free some space, or choose another spillFolder.",
                cause);
    }

    /** The transfer uses native memory that the caller frees next, so an interrupt must not end the wait. */
    private static int await(Future<Integer> transfer) throws ExecutionException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return transfer.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
