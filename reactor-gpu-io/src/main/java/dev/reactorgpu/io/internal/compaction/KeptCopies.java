package dev.reactorgpu.io.internal.compaction;

import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.FileMetaData;

/** Makes the copies that {@link ReplacedFiles} describes. Thread-safe. */
record KeptCopies(DatasetLocation dataset, Staging staging, SpillStore buffers) {
    private static final long PART_BYTES = Sizes.MIB;

    /** It blocks. */
    Storage.Pending stage(StoredFile file) {
        FileMetaData noRows =
                Footer.read(dataset.storage(), file).metadata().setNum_rows(0).setRow_groups(List.of());
        // Without rows they say nothing, and one that the Parquet structures do not know could not be written.
        noRows.unsetColumn_orders();
        Storage.Staged copy = staging.stage(
                Locations.below(dataset.root(), ReplacedFiles.folderOf(dataset.root(), file)), "0", buffers);
        try {
            for (long offset = 0; offset < file.size(); offset += PART_BYTES) {
                ByteBuffer part = ByteBuffer.allocate((int) Math.min(PART_BYTES, file.size() - offset));
                dataset.storage().read(file, List.of(new Storage.Range(offset, part)));
                copy.write(offset, List.of(part.clear()));
            }
            copy.write(file.size(), List.of(Footer.serialize(noRows)));
            return copy.finish();
        } catch (RuntimeException e) {
            copy.abandon();
            throw e;
        }
    }
}
