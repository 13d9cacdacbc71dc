package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.write.StagedFiles;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file that a write has published. */
public final class WrittenFile {
    private final List<String> keys;
    private final StagedFiles.File file;

    WrittenFile(List<String> keys, StagedFiles.File file) {
        this.keys = keys;
        this.file = file;
    }

    /** An absolute path or an {@code s3://} address. */
    public String path() {
        return file.path();
    }

    /** Each partition column's value as its folder spells it but without escapes, or null, in the sink's order. */
    public Map<String, @Nullable String> keyValues() {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            values.put(keys.get(i), file.keyValues().get(i));
        }
        return Collections.unmodifiableMap(values);
    }

    public long rowCount() {
        return file.rows();
    }

    public long byteSize() {
        return file.bytes();
    }

    @Override
    public String toString() {
        return path();
    }
}
