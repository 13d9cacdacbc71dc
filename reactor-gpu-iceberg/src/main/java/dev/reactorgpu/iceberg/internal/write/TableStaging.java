package dev.reactorgpu.iceberg.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableStorage;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.write.StagedFiles;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where one writer's files wait. They are moved to their places just before a commit, and until that no reader of the table knows of them.
 * A file in the staging folder says that the writer is open. Its methods block.
 *
 * @param layouts it is not asked before the first file is begun
 */
record TableStaging(Supplier<@Nullable TableLayout> layouts, String writer) implements Staging, Resource {
    private static final Logger LOG = LoggerFactory.getLogger(TableStaging.class);
    private static final int THREADS = 16;

    /** A file in its place, with its location as the table's metadata will spell it. */
    record Published(String location, StagedFiles.File staged, Metrics metrics, List<Long> rowGroupOffsets) {}

    private TableLayout layout() {
        return requireNonNull(layouts.get());
    }

    /** It is not hidden, so that a table's removal of orphan files finds what a killed writer left. */
    private String folder() {
        return layout().dataRoot() + "/staging-" + writer;
    }

    private String marker() {
        return folder() + "/open";
    }

    void open() {
        layout().storage().touch(marker());
    }

    @Override
    public Storage.Staged stage(String relativeFolder, String name, SpillStore buffers) {
        return stage(relativeFolder, List.of(), name, buffers);
    }

    @Override
    public Storage.Staged stage(
            String relativeFolder, List<@Nullable String> keyValues, String name, SpillStore buffers) {
        String path = TableStorage.path(layout().location(keyValues, writer + "-" + name + ".parquet"));
        return layout().storage().stage(path, folder(), buffers);
    }

    private boolean hasEnded() {
        return layouts.get() != null && layout().storage().find(marker()) == null;
    }

    @Override
    public void requireVisible() {
        if (hasEnded()) {
            throw new DatasetException("This process does not see the write to " + folder()
                    + ". It has ended, or the table is not on storage that all processes share.");
        }
    }

    @Override
    public void discardIfEnded() {
        if (hasEnded()) {
            layout().storage().discardStaged(layout().dataRoot(), folder());
        }
    }

    /** Makes the files durable in their places, and describes them. If that fails, it removes them. */
    List<Published> publish(List<StagedFiles.File> files, MetricsConfig config) {
        Storage storage = layout().storage();
        try {
            List<Published> published = Parallel.map(files, THREADS, file -> {
                storage.publish(file.pending(), folder());
                Footer footer = Footer.read(storage, StoredFile.immutable(file.path(), file.bytes()));
                String location = layout().location(file.keyValues(), Locations.name(file.path()));
                // A table's own provider might give another location each time.
                return new Published(
                        TableStorage.path(location).equals(file.path()) ? location : file.path(),
                        file,
                        FileMetrics.of(footer, layout().schema(), config),
                        footer.metadata().row_groups.stream()
                                .map(group -> group.file_offset)
                                .toList());
            });
            List<String> folders = files.stream()
                    .flatMap(file -> Stream.iterate(
                            Locations.parent(file.path()),
                            inner -> inner.startsWith(Locations.parent(layout().dataRoot())) && !inner.isEmpty(),
                            Locations::parent))
                    .distinct()
                    .toList();
            Parallel.forEach(folders, THREADS, storage::syncFolder);
            return published;
        } catch (RuntimeException e) {
            delete(files.stream().map(StagedFiles.File::path).toList());
            throw e;
        }
    }

    List<DataFile> publishData(List<StagedFiles.File> files, MetricsConfig config) {
        PartitionSpec spec = layout().spec();
        return publish(files, config).stream()
                .map(file -> {
                    DataFiles.Builder data = DataFiles.builder(spec)
                            .withPath(file.location)
                            .withFormat(FileFormat.PARQUET)
                            .withFileSizeInBytes(file.staged.bytes())
                            .withSplitOffsets(file.rowGroupOffsets)
                            .withMetrics(file.metrics);
                    return (spec.isPartitioned()
                                    ? data.withPartition(PartitionKeys.parse(spec, file.staged.keyValues()))
                                    : data)
                            .build();
                })
                .toList();
    }

    /** Runs a commit of these new files, and deletes them if it is known not to have taken effect. */
    boolean deletingUnless(List<? extends ContentFile<?>> files, BooleanSupplier commits) {
        boolean mayBeCommitted = true;
        try {
            mayBeCommitted = commits.getAsBoolean();
            return mayBeCommitted;
        } catch (RuntimeException e) {
            mayBeCommitted = SnapshotCommit.isUnknown(e);
            throw e;
        } finally {
            if (!mayBeCommitted) {
                delete(files.stream()
                        .map(file -> TableStorage.path(file.location()))
                        .distinct()
                        .toList());
            }
        }
    }

    private void delete(List<String> paths) {
        tidy(() -> Parallel.forEach(paths, THREADS, layout().storage()::delete));
    }

    @Override
    public void close() {
        tidy(() -> {
            layout().storage().delete(marker());
            layout().storage().discardStaged(layout().dataRoot(), folder());
        });
    }

    /** Files that no snapshot names do no harm, so this must not hide how the write ended. */
    private void tidy(Runnable removal) {
        try {
            removal.run();
        } catch (DatasetException e) {
            LOG.warn("A write to the table {} has left orphan files.", layout().name(), e);
        }
    }
}
