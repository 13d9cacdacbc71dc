package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.commit.Snapshot;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.hive.KeyText;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A data file, and the partition keys that its path spells. */
record InputFile(Storage storage, StoredFile stored, Map<String, @Nullable String> keys) {
    String path() {
        return stored.path();
    }

    /** The one value that all rows have for a partition key, or null for a gap. It is closed with {@code owner}. */
    Bounds constant(Field column, BufferAllocator allocator, Owned owner) {
        try (ColumnBuilder value = new ColumnBuilder(Layout.of(column), allocator)) {
            KeyText.parse(column, keys.get(column.getName()), value, path());
            return Bounds.constant(owner.add(value.build()));
        }
    }

    Footer readFooter() {
        return Footer.read(storage, stored);
    }

    /** Each file once, in the order of the locations and then of the paths. */
    static List<InputFile> findAll(ScanSpec spec) {
        Map<String, InputFile> files = new LinkedHashMap<>();
        for (String location : spec.locations()) {
            List<InputFile> found = find(spec.storages().apply(location), location);
            if (found.isEmpty()) {
                throw new DatasetException("There are no data files at " + location + ".");
            }
            found.forEach(file -> files.putIfAbsent(file.path(), file));
        }
        return List.copyOf(files.values());
    }

    /** A name that exists is taken literally, whatever characters it has. */
    private static List<InputFile> find(Storage storage, String location) {
        StoredFile single = storage.find(location);
        if (single != null) {
            return List.of(of(storage, HivePath.datasetRoot(Locations.parent(location)), single));
        }
        List<InputFile> literal = list(storage, location, folder -> true, file -> true);
        Glob glob = literal.isEmpty() ? Glob.parse(location) : null;
        return glob == null ? literal : list(storage, glob.base(), glob::mayMatchBelow, glob::matches);
    }

    private static List<InputFile> list(
            Storage storage, String folder, Predicate<String> enter, Predicate<String> wanted) {
        String root = HivePath.datasetRoot(folder);
        return Snapshot.list(storage, root, folder, enter, wanted).stream()
                .map(file -> of(storage, root, file))
                .toList();
    }

    private static InputFile of(Storage storage, String root, StoredFile file) {
        return new InputFile(storage, file, HivePath.keys(root, file.path()));
    }
}
