package dev.reactorgpu.io.internal.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.value.Malformed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The messages of a file in either of Arrow's two IPC formats. One thread at a time uses it, and its methods block. */
sealed interface IpcFile extends Resource permits IndexedFile, StreamedFile {
    /** Of the file format, which begins and ends with it. */
    String MAGIC = "ARROW1";

    /** A record batch is held whole in host memory. */
    long LARGEST_BATCH = 4 * Sizes.GIB;

    long LARGEST_METADATA = 64 * Sizes.MIB;

    /** A message, which owns its body. */
    record Frame(Message header, ArrowBuf body) implements Resource {
        @Override
        public void close() {
            body.close();
        }
    }

    /** As the file spells it. */
    Schema schema();

    /** The next dictionary or record batch, or null at the end. Each dictionary comes before the batches that use it. */
    @Nullable
    Frame next(BufferAllocator allocator) throws IOException;

    static IpcFile open(InputFile file) throws IOException {
        Consumer<List<Storage.Range>> reader = ranges -> file.storage().read(file.stored(), ranges);
        return !FileStreams.isCompressed(file.path())
                        && file.stored().size() >= MAGIC.length()
                        && isMagic(IndexedFile.read(reader, 0, MAGIC.length()), 0)
                ? new IndexedFile(file.path(), file.stored().size(), reader)
                : StreamedFile.open(file);
    }

    static boolean isMagic(ByteBuffer bytes, int from) {
        return bytes.limit() - from >= MAGIC.length()
                && bytes.slice(from, MAGIC.length()).equals(US_ASCII.encode(MAGIC));
    }

    static void requireBatchFits(String path, long bytes) {
        Malformed.unless(bytes >= 0, "a record batch has a negative size");
        if (bytes > LARGEST_BATCH) {
            throw new DatasetException("Cannot read " + path + ": a record batch claims " + Sizes.format(bytes)
                    + ", but the most is " + Sizes.format(LARGEST_BATCH) + ". Write the file in smaller batches.");
        }
    }

    /** Arrow reports damaged input with many kinds of exception, none of which names the file. */
    static <T extends @Nullable Object> T naming(String path, Callable<T> reading) {
        try {
            return reading.call();
        } catch (InvalidInputException e) {
            throw new DatasetException("Cannot read " + path + ": " + e.getMessage(), e);
        } catch (RuntimeException e) {
            throw Malformed.in(path, e);
        } catch (Exception e) {
            throw Malformed.in(path, new Malformed(e.toString(), e));
        }
    }
}
