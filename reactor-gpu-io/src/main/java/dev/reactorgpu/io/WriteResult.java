package dev.reactorgpu.io;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.write.StagedFiles;
import java.util.List;

/** The manifest of a committed write. */
public final class WriteResult {
    private final List<WrittenFile> files;

    WriteResult(List<String> keys, List<StagedFiles.File> written) {
        files = written.stream().map(file -> new WrittenFile(keys, file)).toList();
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

    @Override
    public String toString() {
        return "WriteResult[" + rowCount() + " rows in " + files.size() + " files, " + Sizes.format(byteSize()) + "]";
    }
}
