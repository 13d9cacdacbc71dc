package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/** Sums up the segments of a cache for the optimizer. */
final class SegmentStatistics {
    /** A column is clustered if the ranges of its segments cover its own no more often than this, relative to their number. */
    private static final double MOST_OVERLAP = 0.5;

    private SegmentStatistics() {}

    static TableStatistics of(List<Field> fields, List<Segment> segments) {
        Map<String, TableStatistics.Range> ranges = new HashMap<>();
        Set<String> clustered = new HashSet<>();
        Map<String, Double> bytes = new HashMap<>();
        Map<String, Double> distinct = new HashMap<>();
        for (int i = 0; i < fields.size(); i++) {
            int position = i;
            String name = fields.get(i).getName();
            List<StoredColumn> parts = segments.stream()
                    .map(segment -> segment.columns().get(position))
                    .toList();
            bytes.put(name, parts.stream().mapToDouble(StoredColumn::plainBytes).sum());
            parts.stream()
                    .flatMap(part -> Stream.ofNullable(part.dictionary()))
                    .forEach(dictionary -> distinct.merge(name, (double) dictionary.rows(), Math::max));
            List<Optional<TableStatistics.Range>> known = parts.stream()
                    .map(StoredColumn::summary)
                    .filter(summary -> summary.nulls() < summary.rows())
                    .map(ColumnSummary::range)
                    .toList();
            if (known.isEmpty() || known.contains(Optional.<TableStatistics.Range>empty())) {
                continue;
            }
            List<TableStatistics.Range> each =
                    known.stream().map(Optional::orElseThrow).toList();
            TableStatistics.Range all =
                    each.stream().reduce(TableStatistics.Range::span).orElseThrow();
            ranges.put(name, all);
            if (each.stream().mapToDouble(TableStatistics.Range::count).sum()
                    <= MOST_OVERLAP * each.size() * all.count()) {
                clustered.add(name);
            }
        }
        return new TableStatistics(
                segments.stream().mapToDouble(Segment::rows).sum(), ranges, clustered, bytes, distinct);
    }
}
