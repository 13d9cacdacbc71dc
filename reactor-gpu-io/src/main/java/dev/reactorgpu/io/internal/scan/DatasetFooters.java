package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.internal.commit.ReadSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One look at a source for one query. It keeps the footers, so that the query's scans need not list the files or read a
 * footer again. Immutable.
 */
public final class DatasetFooters {
    /** The footers of 200,000 column chunks take about 100 MB, and they may have an eighth of the heap. */
    static final long MOST_CHUNKS = Math.min(200_000, Runtime.getRuntime().maxMemory() / 8 / 500);

    private static final int FEW_FILES = 256;
    private static final int MOST_FILES_IN_SPLIT = 1024;

    private final ParquetDataset dataset;
    private final DatasetStatistics statistics;
    private final @Nullable List<RowGroupRead> rowGroups;
    private final @Nullable RowIds rowIds;

    private DatasetFooters(
            ParquetDataset dataset, DatasetStatistics statistics, @Nullable List<RowGroupRead> rowGroups) {
        this(
                dataset,
                statistics,
                rowGroups,
                Optional.ofNullable(rowGroups)
                        .map(RowIds::new)
                        .filter(RowIds::areDistinct)
                        .orElse(null));
    }

    private DatasetFooters(
            ParquetDataset dataset,
            DatasetStatistics statistics,
            @Nullable List<RowGroupRead> rowGroups,
            @Nullable RowIds rowIds) {
        this.dataset = dataset;
        this.statistics = statistics;
        this.rowGroups = rowGroups;
        this.rowIds = rowIds;
    }

    /** Blocks. For more than so many files, it reads the footers only if a scan would hardly read fewer. If they are {@code cached}, they stay in this process. */
    public static DatasetFooters of(
            ParquetScanSpec spec, ReadSet.ListingListener listener, int mostFiles, boolean cached) {
        return of(
                new ParquetDataset(
                        spec, listener, Math.max(mostFiles, FEW_FILES), cached ? FooterCache.ON_CLUSTER : null),
                mostFiles);
    }

    /**
     * The same for a task's split, whose footers stay in this process for later tasks. Empty if its files are arranged in groups, since a scan by footers may
     * change their order.
     */
    public static Optional<DatasetFooters> ofSplit(ParquetScanSpec spec) {
        return requireNonNull(spec.split()).groupedBy().isEmpty()
                ? Optional.of(of(ParquetDataset.ofSplit(spec), MOST_FILES_IN_SPLIT))
                : Optional.empty();
    }

    private static DatasetFooters of(ParquetDataset dataset, int mostFiles) {
        DatasetFooters firstOnly = new DatasetFooters(dataset, DatasetStatistics.ofRows(Double.NaN), null);
        try {
            return dataset.fileCount() <= mostFiles || isSmall(dataset) ? ofAllFooters(dataset) : firstOnly;
        } catch (GpuException e) {
            // The fault may be in a file or a column that the query never reads. If not, its scan reports it.
            return firstOnly;
        }
    }

    /** A filter on partition keys might skip most files unread. */
    private static boolean isSmall(ParquetDataset dataset) {
        if (dataset.fileCount() == 1) {
            return true;
        }
        List<RowGroupRead> first = dataset.fileCount() <= FEW_FILES ? dataset.rowGroups(0, 1) : List.of();
        return !first.isEmpty()
                && first.get(0).file().keys().isEmpty()
                && chunks(first) * dataset.fileCount() <= MOST_CHUNKS;
    }

    private static long chunks(List<RowGroupRead> rowGroups) {
        return rowGroups.stream()
                .mapToLong(rowGroup -> rowGroup.metadata().columns.size())
                .sum();
    }

    private static DatasetFooters ofAllFooters(ParquetDataset dataset) {
        DatasetStatistics.Builder statistics = new DatasetStatistics.Builder();
        List<RowGroupRead> kept = new ArrayList<>();
        long chunks = 0;
        for (int from = 0; from < dataset.fileCount(); from += dataset.filesAtOnce()) {
            List<RowGroupRead> some =
                    dataset.rowGroups(from, Math.min(dataset.fileCount(), from + dataset.filesAtOnce()));
            some.forEach(statistics::add);
            chunks += chunks(some);
            kept.addAll(chunks <= MOST_CHUNKS ? some : List.of());
        }
        return new DatasetFooters(dataset, statistics.build(), chunks <= MOST_CHUNKS ? kept : null);
    }

    public Schema schema() {
        return dataset.schema();
    }

    /** The files that it found. Scans that read these agree with each other and with the statistics, whatever is appended. */
    public Split listing() {
        return dataset.listing();
    }

    /** The same, but scans leave out the other files. It must be complete. */
    public DatasetFooters only(Set<String> paths) {
        return new DatasetFooters(
                dataset,
                statistics,
                rowGroups().stream()
                        .filter(rowGroup -> paths.contains(rowGroup.file().path()))
                        .toList(),
                rowIds);
    }

    public DatasetStatistics statistics() {
        return statistics;
    }

    /** Whether it has all row groups, and so can be read. */
    public boolean isComplete() {
        return rowGroups != null;
    }

    /** Whether its rows can be read with {@link RowIds}, and again by them. */
    public boolean hasRowIds() {
        return rowIds != null;
    }

    /** How many stretches of no more than so many rows its row groups make. */
    public long stretches(int rows) {
        return rowGroups().stream()
                .mapToLong(rowGroup -> (rowGroup.rows() - 1) / rows + 1)
                .sum();
    }

    RowIds rowIds() {
        return requireNonNull(rowIds);
    }

    ParquetDataset dataset() {
        return dataset;
    }

    List<RowGroupRead> rowGroups() {
        return requireNonNull(rowGroups);
    }
}
