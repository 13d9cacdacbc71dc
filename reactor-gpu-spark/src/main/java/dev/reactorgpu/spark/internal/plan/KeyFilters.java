package dev.reactorgpu.spark.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.optimizer.DynamicFilterTargets;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Sends the keys of a join's first side to the scans of its other side. A task that has the join itself does that on its own. So a filter is only
 * added, as a semi join, to a scan whose rows would cross an exchange before they reach the join. Thread-safe.
 */
final class KeyFilters {
    private final Map<Plan, List<Filter>> byScan = new HashMap<>();
    private final IdentityHashMap<TableSnapshot, Plan> scanOfSplit = new IdentityHashMap<>();

    /** Ids that no plan's column has, nor any of an executor's own. */
    private final AtomicLong ids = new AtomicLong(Long.MAX_VALUE);

    /** The first side of a join. */
    interface Source {
        /** The values of the keys at these positions, if they are worth sending to this scan. It may wait for stages. */
        Optional<Plan> keys(List<Integer> positions, Plan scan);
    }

    private record Filter(Plan scan, List<Integer> positions, List<Symbol> columns, Source source) {}

    /** Offers keys to the scans below one side of the join, until the result is closed. */
    synchronized Resource offer(JoinNode node, Plan join, int side, Source source) {
        List<Filter> offered = new ArrayList<>();
        DynamicFilterTargets.below(node, join, side).stream()
                .collect(Collectors.groupingBy(DynamicFilterTargets.Target::scan))
                .forEach((scan, targets) -> offered.add(new Filter(
                        scan,
                        targets.stream().map(DynamicFilterTargets.Target::key).toList(),
                        targets.stream()
                                .map(DynamicFilterTargets.Target::column)
                                .toList(),
                        source)));
        offered.forEach(filter ->
                byScan.computeIfAbsent(filter.scan, scan -> new ArrayList<>()).add(filter));
        return () -> withdraw(offered);
    }

    private synchronized void withdraw(List<Filter> filters) {
        filters.forEach(filter -> requireNonNull(byScan.get(filter.scan)).remove(filter));
    }

    /** Says which splits stand for a scan. */
    synchronized void add(Plan scan, List<TableSnapshot> splits) {
        splits.forEach(split -> scanOfSplit.put(split, scan));
    }

    private synchronized List<Filter> filtersOf(TableSnapshot split) {
        Plan scan = scanOfSplit.get(split);
        return scan == null ? List.of() : List.copyOf(byScan.getOrDefault(scan, List.of()));
    }

    Fragment apply(Fragment fragment) {
        Map<Filter, Optional<Plan>> keys = new HashMap<>();
        return new Fragment(
                fragment.tasks().stream()
                        .map(task -> new TaskPlan(apply(task.plan(), keys), task.last()))
                        .toList(),
                fragment.hashed(),
                fragment.bounds());
    }

    /** A scan's own filter stays right above it, where the scan can use it. */
    private Plan apply(Plan plan, Map<Filter, Optional<Plan>> known) {
        if (!((plan.node() instanceof FilterNode ? plan.input(0) : plan).node() instanceof ScanNode scan)) {
            return plan.mapInputs(input -> apply(input, known));
        }
        Plan filtered = plan;
        for (Filter filter : filtersOf(scan.table())) {
            Optional<Plan> keys =
                    known.computeIfAbsent(filter, wanted -> wanted.source.keys(wanted.positions, wanted.scan));
            if (keys.isPresent()) {
                filtered = Plan.of(
                        new JoinNode(
                                JoinKind.SEMI,
                                filter.columns,
                                keys.get().symbols(),
                                false,
                                Term.Literal.TRUE,
                                plan.symbols()),
                        filtered,
                        keys.get());
            }
        }
        return filtered;
    }

    /** Only these columns, under new symbols. The scan may have the old ones, if both read one source. */
    Plan renamed(Plan rows, List<Symbol> keys) {
        Map<Symbol, Term> copies = new LinkedHashMap<>();
        keys.forEach(key -> copies.put(new Symbol(ids.getAndDecrement(), key.label(), key.type()), key));
        return rows.project(new ProjectNode(List.copyOf(copies.keySet()), copies));
    }
}
