package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.internal.checkpoint.Progress;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Transaction;

/**
 * Where a stream's commits store their position: in the snapshot's summary, so that it is rolled back with the rows. A property of the
 * table has a copy with the commit's time, for when that snapshot has expired. Users' tables hold both, so their forms must stay readable.
 */
record StoredPosition(String table, String branch, String streamId) {
    private String summaryKey() {
        return "reactor-gpu.position." + streamId;
    }

    private String propertyKey() {
        return summaryKey() + "@" + branch;
    }

    /** Takes the branch's snapshots, the newest first. */
    Progress read(Iterable<Snapshot> history, Map<String, String> properties) {
        Snapshot oldest = null;
        for (Snapshot snapshot : history) {
            String text = TableVersion.summaryEntry(snapshot, summaryKey());
            if (text != null) {
                return Progress.decode(text);
            }
            oldest = snapshot;
        }
        String copy = properties.get(propertyKey());
        if (copy == null || oldest == null || oldest.parentId() == null) {
            return Progress.START;
        }
        String[] parts = copy.split(" ", 2);
        if (Long.parseLong(parts[0]) > oldest.timestampMillis()) {
            throw new DatasetException(
                    "The position of stream \"" + streamId + "\" in the table " + table
                            + " is lost: its later commits were rolled back, and any earlier ones have expired. Start anew with another streamId.");
        }
        return Progress.decode(parts[1]);
    }

    /** Commits the update to its transaction, with the position. */
    void commit(SnapshotUpdate<?> update, Transaction transaction, Progress progress) {
        long before = System.currentTimeMillis();
        update.set(summaryKey(), progress.encode());
        update.commit();
        transaction
                .updateProperties()
                .set(propertyKey(), before + " " + progress.encode())
                .commit();
    }
}
