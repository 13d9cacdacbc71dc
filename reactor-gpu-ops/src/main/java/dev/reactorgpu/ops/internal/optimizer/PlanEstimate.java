package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a plan's rows are probably like.
 *
 * @param rows NaN if that depends on a source without statistics
 * @param domains for each column, what is known of it, or null
 */
record PlanEstimate(double rows, Function<Symbol, @Nullable Domain> domains) {

    /**
     * The values that a column is drawn from. Dropping rows leaves it as it is, so that the rows which are left of a table of keys, over
     * its domain, are the fraction of references that still find their key.
     *
     * @param values at most how many differ
     * @param tableRows the rows of the table that it comes from, which also bound any combination of that table's columns
     */
    record Domain(double values, double tableRows, TableStatistics.@Nullable Range range) {}

    static PlanEstimate ofRows(double rows) {
        return new PlanEstimate(rows, column -> null);
    }

    /** Works a domain out when it is first asked for. Few columns ever are. */
    static PlanEstimate of(double rows, Function<Symbol, @Nullable Domain> domains) {
        Map<Symbol, Domain> known = new HashMap<>();
        return new PlanEstimate(rows, column -> known.computeIfAbsent(column, domains));
    }

    Domain domain(Symbol column) {
        Domain domain = domains.apply(column);
        return domain != null ? domain : new Domain(rows, rows, null);
    }

    /** At most how many combinations of these columns differ. */
    double combinations(Collection<Symbol> columns) {
        double product = 1;
        for (Symbol column : columns) {
            product *= Math.max(1, domain(column).values);
        }
        return Math.min(product, largestTable(columns));
    }

    private double largestTable(Collection<Symbol> columns) {
        return columns.stream().mapToDouble(column -> domain(column).tableRows).reduce(Math.max(1, rows), Math::max);
    }

    /** Whether it is text whose values have been counted. */
    boolean hasFewTexts(Symbol column) {
        return column.type().is(ValueType.Kind.STRING) && domain(column).values < domain(column).tableRows;
    }

    private double leastCombinations(List<Symbol> columns) {
        return columns.stream()
                .map(this::domain)
                .mapToDouble(this::leastValues)
                .max()
                .orElse(1);
    }

    /** A column with far more rows than its range has values probably takes all of those, and one with just as many numbers its rows. */
    private double leastValues(Domain domain) {
        if (domain.range == null) {
            return 1;
        } else if (2 * domain.values <= domain.tableRows) {
            return domain.values;
        }
        return domain.range.count() == domain.tableRows ? Math.min(rows, domain.values) : 1;
    }

    PlanEstimate withRows(double count) {
        return new PlanEstimate(count, domains);
    }

    /** Takes the keys of both sides to be drawn from one domain, whose size each side bounds. */
    double keys(List<Symbol> own, PlanEstimate other, List<Symbol> others) {
        // A few texts on one side are only some of the many on the other.
        if (IntStream.range(0, own.size()).anyMatch(i -> hasFewTexts(own.get(i)) != other.hasFewTexts(others.get(i)))) {
            return Math.min(largestTable(own), other.largestTable(others));
        }
        return Math.max(
                Math.min(combinations(own), other.combinations(others)),
                Math.max(leastCombinations(own), other.leastCombinations(others)));
    }

    PlanEstimate join(PlanEstimate right, JoinNode join, RowType rightColumns) {
        double keys = keys(join.leftKeys(), right, join.rightKeys());
        PlanEstimate both = of(
                rows * right.rows, column -> (rightColumns.contains(column) ? right.domains : domains).apply(column));
        double pairs = both.rows / keys * Selectivity.of(join.condition(), both);
        double matched = Math.min(rows, pairs);
        return switch (join.kind()) {
            case INNER, SCALAR -> both.withRows(pairs);
            case LEFT -> both.withRows(Math.max(pairs, rows));
            case RIGHT -> both.withRows(Math.max(pairs, right.rows));
            case FULL -> both.withRows(Math.max(pairs, Math.max(rows, right.rows)));
            // Without the other side's size, neither is known to drop anything.
            case SEMI -> withRows(Double.isNaN(matched) ? rows : matched);
            case ANTI -> withRows(Double.isNaN(matched) ? rows : rows - matched / 2);
        };
    }
}
