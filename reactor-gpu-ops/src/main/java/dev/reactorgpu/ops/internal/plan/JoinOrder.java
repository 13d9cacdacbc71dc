package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reorders joins greedily: the next is the one with the least product of its rows and of the share of its larger input that those are. The
 * guesses are rough, so the written order stays unless the new one looks far cheaper.
 */
final class JoinOrder {
    /** The search is cubic. */
    private static final int MOST_JOINS = 16;

    private static final double LEAST_GAIN = 2;
    /** Looking a row up costs about this much of making or hashing one. */
    private static final double PROBE_COST = 0.1;

    private final Estimates estimates;

    JoinOrder(Estimates estimates) {
        this.estimates = estimates;
    }

    /** The new joins pass on all their columns, so those need pruning again. */
    Plan apply(Plan plan) {
        if (JoinGraph.isMovable(plan)) {
            JoinGraph graph = new JoinGraph(plan);
            double written = cost(graph);
            if (graph.joins.size() > 1
                    && graph.joins.size() <= MOST_JOINS
                    && LEAST_GAIN * leastCost(graph) < written
                    && graph.isUnambiguous()) {
                Optional<Plan> cheaper =
                        new Search(graph).run().filter(greedy -> LEAST_GAIN * cost(new JoinGraph(greedy)) < written);
                if (cheaper.isPresent()) {
                    return cheaper.get().mapInputs(this::apply).select(plan.names());
                }
            }
        }
        return plan.mapInputs(this::apply);
    }

    private double rows(Plan plan) {
        return estimates.guess(plan).rows();
    }

    /** Every row is at least looked up. It is NaN if a size is unknown, and then the order stays. */
    private double leastCost(JoinGraph graph) {
        return PROBE_COST * graph.tables.stream().mapToDouble(this::rows).sum();
    }

    private double cost(JoinGraph graph) {
        return graph.joins.stream()
                .mapToDouble(join -> rows(join)
                        + Math.min(rows(join.input(0)), rows(join.input(1)))
                        + PROBE_COST * Math.max(rows(join.input(0)), rows(join.input(1))))
                .sum();
    }

    /** A join that could come next, and the written semi or anti join that it stands for, if it does. */
    private record Move(Plan join, List<Plan> parts, List<Plan> tests) {}

    private final class Search {
        private final JoinGraph graph;
        private final List<Plan> parts;
        private final List<Plan> tests;

        Search(JoinGraph graph) {
            this.graph = graph;
            parts = new ArrayList<>(graph.tables);
            tests = new ArrayList<>(graph.tests);
        }

        /** Gives nothing if keys do not link all the tables. */
        Optional<Plan> run() {
            while (parts.size() > 1 || !tests.isEmpty()) {
                List<Move> moves = moves();
                if (moves.isEmpty()) {
                    return Optional.empty();
                }
                Move best = Collections.min(moves, Comparator.comparingDouble(this::growth));
                best.parts.forEach(parts::remove);
                best.tests.forEach(tests::remove);
                parts.add(best.join);
            }
            return Optional.of(parts.get(0));
        }

        private double growth(Move move) {
            double larger =
                    move.parts.stream().mapToDouble(JoinOrder.this::rows).max().orElseThrow();
            return rows(move.join) * rows(move.join) / larger;
        }

        private List<Move> moves() {
            List<Move> moves = new ArrayList<>();
            for (int i = 0; i < parts.size(); i++) {
                for (Plan other : parts.subList(0, i)) {
                    inner(other, parts.get(i)).ifPresent(moves::add);
                }
                for (Plan test : tests) {
                    test(parts.get(i), test).ifPresent(moves::add);
                }
            }
            return moves;
        }

        /** Equal columns within a part have been compared already, so one of each side stands for all. */
        private Optional<Move> inner(Plan left, Plan right) {
            List<String> leftKeys = new ArrayList<>();
            List<String> rightKeys = new ArrayList<>();
            for (Set<String> equal : graph.equalColumns) {
                Optional<String> first =
                        left.names().stream().filter(equal::contains).findFirst();
                Optional<String> second =
                        right.names().stream().filter(equal::contains).findFirst();
                if (first.isPresent() && second.isPresent()) {
                    leftKeys.add(first.get());
                    rightKeys.add(second.get());
                }
            }
            if (leftKeys.isEmpty()) {
                return Optional.empty();
            }
            List<String> names =
                    Stream.concat(left.names().stream(), right.names().stream()).toList();
            List<Term> due = graph.conditions.stream()
                    .filter(term ->
                            names.containsAll(term.columns()) && !isChecked(term, left) && !isChecked(term, right))
                    .toList();
            Node.Join join = new Node.Join(JoinKind.INNER, leftKeys, rightKeys, false, Conditions.all(due), names);
            return Optional.of(new Move(Plan.of(join, left, right), List.of(left, right), List.of()));
        }

        /** The first inner join that has a condition's columns checks it. */
        private boolean isChecked(Term condition, Plan part) {
            List<String> names = part.names();
            return names.containsAll(condition.columns())
                    && graph.tables.stream().noneMatch(table -> table.names().equals(names));
        }

        private Optional<Move> test(Plan part, Plan written) {
            Node.Join old = (Node.Join) written.node();
            Plan right = written.input(1);
            if (!old.reads().stream()
                    .allMatch(
                            name -> part.names().contains(name) || right.names().contains(name))) {
                return Optional.empty();
            }
            Node.Join join =
                    new Node.Join(old.kind(), old.leftKeys(), old.rightKeys(), false, old.condition(), part.names());
            return Optional.of(new Move(Plan.of(join, part, right), List.of(part), List.of(written)));
        }
    }
}
