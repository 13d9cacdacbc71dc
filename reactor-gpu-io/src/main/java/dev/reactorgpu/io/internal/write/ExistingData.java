package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.hive.KeyText;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The rules of the write modes, for the data files that the dataset already has. */
record ExistingData(WriteSpec spec, Storage storage, List<StoredFile> files) {
    void requireAllowed() {
        if (spec.mode() == WriteSpec.Mode.ERROR && !files.isEmpty()) {
            throw new DatasetException(
                    spec.root() + " already has data. Choose the mode append, overwrite or overwrite-partitions.");
        } else if (spec.mode() == WriteSpec.Mode.OVERWRITE) {
            files.forEach(file -> spec.format().requireData(storage, file));
        }
    }

    /** Whether old files stay beside the new ones, or may. */
    boolean isKept() {
        return !files.isEmpty() && spec.mode() != WriteSpec.Mode.OVERWRITE;
    }

    /**
     * The files that a commit deletes. It refuses if those that stay conflict with the new ones.
     *
     * @param written the key values of the partitions that get rows
     * @param atStart the paths of the dataset's files when the write began
     */
    List<StoredFile> replacedBy(
            @Nullable WritePlan plan, Set<List<@Nullable String>> written, ReadSet reads, Set<String> atStart) {
        requireAllowed();
        Function<String, List<@Nullable String>> partitionOf = partitionsUnder(spec, plan);
        List<StoredFile> replaced = switch (spec.mode()) {
            case ERROR, APPEND -> List.of();
            case OVERWRITE -> reads.replaceable(files, path -> true, atStart);
            case OVERWRITE_PARTITIONS ->
                reads.replaceable(files, path -> plan != null && written.contains(partitionOf.apply(path)), atStart);
        };
        Set<StoredFile> gone = Set.copyOf(replaced);
        List<StoredFile> kept =
                files.stream().filter(file -> !gone.contains(file)).toList();
        try {
            if (plan != null && !kept.isEmpty()) {
                for (StoredFile file : kept) {
                    var unused = partitionOf.apply(file.path());
                }
                spec.format()
                        .readExisting(storage, spec.format().representative(kept))
                        .requireSameSchema(plan);
            }
        } catch (DatasetException e) {
            throw spec.mode() == WriteSpec.Mode.OVERWRITE
                    ? reads.conflict("Files that were added meanwhile cannot stay beside its own. " + e.getMessage())
                    : e;
        }
        return replaced;
    }

    /** Gives a file's key values as this write would spell them, since other writers escape differently, or refuses the file. */
    static Function<String, List<@Nullable String>> partitionsUnder(WriteSpec spec, @Nullable WritePlan plan) {
        Map<List<@Nullable String>, List<@Nullable String>> respelled = new HashMap<>();
        return file -> {
            Map<String, @Nullable String> keys = HivePath.keys(spec.root(), file);
            if (!List.copyOf(keys.keySet()).equals(spec.keys())) {
                throw new DatasetException(
                        file + " is partitioned by " + keys.keySet() + ", but this write by " + spec.keys() + ".");
            }
            return respelled.computeIfAbsent(
                    new ArrayList<>(keys.values()), theirs -> respell(requireNonNull(plan), theirs, file));
        };
    }

    /** Also checks that the old folders are values of the new keys' types. */
    private static List<@Nullable String> respell(WritePlan plan, List<@Nullable String> values, String file) {
        List<@Nullable String> ours = new ArrayList<>();
        try (BufferAllocator allocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE)) {
            for (int i = 0; i < values.size(); i++) {
                Field key = Types.nullable(plan.keys.getFields().get(i), true);
                try (ColumnBuilder builder = new ColumnBuilder(Layout.of(key), allocator)) {
                    KeyText.parse(key, values.get(i), builder, file);
                    try (HostColumn value = builder.build()) {
                        ours.add(KeyText.format(key, value, 0));
                    }
                }
            }
        }
        return ours;
    }
}
