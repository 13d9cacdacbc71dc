package dev.reactorgpu.io.internal.dataset;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.journal.Snapshot;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.StoredFile;

/** For work that must know of every commit to its files, and so needs the very folder that their writers name. */
public final class WholeDataset {
    private WholeDataset() {}

    /**
     * Lists the dataset, which may be empty or missing. It blocks.
     *
     * @param verb names the work in the refusal of any other location
     */
    public static Snapshot list(DatasetLocation dataset, String verb) {
        String root = dataset.root();
        if (dataset.storage().unlessDenied(() -> dataset.storage().find(root)).isPresent()) {
            throw refusal(verb, root, "it is a file");
        }
        TableLogs.requireNoneAbove(dataset.storage(), root, dataset.format());
        Snapshot snapshot = Snapshot.of(dataset.storage(), root, dataset.format());
        if (snapshot.commit() == null && snapshot.files().isEmpty() && Glob.parse(root) != null) {
            throw refusal(verb, root, "it is a glob");
        } else if (snapshot.commit() == null && HivePath.isKeyFolder(Locations.name(root))) {
            throw refusal(verb, root, "it is a partition of " + HivePath.datasetRoot(root));
        } else if (!snapshot.logsBelow().isEmpty()) {
            throw refusal(verb, root, snapshot.logsBelow().iterator().next() + " is a dataset of its own");
        }
        for (StoredFile file : snapshot.files()) {
            String owner = HivePath.datasetRoot(Locations.parent(file.path()));
            if (owner.length() > root.length()) {
                throw refusal(verb, root, owner + " is not one of its partitions");
            }
        }
        return snapshot;
    }

    private static DatasetException refusal(String verb, String root, String reason) {
        return new DatasetException(
                "Cannot " + verb + " " + root + ": " + reason + ". Name the folder that the dataset's writers name.");
    }
}
