package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A plan as a tree, with each subplan that has several consumers set apart.
 *
 * @param shared each may refer to those before it, and to shared scans at the end
 */
public record Query(Plan root, List<Plan> shared) {
    /** Takes a plan in which one object may be the input of several nodes. In the result, none is. */
    public static Query of(Plan plan) {
        Sharing sharing = new Sharing();
        sharing.count(plan);
        return new Query(sharing.cut(plan), sharing.shared);
    }

    /** Changes the root and each shared plan. */
    public Query map(UnaryOperator<Plan> change) {
        return new Query(change.apply(root), shared.stream().map(change).toList());
    }

    /** Every step of the root and of the shared plans. */
    public Stream<Plan> walk() {
        return plans().flatMap(Plan::walk);
    }

    /** What the scans of the root and of the shared plans read. */
    public Stream<TableSnapshot> tables() {
        return plans().flatMap(Plan::tables);
    }

    private Stream<Plan> plans() {
        return Stream.concat(Stream.of(root), shared.stream());
    }

    /** How many consumers each shared plan has. */
    public int[] consumers() {
        int[] counts = new int[shared.size()];
        walk().forEach(plan -> {
            if (plan.node() instanceof SharedNode use) {
                counts[use.number()]++;
            }
        });
        return counts;
    }

    public String render(Function<Plan, String> line) {
        return root.render(line)
                + IntStream.range(0, shared.size())
                        .mapToObj(i -> "Shared #" + i + " is\n"
                                + shared.get(i).render(line).indent(2))
                        .collect(Collectors.joining());
    }

    private static final class Sharing {
        private final Map<Plan, Integer> consumers = new HashMap<>();
        private final Map<Plan, SharedNode> references = new HashMap<>();
        private final List<Plan> shared = new ArrayList<>();

        void count(Plan plan) {
            if (consumers.merge(plan, 1, Integer::sum) == 1) {
                plan.inputs().forEach(this::count);
            }
        }

        Plan cut(Plan plan) {
            if (consumers.getOrDefault(plan, 0) == 1 || isBareScan(plan)) {
                return plan.inputs().isEmpty() ? Plan.of(plan.node()) : plan.mapInputs(this::cut);
            }
            SharedNode reference = references.get(plan);
            if (reference == null) {
                shared.add(plan.mapInputs(this::cut));
                reference = new SharedNode(shared.size() - 1, plan.output());
                references.put(plan, reference);
            }
            return Plan.of(reference);
        }

        /** Such a source is a buffer already, and each consumer can then read only its own columns and rows. */
        private static boolean isBareScan(Plan plan) {
            return (plan.node() instanceof ScanNode scan && scan.can(TableSnapshot.Capability.REREAD))
                    || (plan.isSelection() && isBareScan(plan.input(0)));
        }
    }
}
