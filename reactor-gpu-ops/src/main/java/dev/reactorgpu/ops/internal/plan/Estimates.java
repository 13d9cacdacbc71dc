package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.io.internal.filter.Limits;
import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Rough sizes, from the footers' statistics. No result depends on them. For one thread. */
public final class Estimates {
    private static final double KEPT_BY_AGGREGATE = 0.25;

    private final Query query;
    private final IdentityHashMap<Plan, Guess> guesses = new IdentityHashMap<>();
    private final Map<Integer, Double> scannedByShared = new HashMap<>();

    public Estimates(Query query) {
        this.query = query;
    }

    /** Returns NaN if the size depends on a user's flux. */
    public double bytes(Plan plan) {
        return guess(plan).rows() * Schemas.rowBytes(plan.schema());
    }

    public boolean prefersLeft(Plan join) {
        return bytes(join.input(0)) < bytes(join.input(1));
    }

    /** The decoded bytes of all the scans that the plan waits for. */
    public double scannedBytes(Plan plan) {
        if (plan.node() instanceof Node.Shared shared) {
            Double known = scannedByShared.get(shared.number());
            if (known == null) {
                known = scannedBytes(query.shared().get(shared.number()));
                scannedByShared.put(shared.number(), known);
            }
            return known;
        }
        return plan.inputs().isEmpty()
                ? bytes(plan)
                : plan.inputs().stream().mapToDouble(this::scannedBytes).sum();
    }

    Guess guess(Plan plan) {
        Guess guess = guesses.get(plan);
        if (guess == null) {
            Guess made = make(plan);
            // A guess of no rows would make everything above it free.
            guess = made.withRows(Math.max(1, made.rows()));
            guesses.put(plan, guess);
        }
        return guess;
    }

    private Guess make(Plan plan) {
        Node node = plan.node();
        if (node instanceof Node.Scan scan) {
            return ofScan(scan);
        } else if (node instanceof Node.Shared shared
                && shared.number() < query.shared().size()) {
            return guess(query.shared().get(shared.number()));
        } else if (plan.inputs().isEmpty()) {
            return Guess.UNKNOWN;
        } else if (node instanceof Node.SingleRow) {
            return new Guess(1, Map.of());
        }
        Guess input = guess(plan.input(0));
        if (node instanceof Node.Join join) {
            return input.join(guess(plan.input(1)), join);
        } else if (node instanceof Node.Filter filter) {
            return input.withRows(input.rows() * Selectivity.of(filter.condition(), input));
        } else if (node instanceof Node.Project project) {
            return projected(input, project);
        } else if (node instanceof Node.Aggregate aggregate) {
            return input.withRows(Math.min(KEPT_BY_AGGREGATE * input.rows(), input.combinations(aggregate.keys())));
        } else if (node instanceof Node.Union) {
            return new Guess(
                    plan.inputs().stream()
                            .mapToDouble(part -> guess(part).rows())
                            .sum(),
                    Map.of());
        } else if (node instanceof Node.Limit limit) {
            return input.withRows(Math.min(input.rows(), (double) limit.rows()));
        } else if (node instanceof Node.Sort sort) {
            return input.withRows(Math.min(input.rows(), (double) sort.limit()));
        }
        return node instanceof Node.Apply ? new Guess(input.rows(), Map.of()) : input;
    }

    private static Guess ofScan(Node.Scan scan) {
        Map<String, Guess.Domain> domains = new HashMap<>();
        for (String name : Schemas.names(scan.columns())) {
            Limits limits = scan.footers().statistics().limits().get(name);
            double values = limits == null ? scan.rows() : Math.min(scan.rows(), limits.count());
            domains.put(name, new Guess.Domain(values, scan.rows(), limits));
        }
        return new Guess(scan.rows(), domains);
    }

    private static Guess projected(Guess input, Node.Project project) {
        Map<String, Guess.Domain> domains = new HashMap<>();
        for (Named named : project.columns()) {
            domains.put(
                    named.name(),
                    named.term() instanceof Term.Column column
                            ? input.domain(column.name())
                            : new Guess.Domain(
                                    input.combinations(List.copyOf(named.term().columns())), input.rows(), null));
        }
        return new Guess(input.rows(), domains);
    }
}
