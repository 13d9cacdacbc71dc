package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.schema.FieldIdMapping;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * All that a user said about a source.
 *
 * @param columns null for all
 * @param filter rows must match it
 * @param pruning only skips folders and row groups, for a caller that filters the rows itself
 * @param split if set, what to read instead of listing the locations
 */
public record ParquetScanSpec(
        List<String> locations,
        @Nullable List<String> columns,
        Condition filter,
        Condition pruning,
        boolean union,
        @Nullable Schema declared,
        Map<String, ArrowType> keyTypes,
        boolean ordered,
        Function<String, Storage> storages,
        @Nullable Split split) {
    /** Reads these files in order, as part of a dataset with these columns. There must be some. */
    public ParquetScanSpec reading(Schema all, List<InputFile> files) {
        Set<String> keys =
                files.stream().flatMap(file -> file.keys().keySet().stream()).collect(Collectors.toSet());
        return inOrderOf(new Split(
                all,
                files.get(0).stored(),
                keys,
                List.of(),
                null,
                files.stream().map(Split.FileRange::whole).toList()));
    }

    /**
     * Reads some of a table's files in order, or none.
     *
     * @param all the table's columns, with their field ids
     * @param columns null for all
     */
    public static ParquetScanSpec ofTable(
            String name,
            Schema all,
            FieldIdMapping ids,
            @Nullable List<String> columns,
            List<InputFile> files,
            Function<String, Storage> storages) {
        Split split = new Split(
                all,
                files.isEmpty() ? null : files.get(0).stored(),
                Set.of(),
                List.of(),
                ids,
                files.stream().map(Split.FileRange::whole).toList());
        return new ParquetScanSpec(
                List.of(name),
                columns,
                Condition.always(),
                Condition.always(),
                false,
                all,
                Map.of(),
                true,
                storages,
                split);
    }

    /** Reads these files, and keeps their order. */
    ParquetScanSpec inOrderOf(Split files) {
        return new ParquetScanSpec(
                locations, columns, filter, pruning, union, declared, keyTypes, true, storages, files);
    }
}
