package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reorders joins greedily: the next is the one with the least product of its rows and of the fraction of its larger input that those
 * are. The estimates are rough, so the written order stays unless the new one looks clearly cheaper.
 */
final class JoinOrder {
    /** The search is cubic. */
    private static final int MOST_JOINS = 24;

    private static final double LEAST_GAIN = 1.2;

    /** Looking a row up costs about this much of making or hashing one. */
    private static final double PROBE_COST = 0.1;

    /** A build side is held, and on a cluster copied, with its columns. A row counts once for each so many bytes. */
    private static final double NARROW_ROW_BYTES = 16;

    private final PlanEstimator estimator;

    JoinOrder(PlanEstimator estimator) {
        this.estimator = estimator;
    }

    /** The new joins pass on all their columns, so those need pruning again. */
    Plan apply(Plan plan) {
        if (JoinGraph.isMovable(plan)) {
            JoinGraph graph = new JoinGraph(plan, MOST_JOINS);
            double written = cost(graph, plan, Set.copyOf(plan.symbols()));
            if (graph.joins.size() > 1
                    && graph.joins.size() <= MOST_JOINS
                    && LEAST_GAIN * leastCost(graph) < written
                    && graph.isUnambiguous()) {
                Optional<Plan> cheaper = new Search(graph)
                        .run()
                        .filter(greedy ->
                                LEAST_GAIN * cost(new JoinGraph(greedy, MOST_JOINS), greedy, Set.copyOf(plan.symbols()))
                                        < written);
                if (cheaper.isPresent()) {
                    return cheaper.get().mapInputs(this::apply).select(plan.symbols());
                }
            }
        }
        return plan.mapInputs(this::apply);
    }

    private double rows(Plan plan) {
        return estimator.estimate(plan).rows();
    }

    /** Every row is at least looked up. It is NaN if a size is unknown, and then the order stays. */
    private double leastCost(JoinGraph graph) {
        return PROBE_COST * graph.tables.stream().mapToDouble(this::rows).sum();
    }

    /** The cost of the graph's joins within a plan, of whose columns only some are used above it. */
    private double cost(JoinGraph graph, Plan plan, Set<Symbol> used) {
        if (!graph.joins.contains(plan)) {
            return graph.tables.contains(plan) ? 0 : cost(graph, plan.input(0), used);
        }
        JoinNode join = (JoinNode) plan.node();
        Set<Symbol> read = new HashSet<>(used);
        read.addAll(join.reads());
        Plan left = plan.input(0);
        Plan right = plan.input(1);
        return rows(plan)
                + Math.min(
                        buildCost(left, read) + PROBE_COST * rows(right),
                        buildCost(right, read) + PROBE_COST * rows(left))
                + cost(graph, left, read)
                + (join.kind() == JoinKind.INNER ? cost(graph, right, read) : 0);
    }

    private double buildCost(Plan side, Set<Symbol> read) {
        RowType held = side.output().select(Lists.filter(side.symbols(), read::contains));
        return rows(side) * Math.max(1, held.rowBytes() / NARROW_ROW_BYTES);
    }

    /** A join that could come next, and the written one that it stands for unless it is an inner join. */
    private record Move(Plan join, List<Plan> subtrees, List<Plan> tests) {}

    private final class Search {
        private final JoinGraph graph;
        private final List<Plan> subtrees;
        private final List<Plan> tests;

        Search(JoinGraph graph) {
            this.graph = graph;
            subtrees = new ArrayList<>(graph.tables);
            tests = new ArrayList<>(graph.tests);
        }

        /** Gives nothing if keys do not link all the tables. */
        Optional<Plan> run() {
            while (subtrees.size() > 1 || !tests.isEmpty()) {
                List<Move> moves = moves();
                if (moves.isEmpty()) {
                    return Optional.empty();
                }
                Move best = Collections.min(moves, Comparator.comparingDouble(this::growth));
                best.subtrees.forEach(subtrees::remove);
                best.tests.forEach(tests::remove);
                subtrees.add(best.join);
            }
            return Optional.of(subtrees.get(0));
        }

        /** A join that only adds columns comes last. */
        private double growth(Move move) {
            JoinNode join = (JoinNode) move.join.node();
            if (join.kind() == JoinKind.LEFT
                    || (join.kind() == JoinKind.SCALAR && join.reads().isEmpty())) {
                return Double.MAX_VALUE;
            }

            double larger = move.subtrees.stream()
                    .mapToDouble(JoinOrder.this::rows)
                    .max()
                    .orElseThrow();
            return rows(move.join) * rows(move.join) / larger;
        }

        private List<Move> moves() {
            List<Move> moves = new ArrayList<>();
            for (int i = 0; i < subtrees.size(); i++) {
                for (Plan other : subtrees.subList(0, i)) {
                    inner(other, subtrees.get(i)).ifPresent(moves::add);
                }
                for (Plan test : tests) {
                    test(subtrees.get(i), test).ifPresent(moves::add);
                }
            }
            return moves;
        }

        /** Equal columns within a subtree have been compared already, so one of each side stands for all. */
        private Optional<Move> inner(Plan left, Plan right) {
            List<Symbol> leftKeys = new ArrayList<>();
            List<Symbol> rightKeys = new ArrayList<>();
            for (Set<Symbol> equal : graph.equalColumns) {
                Optional<Symbol> first =
                        left.symbols().stream().filter(equal::contains).findFirst();
                Optional<Symbol> second =
                        right.symbols().stream().filter(equal::contains).findFirst();
                if (first.isPresent() && second.isPresent()) {
                    leftKeys.add(first.get());
                    rightKeys.add(second.get());
                }
            }
            if (leftKeys.isEmpty()) {
                return Optional.empty();
            }
            RowType both = left.output().concat(right.output());
            List<Term> due = Lists.filter(
                    graph.conditions,
                    term -> both.containsAll(term.symbols()) && !isChecked(term, left) && !isChecked(term, right));
            JoinNode join =
                    new JoinNode(JoinKind.INNER, leftKeys, rightKeys, false, Conditions.all(due), both.symbols());
            return Optional.of(new Move(Plan.of(join, left, right), List.of(left, right), List.of()));
        }

        /** The first inner join that has a condition's columns checks it. */
        private boolean isChecked(Term condition, Plan subtree) {
            return subtree.output().containsAll(condition.symbols())
                    && graph.tables.stream().noneMatch(table -> table.symbols().equals(subtree.symbols()));
        }

        private Optional<Move> test(Plan subtree, Plan written) {
            JoinNode old = (JoinNode) written.node();
            Plan right = written.input(1);
            if (!old.reads().stream()
                    .allMatch(column ->
                            subtree.output().contains(column) || right.output().contains(column))) {
                return Optional.empty();
            }
            return Optional.of(new Move(
                    Plan.of(
                            old.withColumns(
                                    Lists.concat(subtree.symbols(), old.kind().pairs() ? right.symbols() : List.of())),
                            subtree,
                            right),
                    List.of(subtree),
                    List.of(written)));
        }
    }
}
