package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.io.internal.hive.KeyText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Arranges a dataset's files so that those with equal values of some partition columns are neighbours. */
public final class FolderGroups {
    private FolderGroups() {}

    /** The same rows, group after group, if only the folders have these columns. The spec must have a split. It may block. */
    public static Optional<ParquetScanSpec> arrange(ParquetScanSpec spec, List<String> keys) {
        Split listed = spec.split();
        if (listed == null || spec.union() || !listed.keyNames().containsAll(keys)) {
            return Optional.empty();
        }
        try {
            if (!keys.stream().allMatch(ParquetDataset.describe(spec)::isFolderOnly)) {
                return Optional.empty();
            }
            List<Split.FileRange> files =
                    groups(listed, keys).stream().flatMap(List::stream).toList();
            return Optional.of(spec.inOrderOf(
                    new Split(listed.all(), listed.first(), listed.keyNames(), keys, listed.fieldIds(), files)));
        } catch (DatasetException e) {
            // The fault may be in a folder that the query skips. If not, its scan reports it.
            return Optional.empty();
        }
    }

    /** At least one split and at most so many, of sizes as equal as whole groups allow. */
    static List<Split> cut(Split whole, int count) {
        Map<Integer, List<Split.FileRange>> parts = new LinkedHashMap<>();
        double total = whole.bytes();
        long before = 0;
        for (List<Split.FileRange> group : groups(whole, whole.groupedBy())) {
            long bytes = whole.of(group).bytes();
            parts.computeIfAbsent((int) ((before + bytes / 2.0) / total * count), part -> new ArrayList<>())
                    .addAll(group);
            before += bytes;
        }
        return parts.isEmpty()
                ? List.of(whole)
                : parts.values().stream().map(whole::of).toList();
    }

    /** It compares values, since one can be spelled in several ways. */
    private static Collection<List<Split.FileRange>> groups(Split split, List<String> keys) {
        List<Field> fields = keys.stream().map(split.all()::findField).toList();
        List<Split.FileRange> files = split.ranges();
        try (BufferAllocator allocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE);
                TableBuilder builder = new TableBuilder(fields, allocator)) {
            for (Split.FileRange file : files) {
                for (int i = 0; i < keys.size(); i++) {
                    KeyText.parse(
                            fields.get(i),
                            file.keys().get(keys.get(i)),
                            builder.column(i),
                            file.file().path());
                }
            }
            Map<List<Optional<ByteBuffer>>, List<Split.FileRange>> groups = new LinkedHashMap<>();
            try (HostTable values = builder.build(files.size())) {
                for (int row = 0; row < files.size(); row++) {
                    groups.computeIfAbsent(values.bytesOfRow(row), key -> new ArrayList<>())
                            .add(files.get(row));
                }
            }
            return groups.values();
        }
    }
}
