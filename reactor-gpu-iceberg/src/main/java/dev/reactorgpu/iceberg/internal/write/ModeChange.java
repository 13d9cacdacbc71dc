package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.expressions.Expressions;

/**
 * Adds data files as a write mode says. The modes that overwrite fail if a commit since the write began has changed what they replace,
 * because the new rows may have been computed from the old.
 *
 * @param start the branch when the write began
 */
record ModeChange(WriteSpec.Mode mode, List<DataFile> files, TableVersion start) implements SnapshotCommit.Change {
    @Override
    public SnapshotUpdate<?> describe(Transaction transaction) {
        Optional<Long> base = Optional.ofNullable(start.snapshot()).map(Snapshot::snapshotId);
        if (mode == WriteSpec.Mode.OVERWRITE) {
            OverwriteFiles overwrite = transaction
                    .newOverwrite()
                    .overwriteByRowFilter(Expressions.alwaysTrue())
                    .validateNoConflictingData()
                    .validateNoConflictingDeletes();
            base.ifPresent(overwrite::validateFromSnapshot);
            files.forEach(overwrite::addFile);
            return overwrite;
        } else if (mode == WriteSpec.Mode.OVERWRITE_PARTITIONS && !files.isEmpty()) {
            ReplacePartitions replace = transaction
                    .newReplacePartitions()
                    .validateNoConflictingData()
                    .validateNoConflictingDeletes();
            base.ifPresent(replace::validateFromSnapshot);
            files.forEach(replace::addFile);
            return replace;
        }
        AppendFiles append = transaction.newAppend();
        files.forEach(append::appendFile);
        return append;
    }

    @Override
    public void check(Iterable<Snapshot> history) {
        Iterator<Snapshot> snapshots = history.iterator();
        if (snapshots.hasNext() && (mode == WriteSpec.Mode.ERROR || mode == WriteSpec.Mode.OVERWRITE_PARTITIONS)) {
            List<ManifestFile> filled = snapshots.next().dataManifests(start.io()).stream()
                    .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
                    .toList();
            if (mode == WriteSpec.Mode.ERROR && !filled.isEmpty()) {
                throw new DatasetException("The table " + start.name()
                        + " already has data. Choose the mode append, overwrite or overwrite-partitions.");
            } else if (start.metadata().spec().isPartitioned()
                    && filled.stream()
                            .anyMatch(manifest -> manifest.partitionSpecId()
                                    != start.metadata().defaultSpecId())) {
                throw new DatasetException("The table " + start.name()
                        + " has files of another partition spec, whose rows overwrite-partitions"
                        + " would not replace. Compact the table first.");
            }
        }
    }
}
