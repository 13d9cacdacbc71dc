package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.io.internal.filter.IntegerRange;
import dev.reactorgpu.io.internal.schema.Binding;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What the footers say about the row groups that a source would read.
 *
 * @param rows NaN if they were not counted
 * @param limits of the columns for which every row group has some
 * @param clustered the columns whose values tell row groups apart, so that a filter on them may skip many
 * @param bytes an estimate of the decoded size of each stored column whose values vary in size
 */
public record DatasetStatistics(
        double rows, Map<String, IntegerRange> limits, Set<String> clustered, Map<String, Double> bytes)
        implements Serializable {
    public static DatasetStatistics ofRows(double rows) {
        return new DatasetStatistics(rows, Map.of(), Set.of(), Map.of());
    }

    /** Sums up row groups, one after the other. */
    static final class Builder {
        /** The share of a column's range that the average row group may span. */
        private static final double WIDEST_CLUSTER = 0.5;

        private final Map<String, ColumnRange> columns = new HashMap<>();
        private final Set<String> constants = new HashSet<>();
        private final Map<String, Double> bytes = new HashMap<>();
        private long rows;
        private int groups;

        private static final class ColumnRange {
            IntegerRange limits = IntegerRange.NONE;
            double spans;
            int groups;
        }

        void add(RowGroupRead rowGroup) {
            rows += rowGroup.rows();
            groups++;
            rowGroup.layout().constants().stream().map(Field::getName).forEach(constants::add);
            for (Binding stored : rowGroup.layout().stored()) {
                if (Layout.of(stored.target()).width() == 0) {
                    stored.leaves()
                            .forEach(leaf -> bytes.merge(
                                    stored.target().getName(),
                                    RowGroupRead.decodedBytes(
                                            leaf,
                                            rowGroup.footer().chunk(rowGroup.metadata(), leaf.node()),
                                            rowGroup.rows()),
                                    Double::sum));
                }
                IntegerRange limits = stored.node().isLeaf()
                        ? ChunkStatistics.limits(
                                rowGroup.footer(),
                                stored,
                                rowGroup.footer().chunk(rowGroup.metadata(), stored.node()).statistics,
                                rowGroup.rows())
                        : null;
                if (limits != null) {
                    ColumnRange column = columns.computeIfAbsent(stored.target().getName(), name -> new ColumnRange());
                    column.limits = column.limits.union(limits);
                    column.spans += limits.count();
                    column.groups++;
                }
            }
        }

        DatasetStatistics build() {
            List<Map.Entry<String, ColumnRange>> known = columns.entrySet().stream()
                    .filter(column -> column.getValue().groups == groups
                            && column.getValue().limits.count() > 0)
                    .toList();
            Set<String> clustered = new HashSet<>(constants);
            known.stream()
                    .filter(column -> column.getValue().spans / groups
                            <= WIDEST_CLUSTER * column.getValue().limits.count())
                    .forEach(column -> clustered.add(column.getKey()));
            return new DatasetStatistics(
                    (double) rows,
                    known.stream()
                            .collect(Collectors.toUnmodifiableMap(
                                    Map.Entry::getKey, column -> column.getValue().limits)),
                    Set.copyOf(clustered),
                    Map.copyOf(bytes));
        }
    }
}
