package dev.reactorgpu.ops.internal.source.parquet;

import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.scan.DatasetFooters;
import dev.reactorgpu.io.internal.scan.DatasetStatistics;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.HashMap;
import java.util.Map;
import reactor.core.publisher.Mono;

/** Reads only the columns that a plan needs, and skips the folders and row groups that its conditions rule out. */
public record ParquetTableSource(ParquetSource source) implements TableSource {
    /** The footers of so many files take little time beside a scan that a top could have spared. */
    private static final int MOST_FILES_FOR_TOP = 1024;

    /** Counting the rows takes every footer. Where the plan does not need the count, they are read only if they are few. */
    @Override
    public Mono<TableSnapshot> open(Options options) {
        int mostFiles = options.needsStatistics() ? Integer.MAX_VALUE : options.mayHaveTop() ? MOST_FILES_FOR_TOP : 0;
        return IoInternals.footers(source, mostFiles, options.onCluster())
                .map(footers -> new ParquetSnapshot(
                        IoInternals.reading(source, footers.listing()),
                        footers.schema(),
                        statistics(footers),
                        footers.isComplete() ? footers : null));
    }

    public static TableStatistics statistics(DatasetFooters footers) {
        DatasetStatistics found = footers.statistics();
        Map<String, TableStatistics.Range> ranges = new HashMap<>();
        found.limits()
                .forEach((column, limits) -> ranges.put(column, new TableStatistics.Range(limits.min(), limits.max())));
        return new TableStatistics(found.rows(), ranges, found.clustered(), found.bytes(), found.distinct());
    }
}
