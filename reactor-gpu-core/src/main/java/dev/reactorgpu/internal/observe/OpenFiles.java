package dev.reactorgpu.internal.observe;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the local files that sources and sinks have open, in the whole process. */
public final class OpenFiles {
    private static final AtomicInteger OPEN = new AtomicInteger();

    private OpenFiles() {}

    /** Work that borrows an open file. */
    public interface Use {
        void with(FileChannel channel) throws IOException;
    }

    /** Counts the file during its use, and closes it. */
    public static void use(FileChannel channel, Use use) throws IOException {
        OPEN.incrementAndGet();
        try (channel) {
            use.with(channel);
        } finally {
            OPEN.decrementAndGet();
        }
    }

    public static int count() {
        return OPEN.get();
    }
}
