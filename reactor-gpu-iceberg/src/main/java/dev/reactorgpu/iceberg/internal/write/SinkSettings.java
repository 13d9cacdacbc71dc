package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableRef;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.parquet.ParquetOutputFormat;
import dev.reactorgpu.io.internal.parquet.PartitionFileFormat;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.OpsInternals;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** All that a user said about a sink. It is only changed between {@link #copy} and the making of a sink. */
public final class SinkSettings implements OpsInternals.PlannedSink {
    public final TableRef table;

    /** Holds and checks the settings that a folder has too. Its own location is never used. */
    public ParquetSink files = ParquetSink.to("/iceberg");

    public boolean hasMaxFileSize;
    public List<String> partitionBy = List.of();
    public Map<String, String> properties = Map.of();
    public List<String> upsertKeys = List.of();
    public String branch = SnapshotRef.MAIN_BRANCH;

    /** Null to take the table's own. */
    public @Nullable S3Settings s3;

    public SinkSettings(TableRef table) {
        this.table = table;
    }

    public SinkSettings copy() {
        SinkSettings copy = new SinkSettings(table);
        copy.files = files;
        copy.hasMaxFileSize = hasMaxFileSize;
        copy.partitionBy = partitionBy;
        copy.properties = properties;
        copy.upsertKeys = upsertKeys;
        copy.branch = branch;
        copy.s3 = s3;
        return copy;
    }

    /** Null if its catalog has no such table. It blocks. */
    @Nullable
    Table findTable() {
        try {
            return table.load();
        } catch (NoSuchTableException e) {
            if (table instanceof TableRef.InCatalog) {
                return null;
            }
            throw e;
        }
    }

    /** The head of the branch, as the table was last loaded. */
    TableVersion head(Table loaded) {
        TableVersion head = TableVersion.of(table.name(), loaded, branch, s3);
        SnapshotRef ref = head.metadata().ref(branch);
        if (ref != null && ref.isTag()) {
            throw new DatasetException(
                    "\"" + branch + "\" is a tag of the table " + table.name() + ", and only a branch can be written.");
        }
        return head;
    }

    /** What the last commit of the sink's stream stored. It blocks. */
    public Progress progress() {
        return IcebergErrors.guarded("read the table " + table.name(), () -> {
            Table found = findTable();
            if (found == null) {
                return Progress.START;
            }
            TableVersion head = head(found);
            return new StoredPosition(
                            table.name(), branch, IoInternals.spec(files).streamId())
                    .read(head.history(), head.metadata().properties());
        });
    }

    /** The spec of a write whose files go to this target. */
    WriteSpec spec(TableTarget target, List<String> keys, Map<String, String> tableProperties) {
        WriteSpec given = IoInternals.spec(files);
        long maxFileBytes = hasMaxFileSize
                ? given.maxFileBytes()
                : PropertyUtil.propertyAsLong(
                        tableProperties,
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
        return new WriteSpec(
                "the table " + table.name(),
                keys,
                given.mode(),
                // The manifests have the partitions, so the footers describe no keys.
                new PartitionFileFormat((ParquetOutputFormat) given.format(), new KeyMetadata(List.of(), List.of())),
                target,
                maxFileBytes,
                given.maxFileRows(),
                given.maxOpenFiles(),
                // Only the target reaches the storage.
                S3Settings.DEFAULTS,
                given.streamId(),
                given.writeId());
    }

    @Override
    public Mono<OpsInternals.PlannedWrite> onCluster(Frame rows) {
        if (!upsertKeys.isEmpty()) {
            return Mono.error(
                    new GpuException("The step upsertBy cannot run on a cluster. Write the rows in one process."));
        }
        return TableWrite.open(this)
                .map(write -> new OpsInternals.PlannedWrite(
                        OpsInternals.frame(write.conform(OpsInternals.plan(rows))), write.spec(), write::result));
    }
}
