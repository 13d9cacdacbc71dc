package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that a user said about a source.
 *
 * @param columns null for all
 * @param largestPiece in bytes. A small budget makes the pieces smaller still
 */
public record FileScanSpec(
        InputFormat format,
        List<String> locations,
        @Nullable List<String> columns,
        SchemaOptions schema,
        boolean ordered,
        Function<String, Storage> storages,
        int largestPiece) {
    private static final int LARGEST_PIECE = 128 << 20;

    public static FileScanSpec of(InputFormat format, String... locations) {
        return of(format, Arrays.stream(locations).map(Locations::normalize).toList());
    }

    public static FileScanSpec of(InputFormat format, Path... locations) {
        return of(format, Arrays.stream(locations).map(Locations::of).toList());
    }

    private static FileScanSpec of(InputFormat format, List<String> locations) {
        if (locations.isEmpty()) {
            throw new IllegalArgumentException("A source needs at least one location.");
        }
        return new FileScanSpec(
                format, locations, null, SchemaOptions.DEFAULTS, true, S3Settings.DEFAULTS, LARGEST_PIECE);
    }

    public FileScanSpec withFormat(InputFormat changed) {
        return new FileScanSpec(changed, locations, columns, schema, ordered, storages, largestPiece);
    }

    public FileScanSpec withColumns(List<String> names) {
        return new FileScanSpec(format, locations, names, schema, ordered, storages, largestPiece);
    }

    public FileScanSpec withSchema(SchemaOptions changed) {
        return new FileScanSpec(format, locations, columns, changed, ordered, storages, largestPiece);
    }

    public FileScanSpec unordered() {
        return new FileScanSpec(format, locations, columns, schema, false, storages, largestPiece);
    }

    public FileScanSpec withStorages(Function<String, Storage> byLocation) {
        return new FileScanSpec(format, locations, columns, schema, ordered, byLocation, largestPiece);
    }

    public FileScanSpec withLargestPiece(int bytes) {
        return new FileScanSpec(format, locations, columns, schema, ordered, storages, bytes);
    }
}
