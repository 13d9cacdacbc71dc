package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.io.internal.filter.IntegerRange;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.schema.Binding;
import java.io.Serializable;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ColumnMetaData;

/**
 * What the footers say about the row groups that a source would read.
 *
 * @param rows NaN if they were not counted
 * @param limits of the columns for which every row group has some
 * @param clustered the columns whose values tell row groups apart, so that a filter on them may skip many
 * @param bytes an estimate of the decoded size of each stored column whose values vary in size
 * @param distinct a rough count of the different values, for such columns that have few
 */
public record DatasetStatistics(
        double rows,
        Map<String, IntegerRange> limits,
        Set<String> clustered,
        Map<String, Double> bytes,
        Map<String, Double> distinct)
        implements Serializable {
    public static DatasetStatistics ofRows(double rows) {
        return new DatasetStatistics(rows, Map.of(), Set.of(), Map.of(), Map.of());
    }

    /** Sums up row groups, one after the other. */
    static final class Builder {
        /** The share of a column's range that the average row group may span. */
        private static final double WIDEST_CLUSTER = 0.5;

        /** With so many rows for each entry of a dictionary, one row group probably has all values. */
        private static final int LEAST_REPEATS = 20;

        private static final int USUAL_PAGE_HEADER = 14;
        private static final int USUAL_TEXT = 8;

        private final Map<String, ColumnRange> columns = new HashMap<>();
        private final Set<String> constants = new HashSet<>();
        private final Map<String, Double> bytes = new HashMap<>();
        private final Map<String, DoubleSummaryStatistics> dictionaries = new HashMap<>();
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
                if (stored.node().isLeaf() && Layout.of(stored.target()).width() == 0) {
                    dictionaries
                            .computeIfAbsent(stored.target().getName(), name -> new DoubleSummaryStatistics())
                            .accept(dictionaryEntries(rowGroup.footer().chunk(rowGroup.metadata(), stored.node())));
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

        /** Footers do not count them, but give the size of their page. It is NaN without one. */
        private static double dictionaryEntries(ColumnMetaData chunk) {
            long page = chunk.data_page_offset - Footer.start(chunk);
            double text = RowGroupRead.textBytes(chunk) < 0
                    ? USUAL_TEXT
                    : (double) RowGroupRead.textBytes(chunk) / Math.max(1, chunk.num_values);
            return page <= 0 ? Double.NaN : Math.max(1, (page - USUAL_PAGE_HEADER) / (Integer.BYTES + text));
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
                    Map.copyOf(bytes),
                    dictionaries.entrySet().stream()
                            .filter(column -> LEAST_REPEATS * column.getValue().getSum() <= rows)
                            .collect(Collectors.toUnmodifiableMap(
                                    Map.Entry::getKey,
                                    column -> column.getValue().getMax())));
        }
    }
}
