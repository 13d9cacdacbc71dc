package dev.reactorgpu.io.internal.dataset;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.hive.KeyText;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A data file, and the partition keys that its path spells or what its table says of it. */
public record InputFile(
        Storage storage,
        StoredFile stored,
        Map<String, @Nullable String> keys,
        @Nullable TableFile table) {
    public InputFile(Storage storage, StoredFile stored, Map<String, @Nullable String> keys) {
        this(storage, stored, keys, null);
    }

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
            appendConstant(column, value);
            return Bounds.constant(owner.add(value.build()));
        }
    }

    /** Appends the value that all rows have for a column which the file does not store. */
    public void appendConstant(Field column, ColumnBuilder builder) {
        byte[] value = table == null ? null : table.constants().get(column.getName());
        if (value != null) {
            builder.appendBytes(value, 0, value.length);
        } else if (table != null && !column.isNullable()) {
            throw new DatasetException("Column \"" + column.getName()
                    + "\" is required and has no default, but is not in " + path() + ".");
        } else {
            KeyText.parse(column, keys.get(column.getName()), builder, path());
        }
    }

    /** The size of such a value, if it is text or bytes. */
    public int constantLength(String column) {
        byte[] value = table == null ? null : table.constants().get(column);
        return value != null
                ? value.length
                : requireNonNullElse(keys.get(column), "").getBytes(StandardCharsets.UTF_8).length;
    }
}
