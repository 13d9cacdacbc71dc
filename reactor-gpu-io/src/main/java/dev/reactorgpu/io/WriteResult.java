package dev.reactorgpu.io;

import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.write.Committed;
import java.util.List;
import java.util.Optional;

/** The manifest of one commit. */
public final class WriteResult {
    private final List<WrittenFile> files;
    private final Committed commit;

    WriteResult(List<String> keys, Committed commit) {
        this.commit = commit;
        files = commit.files().stream().map(file -> new WrittenFile(keys, file)).toList();
    }

    /** The new files, in order of their paths. */
    public List<WrittenFile> files() {
        return files;
    }

    public long rowCount() {
        return files.stream().mapToLong(WrittenFile::rowCount).sum();
    }

    public long byteSize() {
        return files.stream().mapToLong(WrittenFile::byteSize).sum();
    }

    /** What the commit stored with its files. It is empty if the tables had no positions, and for a repeat. */
    public Optional<StreamPosition> position() {
        return Optional.ofNullable(commit.progress()).map(Internals::position);
    }

    /** Whether the write changed nothing, because its {@linkplain FileSink#writeId id} had been committed. It then lists no files. */
    public boolean isRepeat() {
        return commit.repeated();
    }

    @Override
    public String toString() {
        return isRepeat()
                ? "WriteResult[a repeat]"
                : "WriteResult[" + rowCount() + " rows in " + files.size() + " files, " + Sizes.format(byteSize())
                        + "]";
    }
}
