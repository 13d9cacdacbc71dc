package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.type.StoredValues;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortField;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** What the planner can learn of a table from its metadata alone. */
final class ManifestStatistics {
    /** The share of a column's range that the average file may span, if a filter on it is to skip many. */
    private static final double WIDEST_CLUSTER = 0.5;

    private ManifestStatistics() {}

    /** Reads no manifest. */
    static TableStatistics ofSummary(TableVersion version) {
        double deleted = version.total(SnapshotSummary.TOTAL_POS_DELETES_PROP);
        double rows = version.total(SnapshotSummary.TOTAL_RECORDS_PROP) - (Double.isNaN(deleted) ? 0 : deleted);
        return new TableStatistics(Math.max(0, rows), Map.of(), arranged(version), Map.of(), Map.of());
    }

    /** Takes files with their statistics. */
    static TableStatistics of(TableVersion version, List<PlannedFile> files) {
        Map<String, TableStatistics.Range> ranges = new HashMap<>();
        Set<String> clustered = new HashSet<>(arranged(version));
        for (NestedField column : version.schema().columns()) {
            List<TableStatistics.Range> each = files.stream()
                    .flatMap(planned -> rangeOf(column, planned.file()).stream())
                    .toList();
            if (!each.isEmpty() && each.size() == files.size()) {
                TableStatistics.Range all =
                        each.stream().reduce(TableStatistics.Range::span).orElseThrow();
                ranges.put(column.name(), all);
                if (each.stream()
                                .mapToDouble(TableStatistics.Range::count)
                                .average()
                                .orElseThrow()
                        <= WIDEST_CLUSTER * all.count()) {
                    clustered.add(column.name());
                }
            }
        }
        double rows = files.stream()
                .mapToDouble(planned -> Math.max(
                        0,
                        planned.file().recordCount()
                                - planned.positionDeletes().stream()
                                        .filter(ContentFileUtil::isFileScoped)
                                        .mapToLong(DeleteFile::recordCount)
                                        .sum()))
                .sum();
        return new TableStatistics(rows, ranges, clustered, Map.of(), Map.of());
    }

    /** The columns by which the table is partitioned or sorted. */
    private static Set<String> arranged(TableVersion version) {
        return Stream.concat(
                        version.metadata().spec().fields().stream().map(PartitionField::sourceId),
                        version.metadata().sortOrder().fields().stream()
                                .limit(1)
                                .map(SortField::sourceId))
                .flatMap(id -> Stream.ofNullable(version.schema().asStruct().field(id)))
                .map(NestedField::name)
                .collect(Collectors.toSet());
    }

    private static Optional<TableStatistics.Range> rangeOf(NestedField column, DataFile file) {
        Long min = bound(column, file.lowerBounds());
        Long max = bound(column, file.upperBounds());
        return min == null || max == null || min > max
                ? Optional.empty()
                : Optional.of(new TableStatistics.Range(min, max));
    }

    private static @Nullable Long bound(NestedField column, @Nullable Map<Integer, ByteBuffer> bounds) {
        ByteBuffer stored = bounds == null ? null : bounds.get(column.fieldId());
        boolean isInteger = switch (column.type().typeId()) {
            case INTEGER, LONG, DECIMAL, DATE, TIMESTAMP, TIMESTAMP_NANO -> true;
            default -> false;
        };
        if (stored == null || !isInteger) {
            return null;
        }
        BigInteger value = StoredValues.integer(Conversions.fromByteBuffer(column.type(), stored));
        return value.bitLength() < Long.SIZE ? Long.valueOf(value.longValue()) : null;
    }
}
