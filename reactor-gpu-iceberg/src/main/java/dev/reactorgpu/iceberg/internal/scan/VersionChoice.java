package dev.reactorgpu.iceberg.internal.scan;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import java.time.Instant;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;

/** Which of a table's snapshots to read. A branch is read with the table's latest schema, and any other choice with the one that it had. */
public sealed interface VersionChoice {
    VersionChoice MAIN = new Ref(SnapshotRef.MAIN_BRANCH);

    TableVersion choose(TableVersion head);

    /** A branch or a tag. */
    record Ref(String name) implements VersionChoice {
        @Override
        public TableVersion choose(TableVersion head) {
            SnapshotRef ref = head.metadata().ref(name);
            if (name.equals(SnapshotRef.MAIN_BRANCH)) {
                return head;
            } else if (ref == null) {
                throw new DatasetException("The table " + head.name() + " has no branch or tag \"" + name
                        + "\". It has " + new TreeSet<>(head.metadata().refs().keySet()) + ".");
            }
            return ref.isBranch()
                    ? head.at(head.metadata().snapshot(ref.snapshotId()), head.schema())
                    : new Id(ref.snapshotId()).choose(head);
        }
    }

    record Id(long id) implements VersionChoice {
        @Override
        public TableVersion choose(TableVersion head) {
            Snapshot snapshot = head.metadata().snapshot(id);
            if (snapshot == null) {
                throw new DatasetException(
                        "The table " + head.name() + " has no snapshot " + id + ". It may have expired.");
            }
            Schema schema = snapshot.schemaId() == null
                    ? null
                    : head.metadata().schemasById().get(snapshot.schemaId());
            return head.at(snapshot, requireNonNullElse(schema, head.schema()));
        }
    }

    /** What the main branch had at a time. */
    record AsOf(Instant time) implements VersionChoice {
        @Override
        public TableVersion choose(TableVersion head) {
            return head.metadata().snapshotLog().stream()
                    .filter(entry ->
                            !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(time))
                    .reduce((earlier, later) -> later)
                    .map(entry -> new Id(entry.snapshotId()).choose(head))
                    .orElseThrow(() -> new DatasetException(
                            "The table " + head.name() + " has no snapshot from " + time + " or before."));
        }
    }
}
