package dev.reactorgpu.io.internal.listing;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Refuses folders whose rows a log defines. Their files include deleted and uncommitted rows, and their own readers see no
 * file that the log does not name.
 */
public final class TableLogs {
    private static final String ICEBERG = "an Iceberg table";
    private static final String HUDI = "a Hudi table";
    private static final String HUDI_PARTITION = ".hoodie_partition_metadata";
    private static final Map<String, String> LOG_FOLDERS =
            Map.of("_delta_log", "a Delta table", "_spark_metadata", "the output of a Spark stream", ".hoodie", HUDI);

    private TableLogs() {}

    /**
     * Looks at a file or a folder that a listing of {@code folder} has met.
     *
     * @param wanted whether a folder is taken as a whole, and not through a glob of its files
     */
    public static void requireNone(String folder, String path, Predicate<String> wanted, FileFormat format) {
        String parent = folder;
        for (String name : Locations.below(folder, path).split("/")) {
            String kind = name.startsWith(HUDI_PARTITION) ? HUDI : LOG_FOLDERS.get(name);
            if (kind != null && wanted.test(parent)) {
                throw refusal(parent, kind, parent + "/" + name, format);
            } else if (isIcebergMetadata(parent + "/" + name) && wanted.test(Locations.parent(parent))) {
                throw refusal(Locations.parent(parent), ICEBERG, path, format);
            } else if (Locations.isHiddenFolder(name)) {
                return;
            }
            parent += "/" + name;
        }
    }

    /** Looks for a table of which the folder is a partition, or the data folder. */
    public static void requireNoneAbove(Storage storage, String folder, FileFormat format) {
        String inner = folder;
        for (; HivePath.isKeyFolder(Locations.name(inner)); inner = Locations.parent(inner)) {
            String table = Locations.parent(inner);
            LOG_FOLDERS.forEach((name, kind) -> {
                if (!filesIn(storage, table + "/" + name).isEmpty()) {
                    throw refusal(table, kind, table + "/" + name, format);
                }
            });
        }
        String table = Locations.parent(inner);
        if (Locations.name(inner).equals("data") && !table.endsWith("/")) {
            for (StoredFile file : filesIn(storage, table + "/metadata")) {
                if (isIcebergMetadata(file.path())) {
                    throw refusal(table, ICEBERG, file.path(), format);
                }
            }
        }
    }

    private static List<StoredFile> filesIn(Storage storage, String folder) {
        return storage.unlessDenied(() -> storage.listShallow(folder)).orElse(List.of());
    }

    private static boolean isIcebergMetadata(String path) {
        return (path.endsWith(".metadata.json") || path.endsWith(".metadata.json.gz"))
                && Locations.name(Locations.parent(path)).equals("metadata");
    }

    private static DatasetException refusal(String table, String kind, String log, FileFormat format) {
        return new DatasetException(table + " is " + kind + ", whose rows are defined by " + log
                + ". It cannot be read or written as a folder of files."
                + (kind.equals(ICEBERG) ? " Open it as a table, through its catalog or its latest metadata file." : "")
                + " To read the files all the same, deleted rows included, use a glob such as "
                + table + "/**/*." + format.extension() + ".");
    }
}
