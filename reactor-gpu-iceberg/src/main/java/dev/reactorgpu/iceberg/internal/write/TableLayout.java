package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.iceberg.internal.catalog.TableStorage;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.scan.HiddenColumn;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/**
 * What the files of one write hold, and where they go. It travels to other processes with the write.
 *
 * @param keys for each of the spec's fields, the name of the column that has its values on the way to the files
 * @param dataRoot the folder of the table's data
 */
record TableLayout(
        String name,
        Schema schema,
        PartitionSpec spec,
        List<String> keys,
        LocationProvider locations,
        String dataRoot,
        S3Settings storages) {
    static TableLayout of(TableVersion version, Table table, List<String> keys) {
        String data = version.metadata()
                .property(
                        TableProperties.WRITE_DATA_LOCATION,
                        LocationUtil.stripTrailingSlash(version.metadata().location()) + "/data");
        return new TableLayout(
                version.name(),
                version.schema(),
                version.metadata().spec(),
                keys,
                table.locationProvider(),
                TableStorage.path(data),
                version.storages());
    }

    /** The names for the keys of a table that exists. */
    static List<String> keysOf(TableVersion version) {
        return version.metadata().spec().fields().stream()
                .map(field -> HiddenColumn.name(version, "partition " + field.name()))
                .toList();
    }

    TableLayout with(Schema otherSchema, PartitionSpec otherSpec, List<String> otherKeys) {
        return new TableLayout(name, otherSchema, otherSpec, otherKeys, locations, dataRoot, storages);
    }

    Storage storage() {
        return storages.apply(dataRoot);
    }

    /** The location of a file, as the table's metadata will spell it. */
    String location(List<@Nullable String> keyValues, String fileName) {
        return keys.isEmpty()
                ? locations.newDataLocation(fileName)
                : locations.newDataLocation(spec, PartitionKeys.parse(spec, keyValues), fileName);
    }
}
