package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a source once for several scans of the same rows and much the same columns, where memory can hold it. */
public final class SharedScans {
    /** The scans together must decode at least this many times what the one scan does. */
    private static final double LEAST_GAIN = 1.5;

    private record Rows(TableSnapshot table, Set<Term> conditions) {}

    private SharedScans() {}

    /**
     * The new shared plans come after the query's own.
     *
     * @param room the most bytes that may wait for slower consumers
     * @param staysAlone the scans that may read far less on their own
     */
    public static Query apply(Query query, double room, Predicate<Plan> staysAlone) {
        Map<Rows, List<Plan>> groups = new LinkedHashMap<>();
        query.walk().forEach(plan -> {
            if (plan.node() instanceof ScanNode scan && !staysAlone.test(plan)) {
                groups.computeIfAbsent(new Rows(scan.table(), Set.copyOf(skipping(scan))), rows -> new ArrayList<>())
                        .add(plan);
            }
        });
        Map<Plan, SharedNode> references = new HashMap<>();
        List<Plan> added = new ArrayList<>();
        double left = room;
        for (List<Plan> scans : groups.values()) {
            RowType all =
                    scans.stream().map(Plan::output).reduce(RowType::union).orElseThrow();
            ScanNode first = (ScanNode) scans.get(0).node();
            TableStatistics statistics = first.table().statistics();
            double apart = scans.stream()
                    .mapToDouble(scan -> statistics.bytes(scan.output()))
                    .sum();
            double bytes = statistics.bytes(all);
            if (bytes > 0 && apart >= LEAST_GAIN * bytes && bytes <= left) {
                left -= bytes;
                SharedNode reference = new SharedNode(query.shared().size() + added.size(), all);
                scans.forEach(scan -> references.put(scan, reference));
                added.add(Plan.of(new ScanNode(first.table(), all, skipping(first), first.rowId())));
            }
        }
        Query replaced = added.isEmpty() ? query : query.map(plan -> replace(plan, references));
        return new Query(replaced.root(), Lists.concat(replaced.shared(), added));
    }

    /** Leaves out the conditions that a filter repeats, and by which the statistics say that hardly anything is skipped. */
    private static List<Term> skipping(ScanNode scan) {
        TableStatistics statistics = scan.table().statistics();
        return Lists.filter(
                scan.conditions(),
                condition -> ColumnPredicate.impliedBy(condition)
                                        .map(scan.table()::pushdown)
                                        .orElseThrow()
                                == TableSnapshot.Pushdown.EXACT
                        || condition.symbols().stream()
                                .map(Symbol::label)
                                .anyMatch(column -> statistics.clustered().contains(column)
                                        || !statistics.ranges().containsKey(column)));
    }

    private static Plan replace(Plan plan, Map<Plan, SharedNode> references) {
        SharedNode reference = references.get(plan);
        return reference == null
                ? plan.mapInputs(input -> replace(input, references))
                : Plan.of(reference).select(plan.symbols());
    }
}
