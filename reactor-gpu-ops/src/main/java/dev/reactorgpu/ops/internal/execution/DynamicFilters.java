package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.operator.EarlyCheck;
import dev.reactorgpu.ops.internal.operator.KeyLookup;
import dev.reactorgpu.ops.internal.operator.KeySummary;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.ResidentSnapshot;
import dev.reactorgpu.ops.internal.optimizer.DynamicFilterTargets;
import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.optimizer.ThresholdTarget;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.Threshold;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.RowCheck;
import dev.reactorgpu.ops.internal.source.ScanHints;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Connects the filters, joins and tops of one run to the scans that can use what they know. Each is connected before the operators below it
 * are made.
 */
final class DynamicFilters {
    /** A filter that is expected to keep more is not worth a trial. */
    private static final double MOST_KEPT = 0.75;

    private final Map<Plan, Known> byScan = new HashMap<>();

    /** What one scan is told. The lists and the threshold change while the plan runs. */
    private static final class Known {
        final List<ColumnPredicate> keys = new CopyOnWriteArrayList<>();
        final List<RowCheck> tests = new CopyOnWriteArrayList<>();
        volatile Optional<ColumnPredicate> threshold = Optional.empty();
        List<Term> textConditions = List.of();
        ScanHints.@Nullable Preference preference;
        boolean expectsFilters;
        boolean expectsTests;
    }

    private Known known(Plan scan) {
        return byScan.computeIfAbsent(scan, unused -> new Known());
    }

    /** Who wants to hear of the other side's keys, by their position. */
    Map<Integer, Consumer<KeySummary>> listeners(JoinNode join, Plan plan, int side) {
        Map<Integer, Consumer<KeySummary>> listeners = new HashMap<>();
        for (DynamicFilterTargets.Target target : DynamicFilterTargets.below(join, plan, side)) {
            if (target.isClustered()) {
                Known known = known(target.scan());
                known.expectsFilters = true;
                Consumer<KeySummary> listener = keys ->
                        ColumnPredicate.impliedBy(keys.on(target.column())).ifPresent(known.keys::add);
                listeners.merge(target.key(), listener, Consumer::andThen);
            }
        }
        return listeners;
    }

    /** Who wants the other side's hash table. */
    List<KeyLookup> lookups(JoinNode join, Plan plan, int side) {
        Map<Plan, List<Symbol>> keysByScan = new LinkedHashMap<>();
        DynamicFilterTargets.below(join, plan, side)
                .forEach(target -> keysByScan
                        .computeIfAbsent(target.scan(), scan -> new ArrayList<>())
                        .add(target.column()));
        List<KeyLookup> lookups = new ArrayList<>();
        keysByScan.forEach((scan, keys) -> {
            if (keys.size() == join.keys(side).size() && mayTestFirst(scan, keys)) {
                Known known = known(scan);
                known.expectsTests = true;
                lookups.add(new KeyLookup(
                        keys, ((ScanNode) scan.node()).table().statistics().rows(), known.tests::add));
            }
        });
        return lookups;
    }

    /** Whether the plan is a scan that reads more than these columns, and could read them on their own. */
    private static boolean mayTestFirst(Plan plan, Collection<Symbol> columns) {
        return plan.node() instanceof ScanNode scan
                && scan.table().fetcher().isPresent()
                && !(scan.table() instanceof ResidentSnapshot)
                && !columns.isEmpty()
                && scan.columns().symbols().stream().anyMatch(column -> !columns.contains(column));
    }

    /** Whether the filter's input is a scan that will try reading its columns first. */
    static boolean isTestedFirst(FilterNode filter, Plan plan, PlanEstimator estimator) {
        return mayTestFirst(plan.input(0), filter.condition().symbols())
                && estimator.selectivity(filter, plan) <= MOST_KEPT;
    }

    void connect(OperatorContext context, FilterNode filter, Plan plan, PlanEstimator estimator) {
        Plan scan = plan.input(0);
        Term condition = filter.condition();
        if (scan.node() instanceof ScanNode) {
            Known known = known(scan);
            known.textConditions = Lists.filter(Conditions.split(condition), DynamicFilters::needsDictionary);
            if (isTestedFirst(filter, plan, estimator)) {
                known.expectsTests = true;
                known.tests.add(EarlyCheck.of(context, condition, estimator.selectivity(filter, plan)));
            }
        }
    }

    /** Whether it is on one column of text, and more than a source understands by itself. */
    private static boolean needsDictionary(Term condition) {
        Set<Symbol> columns = condition.symbols();
        return columns.size() == 1
                && !condition.canFail()
                && columns.iterator().next().type().is(ValueType.Kind.STRING)
                && ColumnPredicate.of(condition).isEmpty();
    }

    /** Who wants to hear of a top's threshold, if anyone. */
    @Nullable
    Consumer<Threshold> thresholds(SortNode top, Plan plan) {
        Consumer<Threshold> all = null;
        for (ThresholdTarget target : ThresholdTarget.below(top, plan)) {
            Known known = known(target.scan());
            known.expectsFilters = true;
            known.preference = new ScanHints.Preference(
                    target.column(), top.order().orders().get(0));
            Consumer<Threshold> listener =
                    threshold -> known.threshold = threshold.on(target.column()).flatMap(ColumnPredicate::impliedBy);
            all = all == null ? listener : all.andThen(listener);
        }
        return all;
    }

    ScanHints of(Plan scan) {
        Known known = byScan.get(scan);
        return known == null
                ? ScanHints.NONE
                : new ScanHints(
                        known.expectsFilters
                                ? () -> Stream.concat(known.keys.stream(), known.threshold.stream())
                                        .toList()
                                : null,
                        known.preference,
                        known.textConditions,
                        known.expectsTests ? () -> known.tests : null);
    }
}
