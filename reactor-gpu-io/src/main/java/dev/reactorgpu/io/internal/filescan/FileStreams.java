package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Files as streams of bytes. A name that ends in {@code .gz}, {@code .zst} or {@code .zstd} says that they are compressed. */
public final class FileStreams {
    private static final Pattern COMPRESSED = Pattern.compile("\\.(gz|zstd?)$", Pattern.CASE_INSENSITIVE);
    private static final int FIRST_READ = 64 << 10;
    private static final int LARGEST_LOCAL_READ = 1 << 20;
    private static final int LARGEST_REMOTE_READ = 8 << 20;

    private FileStreams() {}

    public static boolean isCompressed(String name) {
        return COMPRESSED.matcher(name).find();
    }

    /** The last extension before that of the compression, in lower case and without the dot. It is empty if there is none. */
    public static String extension(String path) {
        String name = COMPRESSED.matcher(Locations.name(path)).replaceFirst("");
        return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT) : "";
    }

    /**
     * The decompressed bytes. The stream holds no descriptor between its reads. The JDK's gzip stream is not used, because it takes a
     * later member with a damaged header for the end.
     */
    @SuppressWarnings("deprecation") // Spark's Commons Compress is older than the builder.
    public static InputStream open(InputFile file) throws IOException {
        InputStream stored = new StoredBytes(file);
        Matcher codec = COMPRESSED.matcher(file.path());
        if (file.stored().size() == 0 || !codec.find()) {
            return stored;
        }
        return codec.group(1).equalsIgnoreCase("gz")
                ? new GzipCompressorInputStream(stored, true)
                : new ZstdFrames(stored);
    }

    /** Its reads grow, so that a look at a file's start fetches little and a pass over it needs few requests. */
    private static final class StoredBytes extends BlockStream {
        private final InputFile file;
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private long fetched;

        StoredBytes(InputFile file) {
            this.file = file;
        }

        @Override
        protected @Nullable ByteBuffer nextBlock() {
            long largest = Locations.isS3(file.path()) ? LARGEST_REMOTE_READ : LARGEST_LOCAL_READ;
            int size = (int) Math.min(file.stored().size() - fetched, Sizes.clamp(4 * fetched, FIRST_READ, largest));
            if (size == 0) {
                return null;
            }
            buffer = size == buffer.capacity() ? buffer.clear() : ByteBuffer.allocate(size);
            file.storage().read(file.stored(), List.of(new Storage.Range(fetched, buffer.duplicate())));
            fetched += size;
            return buffer;
        }
    }
}
