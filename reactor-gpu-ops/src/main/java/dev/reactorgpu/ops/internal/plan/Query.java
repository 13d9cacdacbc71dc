package dev.reactorgpu.ops.internal.plan;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A plan as a tree, with each subplan that has several consumers set apart.
 *
 * @param shared each may refer to those before it, and after {@link SharedScans} also to the scans at the end
 */
public record Query(Plan root, List<Plan> shared) {
    /** Takes a plan in which one object may be the input of several nodes. */
    public static Query of(Plan plan) {
        Sharing sharing = new Sharing();
        sharing.count(plan);
        return new Query(sharing.cut(plan), sharing.shared);
    }

    /** It is safe to optimise the result again. */
    public Query optimise() {
        Query narrow = map(FilterPushdown::apply).pruned();
        Estimates estimates = new Estimates(narrow);
        Query ordered = narrow.map(new SemiJoinPushdown(estimates)::apply).map(new JoinOrder(estimates)::apply);
        return ordered.equals(narrow) ? narrow : ordered.pruned();
    }

    /** Changes the root and each shared plan. */
    public Query map(UnaryOperator<Plan> change) {
        return new Query(change.apply(root), shared.stream().map(change).toList());
    }

    private Query pruned() {
        ColumnPruning pruning = new ColumnPruning();
        Plan top = pruning.prune(root, Set.copyOf(root.names()));
        Plan[] others = new Plan[shared.size()];
        for (int i = others.length - 1; i >= 0; i--) {
            others[i] = pruning.prune(shared.get(i), pruning.neededOf(i));
        }
        return new Query(top, List.of(others));
    }

    /** Every step of the root and of the shared plans. */
    public Stream<Plan> walk() {
        return Stream.concat(Stream.of(root), shared.stream()).flatMap(Plan::walk);
    }

    public int consumers(int number) {
        return (int) walk().filter(plan -> plan.node() instanceof Node.Shared use && use.number() == number)
                .count();
    }

    public String render(Function<Plan, String> line) {
        return root.render(line)
                + IntStream.range(0, shared.size())
                        .mapToObj(i -> "Shared #" + i + " is\n"
                                + shared.get(i).render(line).indent(2))
                        .collect(Collectors.joining());
    }

    private static final class Sharing {
        private final IdentityHashMap<Plan, Integer> consumers = new IdentityHashMap<>();
        private final IdentityHashMap<Plan, Plan> references = new IdentityHashMap<>();
        private final List<Plan> shared = new ArrayList<>();

        void count(Plan plan) {
            if (consumers.merge(plan, 1, Integer::sum) == 1) {
                plan.inputs().forEach(this::count);
            }
        }

        Plan cut(Plan plan) {
            if (consumers.getOrDefault(plan, 0) == 1 || isBareScan(plan)) {
                return plan.mapInputs(this::cut);
            }
            Plan reference = references.get(plan);
            if (reference == null) {
                shared.add(plan.mapInputs(this::cut));
                reference = Plan.of(new Node.Shared(shared.size() - 1, plan.schema()));
                references.put(plan, reference);
            }
            return reference;
        }

        /** Files are a buffer already, and each consumer can then read only its own columns and row groups. */
        private static boolean isBareScan(Plan plan) {
            return plan.node() instanceof Node.Scan || (plan.isSelection() && isBareScan(plan.input(0)));
        }
    }
}
