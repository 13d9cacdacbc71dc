package dev.reactorgpu.iceberg.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.S3Settings;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table at one snapshot, which later commits do not change.
 *
 * @param snapshot null if nothing has been committed
 * @param schema the one to read it with
 */
public record TableVersion(
        String name,
        TableMetadata metadata,
        FileIO io,
        S3Settings storages,
        @Nullable Snapshot snapshot,
        Schema schema) {
    private static final int NEWEST_FORMAT = 3;

    /**
     * The table's state as last loaded, at the head of a branch. A branch that does not exist yet begins at main's.
     *
     * @param s3 null to take the table's own settings
     */
    public static TableVersion of(String name, Table table, String branch, @Nullable S3Settings s3) {
        if (!(table instanceof HasTableOperations loaded)) {
            throw new DatasetException(name + " is a metadata table, or of another kind that is not supported.");
        }
        TableMetadata metadata = loaded.operations().current();
        if (metadata.formatVersion() > NEWEST_FORMAT) {
            throw new DatasetException("The table " + name + " has format version " + metadata.formatVersion()
                    + ", and this release knows the versions 1 to " + NEWEST_FORMAT + ".");
        } else if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
            throw new DatasetException("The table " + name + " is encrypted, which is not supported.");
        }
        return new TableVersion(
                name,
                metadata,
                table.io(),
                s3 != null ? s3 : TableStorage.settings(table.io()),
                SnapshotUtil.latestSnapshot(metadata, branch),
                metadata.schema());
    }

    public TableVersion at(@Nullable Snapshot other, Schema otherSchema) {
        return new TableVersion(name, metadata, io, storages, other, otherSchema);
    }

    /** The snapshot and those before it that have not expired, the newest first. */
    public List<Snapshot> history() {
        return snapshot == null
                ? List.of()
                : StreamSupport.stream(
                                SnapshotUtil.ancestorsOf(snapshot.snapshotId(), metadata::snapshot)
                                        .spliterator(),
                                false)
                        .toList();
    }

    /** Null if the snapshot's summary lacks it, or the snapshot has no summary. */
    public static @Nullable String summaryEntry(Snapshot snapshot, String key) {
        return snapshot.summary() == null ? null : snapshot.summary().get(key);
    }

    /** One of the totals in the snapshot's summary, or NaN if its writer left that out. */
    public double total(String key) {
        String text = snapshot == null ? "0" : summaryEntry(snapshot, key);
        return text == null ? Double.NaN : Double.parseDouble(text);
    }

    /**
     * A scan of the snapshot, which must exist. Its filters name columns as the table's latest schema does. Iceberg's own time travel
     * binds them to one schema or another, depending on what has been committed since.
     */
    public TableScan newScan() {
        return pinned().newScan().ignoreResiduals();
    }

    /** A table that cannot change, and whose current snapshot is this one, which must exist. */
    public Table pinned() {
        TableMetadata pinned = TableMetadata.buildFrom(metadata)
                .setBranchSnapshot(requireNonNull(snapshot).snapshotId(), SnapshotRef.MAIN_BRANCH)
                .discardChanges()
                .build();
        return new BaseTable(new StaticTableOperations(pinned, io, null), name, report -> {});
    }
}
