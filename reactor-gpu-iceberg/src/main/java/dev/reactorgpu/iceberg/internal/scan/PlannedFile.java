package dev.reactorgpu.iceberg.internal.scan;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.io.CloseableIterable;

/** A data file, and the delete files that apply to it. */
public record PlannedFile(DataFile file, List<DeleteFile> deletes) {
    /** The files of a version that may have rows which pass the filter. It reads only the manifests that may list such files, and blocks. */
    public static List<PlannedFile> plan(TableVersion version, Expression filter, boolean withStatistics) {
        if (version.snapshot() == null) {
            return List.of();
        }
        TableScan scan = version.newScan().filter(filter);
        List<PlannedFile> files = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks = (withStatistics ? scan.includeColumnStats() : scan).planFiles()) {
            tasks.forEach(task -> files.add(new PlannedFile(task.file(), task.deletes())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Manifests are read side by side, so the order would otherwise differ from run to run.
        files.sort(Comparator.<PlannedFile>comparingLong(
                        planned -> requireNonNullElse(planned.file.dataSequenceNumber(), 0L))
                .thenComparing(planned -> planned.file.location()));
        return files;
    }

    /** Those of some files that may have rows which pass the filter, by their partitions and statistics. */
    static List<PlannedFile> matching(TableVersion version, List<PlannedFile> files, Expression filter) {
        if (filter.op() == Expression.Operation.TRUE) {
            return files;
        }
        InclusiveMetricsEvaluator metrics =
                new InclusiveMetricsEvaluator(version.metadata().schema(), filter);
        Map<Integer, Evaluator> partitions = new HashMap<>();
        Function<Integer, Evaluator> evaluator = id -> {
            PartitionSpec spec = version.metadata().spec(id);
            return new Evaluator(
                    spec.partitionType(), Projections.inclusive(spec).project(filter));
        };
        return files.stream()
                .filter(planned -> partitions
                                .computeIfAbsent(planned.file.specId(), evaluator)
                                .eval(planned.file.partition())
                        && metrics.eval(planned.file))
                .toList();
    }

    /** Those that name positions, deletion vectors among them. */
    public List<DeleteFile> positionDeletes() {
        return deletes.stream()
                .filter(delete -> delete.content() == FileContent.POSITION_DELETES)
                .toList();
    }
}
