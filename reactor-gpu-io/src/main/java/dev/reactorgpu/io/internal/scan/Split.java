package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.TableFile;
import dev.reactorgpu.io.internal.schema.FieldIdMapping;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Some of a dataset as one listing found it, which another process can read without listing it again.
 *
 * @param all the dataset's columns, which the files of this split alone might not give
 * @param first the dataset's first file, whose schema the others are held to, or null if it has none
 * @param groupedBy the partition columns by which {@link FolderGroups} has arranged the files, if it has
 * @param fieldIds set if the files belong to a table, whose columns are not found by their names
 */
public record Split(
        Schema all,
        @Nullable StoredFile first,
        Set<String> keyNames,
        List<String> groupedBy,
        @Nullable FieldIdMapping fieldIds,
        List<FileRange> ranges) {
    /** Some bytes of a file. They stand for row groups as if all had the same size, so no footer is needed to make them. */
    record FileRange(
            StoredFile file,
            Map<String, @Nullable String> keys,
            @Nullable TableFile table,
            long from,
            long to) {
        static FileRange whole(InputFile file) {
            // Even an empty file must be in some split, to be reported there.
            return new FileRange(
                    file.stored(),
                    file.keys(),
                    file.table(),
                    0,
                    Math.max(1, file.stored().size()));
        }

        boolean has(int group, int groups) {
            long middle = Math.min((long) ((group + 0.5) / groups * file.size()), file.size() - 1);
            return from <= middle && middle < to;
        }
    }

    public long bytes() {
        return ranges.stream().mapToLong(range -> range.to - range.from).sum();
    }

    Split of(List<FileRange> some) {
        return new Split(all, first, keyNames, groupedBy, fieldIds, some);
    }

    /** Cuts it into splits of equal size, which have its rows in order. Groups stay whole, so there may then be fewer. */
    public List<Split> cut(int count) {
        if (!groupedBy.isEmpty()) {
            return FolderGroups.cut(this, count);
        }
        long total = bytes();
        List<Split> splits = new ArrayList<>();
        Deque<FileRange> rest = new ArrayDeque<>(ranges);
        for (int i = 0; i < count; i++) {
            List<FileRange> taken = new ArrayList<>();
            for (long room = total / count + (i < total % count ? 1 : 0); room > 0; ) {
                FileRange next = rest.removeFirst();
                long end = Math.min(next.to, next.from + room);
                taken.add(new FileRange(next.file, next.keys, next.table, next.from, end));
                if (end < next.to) {
                    rest.addFirst(new FileRange(next.file, next.keys, next.table, end, next.to));
                }
                room -= end - next.from;
            }
            splits.add(of(taken));
        }
        return splits;
    }
}
