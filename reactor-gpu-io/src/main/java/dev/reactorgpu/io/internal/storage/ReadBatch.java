package dev.reactorgpu.io.internal.storage;

import dev.reactorgpu.internal.util.Parallel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Ranges of any files that are wanted at the same time. On object storage, those that lie close together share a request, and
 * the requests are in flight together without a thread for each.
 */
public final class ReadBatch {
    private static final int LOCAL_FILES_AT_ONCE = 4;

    private final Map<StoredFile, LocalRead> local = new LinkedHashMap<>();
    private final Map<Storage, Map<StoredFile, List<Storage.Range>>> remote = new LinkedHashMap<>();

    private record LocalRead(Storage storage, StoredFile file, List<Storage.Range> ranges) {}

    /** Ranges may come in any order, and overlap. The target's position and limit stay as they are. */
    public void add(Storage storage, StoredFile file, long offset, ByteBuffer target) {
        List<Storage.Range> ranges = Locations.isS3(file.path())
                ? remote.computeIfAbsent(storage, key -> new LinkedHashMap<>())
                        .computeIfAbsent(file, key -> new ArrayList<>())
                : local.computeIfAbsent(file, key -> new LocalRead(storage, file, new ArrayList<>()))
                        .ranges();
        ranges.add(new Storage.Range(offset, target.duplicate()));
    }

    /** Blocks until the targets are full. After it has returned or failed, nothing writes to them. */
    public void run() {
        remote.forEach(Storage::read);
        Parallel.forEach(
                List.copyOf(local.values()),
                LOCAL_FILES_AT_ONCE,
                read -> read.storage().read(read.file(), read.ranges()));
    }
}
