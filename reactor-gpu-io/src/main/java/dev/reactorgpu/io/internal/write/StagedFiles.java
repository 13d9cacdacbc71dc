package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.io.internal.storage.Storage;
import java.util.Comparator;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one stream of tables has left for a commit.
 *
 * @param schema that of the tables, or null if there were none
 * @param stored that of the files, which allows nulls where the dataset did when the write began
 */
public record StagedFiles(@Nullable Schema schema, @Nullable Schema stored, List<File> files) {
    /** A file by its future path, with the values of its partition's keys. */
    public record File(Storage.Pending pending, List<@Nullable String> keyValues, long rows, long bytes) {
        public String path() {
            return pending.path();
        }
    }

    /** In order of their paths. */
    public static List<File> filesOf(List<StagedFiles> tasks) {
        return tasks.stream()
                .flatMap(task -> task.files().stream())
                .sorted(Comparator.comparing(File::path))
                .toList();
    }
}
