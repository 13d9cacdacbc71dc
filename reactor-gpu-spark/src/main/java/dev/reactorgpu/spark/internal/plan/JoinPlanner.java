package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.operator.HashPartition;
import dev.reactorgpu.ops.internal.plan.Distribution;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Brings the two sides of a join together. The side that looks smaller runs first, and its real size decides. Sides are 0 and 1. */
final class JoinPlanner {
    private final StagePlanner planner;
    private final Exchanges exchanges;
    private final JoinNode node;
    private final Plan plan;
    private final int side;

    JoinPlanner(StagePlanner planner, JoinNode node, Plan plan) {
        this.planner = planner;
        exchanges = planner.exchanges();
        this.node = node;
        this.plan = plan;
        side = firstSide();
    }

    /** Whether both sides may be partitioned by their keys. */
    static boolean partitions(JoinNode node) {
        return node.requiredDistribution(0) instanceof Distribution.Hashed && !node.keepsLeftOrder();
    }

    private double estimate(int input) {
        return planner.estimator().bytes(plan.input(input));
    }

    /** The larger side goes first if it needs no stage. A smaller one that cannot be broadcast does so that its keys can filter the other. */
    private int firstSide() {
        int smaller = estimate(0) < estimate(1) ? 0 : 1;
        if (node.mayBroadcast(1 - smaller)
                && planner.isSmall(plan.input(1 - smaller))
                && !planner.isSmall(plan.input(smaller))) {
            return 1 - smaller;
        }
        boolean onlyLarger = !node.mayBroadcast(smaller) && node.mayBroadcast(1 - smaller);
        return onlyLarger
                        && !(partitions(node)
                                && estimate(1 - smaller) >= exchanges.sizing().smallBytes())
                ? 1 - smaller
                : smaller;
    }

    Fragment join() {
        FirstSide first = FirstSide.begin(planner, node, plan, side);
        Resource offered = exchanges.filters().offer(node, plan, 1 - side, first);
        try (offered) {
            return join(first, plan.input(1 - side).accept(planner));
        }
    }

    private Fragment join(FirstSide first, Fragment second) {
        if (first.fragment().isSingle() && second.isSingle()) {
            return together(first.fragment(), second);
        }
        Optional<TaskPlan> copy = node.mayBroadcast(side) ? first.copy() : Optional.empty();
        if (copy.isPresent()) {
            return broadcast(copy.get(), second);
        }
        StageOutput one = first.output();
        if (node.mayBroadcast(side) && (!partitions(node) || suitsBroadcast(one, second))) {
            return broadcast(one.readAllInAnyOrder(), second);
        }
        return partitions(node)
                ? byKeys(
                        one.routing() instanceof Routing.ByHash
                                ? one
                                : exchanges.hashed(exchanges.read(one), node.keys(side), (double) one.totalBytes()),
                        second)
                : together(Fragment.of(List.of(one.readAll())), exchanges.gather(second, estimate(1 - side)));
    }

    private boolean suitsBroadcast(StageOutput one, Fragment second) {
        double bytes = (double) one.totalBytes();
        boolean bothHashed = one.routing() instanceof Routing.ByHash && isPartitioned(second, one);
        return !bothHashed
                && exchanges.fits(one, bytes)
                && exchanges.sizing().isWorthCopying(bytes, estimate(1 - side));
    }

    /** Whether the second side has come to enough tasks by the join's keys already. */
    private boolean isPartitioned(Fragment second, StageOutput one) {
        HashPartition hashed = second.hashed();
        return hashed != null
                && hashed.isBy(node.keys(1 - side))
                && second.tasks().size() >= exchanges.read(one).tasks().size();
    }

    private Fragment byKeys(StageOutput one, Fragment second) {
        Fragment rest = second;
        if (!isPartitioned(second, one)) {
            StageOutput other = exchanges.hashed(second, node.keys(1 - side), estimate(1 - side));
            long[] both = IntStream.range(0, one.bytes().length)
                    .mapToLong(i -> one.bytes()[i] + other.bytes()[i])
                    .toArray();
            rest = other.read(exchanges.bounds(both));
        }
        return together(one.read(rest.bounds()), rest);
    }

    private Fragment broadcast(TaskPlan copy, Fragment large) {
        // Where a task has no estimates, it tries to build on the right side. So the copy goes there if it can.
        boolean swapped = side == 0 && node.kind() == JoinKind.INNER;
        JoinNode join = swapped ? node.withKeys(node.rightKeys(), node.leftKeys()) : node;
        List<TaskPlan> tasks = large.tasks().stream()
                .map(task -> side == 0 && !swapped ? copy.with(task, join) : task.with(copy, join))
                .toList();
        return new Fragment(
                tasks, HashPartition.within(large.hashed(), tasks.get(0).plan().output()), large.bounds());
    }

    /** Joins each task of one side with the same task of the other. */
    private Fragment together(Fragment first, Fragment second) {
        Fragment left = side == 0 ? first : second;
        Fragment right = side == 0 ? second : first;
        List<TaskPlan> tasks = IntStream.range(0, left.tasks().size())
                .mapToObj(i -> left.tasks().get(i).with(right.tasks().get(i), node))
                .toList();
        HashPartition hashed = left.hashed();
        if (hashed == null || tasks.size() == 1) {
            return Fragment.of(tasks);
        }
        // The keys of a side that gets nulls for the other's unmatched rows no longer say where a row is.
        List<Set<Symbol>> keys = IntStream.range(0, node.leftKeys().size())
                .mapToObj(i -> Stream.of(0, 1)
                        .filter(input -> !node.kind().keepsUnmatched(1 - input))
                        .map(input -> node.keys(input).get(i))
                        .collect(Collectors.toSet()))
                .toList();
        return new Fragment(
                tasks,
                HashPartition.within(
                        new HashPartition(keys, hashed.count(), 0),
                        tasks.get(0).plan().output()),
                left.bounds());
    }
}
