package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads a large table once where a query joins it several times with the same few rows of another table, as a correlated aggregate over
 * the outer query's own table does. The rows that match become a shared plan. It needs pruned columns.
 */
final class SharedMatches {
    private static final double MOST_KEPT = 0.1;

    /** The rows of a source that meet a condition, and one of their columns. */
    private record KeyedRows(TableSnapshot table, Set<Term> conditions, Symbol key) {}

    /** A join's input that only filters and renames the columns of a scan. */
    private record Input(Plan plan, ScanNode scan, List<Term> filter, Symbol key) {
        static Optional<Input> of(Plan input, Symbol inputKey) {
            Plan below = input;
            Symbol key = inputKey;
            while (below.isSelection()) {
                key = (Symbol) ((ProjectNode) below.node()).definition(key);
                below = below.input(0);
            }
            List<Term> filter = List.of();
            if (below.node() instanceof FilterNode node && node.has(UnaryNode.Trait.NEVER_FAILS)) {
                filter = Conditions.split(node.condition());
                below = below.input(0);
            }
            return below.node() instanceof ScanNode scan
                            && scan.can(TableSnapshot.Capability.REREAD)
                            && scan.rowId() == null
                    ? Optional.of(new Input(input, scan, filter, key))
                    : Optional.empty();
        }

        KeyedRows rows() {
            return new KeyedRows(
                    scan.table(),
                    Lists.concat(scan.conditions(), filter).stream()
                            .map(Term::withoutSources)
                            .collect(Collectors.toSet()),
                    key);
        }

        /** Whether the keys of some other join may let the scan skip most of the source. */
        boolean maySkipByOtherKeys() {
            Set<String> clustered = scan.table().statistics().clustered();
            return scan.columns().symbols().stream()
                    .anyMatch(column -> !column.equals(key) && clustered.contains(column.label()));
        }

        Plan read(RowType columns) {
            return Plan.of(scan.withColumns(columns)).filter(filter);
        }
    }

    private record Match(JoinKind kind, Input large, Input small) {}

    private SharedMatches() {}

    /** Only the root is searched, since a shared plan must come before those that use it. */
    static Query apply(Query query, PlanEstimator estimator) {
        Map<List<KeyedRows>, List<Match>> groups = new LinkedHashMap<>();
        query.root()
                .walk()
                .flatMap(plan -> match(plan, estimator).stream())
                .forEach(match -> groups.computeIfAbsent(
                                List.of(match.large.rows(), match.small.rows()), rows -> new ArrayList<>())
                        .add(match));
        List<Plan> shared = new ArrayList<>(query.shared());
        Map<Plan, SharedNode> references = new HashMap<>();
        for (List<Match> matches : groups.values()) {
            // Each inner join stays, so the shared plan must take the place of a semi join to be no extra work.
            if (matches.size() > 1 && matches.stream().anyMatch(match -> match.kind == JoinKind.SEMI)) {
                Plan rows = matchingRows(matches);
                SharedNode reference = new SharedNode(shared.size(), rows.output());
                matches.forEach(match -> references.put(match.large.plan, reference));
                shared.add(rows);
            }
        }
        return references.isEmpty() ? query : new Query(replace(query.root(), references), shared);
    }

    private static Optional<Match> match(Plan plan, PlanEstimator estimator) {
        if (!(plan.node() instanceof JoinNode join)
                || (join.kind() != JoinKind.INNER && join.kind() != JoinKind.SEMI)
                || join.nullsMatch()
                || join.leftKeys().size() != 1
                || !join.condition().equals(Term.Literal.TRUE)) {
            return Optional.empty();
        }
        List<Input> inputs = IntStream.of(0, 1)
                .mapToObj(side -> Input.of(plan.input(side), join.keys(side).get(0)))
                .flatMap(Optional::stream)
                .toList();
        if (inputs.size() < 2
                || inputs.get(0).scan.table().equals(inputs.get(1).scan.table())) {
            return Optional.empty();
        }
        int side =
                join.kind() == JoinKind.SEMI || estimator.rows(plan.input(0)) >= estimator.rows(plan.input(1)) ? 0 : 1;
        Input large = inputs.get(side);
        return estimator.rows(plan) <= MOST_KEPT * estimator.rows(large.plan) && !large.maySkipByOtherKeys()
                ? Optional.of(new Match(join.kind(), large, inputs.get(1 - side)))
                : Optional.empty();
    }

    /** The rows of the large table that have a match, with the columns that any of the joins reads. */
    private static Plan matchingRows(List<Match> matches) {
        Input large = matches.get(0).large;
        Input small = matches.get(0).small;
        RowType columns = matches.stream()
                .map(match -> match.large.scan.columns())
                .reduce(RowType::union)
                .orElseThrow();
        RowType keyColumns = matches.stream()
                .map(match -> match.small.scan.columns())
                .min(Comparator.comparingDouble(RowType::rowBytes))
                .orElseThrow();
        return Plan.of(
                new JoinNode(
                        JoinKind.SEMI,
                        List.of(large.key),
                        List.of(small.key),
                        false,
                        Term.Literal.TRUE,
                        columns.symbols()),
                large.read(columns),
                small.read(keyColumns).select(List.of(small.key)));
    }

    private static Plan replace(Plan plan, Map<Plan, SharedNode> references) {
        SharedNode reference = references.get(plan);
        if (reference != null) {
            return readFrom(reference, plan);
        }
        Plan below = plan.mapInputs(input -> replace(input, references));
        // The shared plan has done a semi join's whole work.
        return plan.node() instanceof JoinNode join
                        && join.kind() == JoinKind.SEMI
                        && references.containsKey(plan.input(0))
                ? below.input(0).select(plan.symbols())
                : below;
    }

    private static Plan readFrom(SharedNode reference, Plan input) {
        return input.isSelection()
                ? input.mapInputs(below -> readFrom(reference, below))
                : Plan.of(reference).select(input.symbols());
    }
}
