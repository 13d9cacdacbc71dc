package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableStorage;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.type.StoredValues;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.TableFile;
import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.io.internal.schema.FieldIdMapping;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** Describes a version's files to the Parquet scan, with some of its columns. Thread-safe. */
final class TableFiles {
    private final TableVersion version;
    private final List<HiddenColumn> hidden;
    private final Schema schema;
    private final FieldIdMapping ids;

    /** The columns that have field ids, by those. A hidden one may share its id. */
    private final Map<Integer, List<Field>> byId = new HashMap<>();

    TableFiles(TableVersion version, List<Field> columns, List<HiddenColumn> hidden) {
        this.version = version;
        this.hidden = hidden;
        schema = new Schema(Stream.concat(columns.stream(), hidden.stream().map(HiddenColumn::field))
                .toList());
        for (Field column : schema.getFields()) {
            Optional.ofNullable(FieldIds.of(column))
                    .ifPresent(id -> byId.computeIfAbsent(id, unused -> new ArrayList<>())
                            .add(column));
        }
        Map<Integer, Set<String>> names = new HashMap<>();
        String mapping = version.metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        if (mapping != null) {
            addNames(NameMappingParser.fromJson(mapping).asMappedFields(), names);
        }
        Map<Integer, byte[]> defaults = new HashMap<>();
        addDefaults(schema.getFields(), defaults);
        ids = new FieldIdMapping(names, defaults, HiddenColumn.position(version));
    }

    private static void addNames(MappedFields fields, Map<Integer, Set<String>> names) {
        for (MappedField field : fields.fields()) {
            if (field.id() != null) {
                names.put(field.id(), Set.copyOf(field.names()));
            }
            if (field.nestedMapping() != null) {
                addNames(field.nestedMapping(), names);
            }
        }
    }

    private void addDefaults(List<Field> fields, Map<Integer, byte[]> defaults) {
        for (Field field : fields) {
            Optional.ofNullable(FieldIds.of(field))
                    .flatMap(id -> schemaWith(version, id).map(known -> known.findField(id)))
                    .filter(known -> known.initialDefault() != null)
                    .ifPresent(known ->
                            defaults.put(known.fieldId(), StoredValues.inMemory(field, known.initialDefault())));
            addDefaults(field.getChildren(), defaults);
        }
    }

    /** The version's schema, or else the last one that had the field. */
    static Optional<org.apache.iceberg.Schema> schemaWith(TableVersion version, int fieldId) {
        return Stream.concat(
                        Stream.of(version.schema()),
                        version.metadata().schemas().stream()
                                .sorted(Comparator.comparingInt(known -> -known.schemaId())))
                .filter(known -> known.findField(fieldId) != null)
                .findFirst();
    }

    Schema schema() {
        return schema;
    }

    /** Refuses a file that we cannot read as this format. */
    static StoredFile stored(ContentFile<?> file, FileFormat expected) {
        if (file.format() != expected) {
            throw new DatasetException(
                    file.location() + " has the format " + file.format() + ", and only Parquet is supported.");
        } else if (file.keyMetadata() != null && file.keyMetadata().hasRemaining()) {
            throw new DatasetException(file.location() + " is encrypted, which is not supported.");
        }
        return StoredFile.immutable(TableStorage.path(file.location()), file.fileSizeInBytes());
    }

    /** @param columns null for all */
    ParquetScanSpec ofData(List<PlannedFile> files, @Nullable List<String> columns) {
        return spec(
                files.stream()
                        .map(planned -> input(planned.file(), planned.positionDeletes()))
                        .toList(),
                columns);
    }

    ParquetScanSpec ofDeletes(List<DeleteFile> files) {
        return spec(files.stream().map(file -> input(file, List.of())).toList(), null);
    }

    private ParquetScanSpec spec(List<InputFile> files, @Nullable List<String> columns) {
        return ParquetScanSpec.ofTable(version.name(), schema, ids, columns, files, version.storages());
    }

    private InputFile input(ContentFile<?> file, List<DeleteFile> deletes) {
        StoredFile stored = stored(file, FileFormat.PARQUET);
        return new InputFile(
                version.storages().apply(stored.path()),
                stored,
                Map.of(),
                new TableFile(
                        constants(file),
                        deletes.isEmpty() ? null : new PositionDeletes(file.location(), deletes, version.storages())));
    }

    /** A column that a file lacks has its partition's value if it is an identity partition's source, and otherwise its default. */
    private Map<String, byte[]> constants(ContentFile<?> file) {
        Map<String, byte[]> constants = new HashMap<>();
        ids.defaults()
                .forEach((id, value) ->
                        byId.getOrDefault(id, List.of()).forEach(column -> constants.put(column.getName(), value)));
        BiConsumer<Field, @Nullable Object> set = (column, value) -> constants.compute(
                column.getName(), (name, old) -> value == null ? null : StoredValues.inMemory(column, value));
        List<PartitionField> partition = version.metadata().spec(file.specId()).fields();
        for (int i = 0; i < partition.size(); i++) {
            if (partition.get(i).transform().isIdentity()) {
                for (Field column : byId.getOrDefault(partition.get(i).sourceId(), List.of())) {
                    set.accept(column, file.partition().get(i, Object.class));
                }
            }
        }
        hidden.forEach(column -> Optional.ofNullable(column.constant().apply(file))
                .ifPresent(value -> set.accept(column.field(), value)));
        return constants;
    }
}
