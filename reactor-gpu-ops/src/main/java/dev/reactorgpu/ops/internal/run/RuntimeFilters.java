package dev.reactorgpu.ops.internal.run;

import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.operator.KeySummary;
import dev.reactorgpu.ops.internal.plan.KeyRoutes;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanHints;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects the joins of one run to the scans that can use their keys. A join is connected before its inputs are lowered. */
final class RuntimeFilters {
    private final IdentityHashMap<Plan, List<ParquetFilter>> byScan = new IdentityHashMap<>();

    /** Who wants to hear of the other side's keys, by their position. */
    Map<Integer, Consumer<KeySummary>> listeners(Plan join, int side) {
        Map<Integer, Consumer<KeySummary>> listeners = new HashMap<>();
        for (KeyRoutes.Route route : KeyRoutes.below(join, side)) {
            List<ParquetFilter> filters = byScan.computeIfAbsent(route.scan(), scan -> new CopyOnWriteArrayList<>());
            Term.Column column = route.column();
            Consumer<KeySummary> listener = keys -> {
                if (keys.values().isEmpty()) {
                    filters.add(ParquetFilter.in(column.name(), List.of()));
                } else {
                    ScanHints.toFilter(keys.on(column)).ifPresent(filters::add);
                }
            };
            listeners.merge(route.key(), listener, Consumer::andThen);
        }
        return listeners;
    }

    /** Takes the scan's list, which grows while the plan runs, or null if no join will add to it. */
    @Nullable
    List<ParquetFilter> take(Plan scan) {
        return byScan.remove(scan);
    }
}
