package dev.reactorgpu.io.internal.dataset;

import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.hive.KeyText;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A data file, and the partition keys that its path spells. */
public record InputFile(Storage storage, StoredFile stored, Map<String, @Nullable String> keys) {
    /** Takes files below the folder, whose own name may spell keys too. */
    public static List<InputFile> below(Storage storage, String folder, List<StoredFile> files) {
        String root = HivePath.datasetRoot(folder);
        return files.stream()
                .map(file -> new InputFile(storage, file, HivePath.keys(root, file.path())))
                .toList();
    }

    public String path() {
        return stored.path();
    }

    /** The one value that all rows have for a partition key, or null for a gap. It is closed with {@code owner}. */
    public Bounds constant(Field column, BufferAllocator allocator, Owned owner) {
        try (ColumnBuilder value = new ColumnBuilder(Layout.of(column), allocator)) {
            KeyText.parse(column, keys.get(column.getName()), value, path());
            return Bounds.constant(owner.add(value.build()));
        }
    }
}
