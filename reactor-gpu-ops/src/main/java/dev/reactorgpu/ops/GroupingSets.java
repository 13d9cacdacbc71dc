package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.GroupingSetsAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A frame and several sets of keys to group it by, from {@link Frame#rollup}, {@link Frame#cube} or {@link Frame#groupingSets}. */
public final class GroupingSets {
    private static final int MOST_CUBED = 12;
    private static final int MOST_SETS = 1 << MOST_CUBED;

    private final Frame rows;
    private final String step;
    private final List<UnresolvedExpr.Aliased> keys;
    private final List<Set<String>> sets;

    private GroupingSets(Frame rows, String step, List<UnresolvedExpr.Aliased> keys, List<Set<String>> sets) {
        if (sets.isEmpty() || sets.size() > MOST_SETS) {
            throw new IllegalArgumentException(
                    step + " takes from 1 to " + MOST_SETS + " sets of keys, but these are " + sets.size() + ".");
        }
        this.rows = rows;
        this.step = step;
        this.keys = keys;
        this.sets = sets;
    }

    static GroupingSets rollup(Frame rows, List<UnresolvedExpr.Aliased> keys) {
        List<String> names = keys.stream().map(UnresolvedExpr.Aliased::name).toList();
        return new GroupingSets(
                rows,
                "rollup",
                keys,
                IntStream.rangeClosed(0, names.size())
                        .mapToObj(dropped -> Set.copyOf(names.subList(0, names.size() - dropped)))
                        .toList());
    }

    static GroupingSets cube(Frame rows, List<UnresolvedExpr.Aliased> keys) {
        if (keys.size() > MOST_CUBED) {
            throw new IllegalArgumentException(
                    "cube takes at most " + MOST_CUBED + " keys, but these are " + keys.size() + ".");
        }
        return new GroupingSets(
                rows,
                "cube",
                keys,
                IntStream.range(0, 1 << keys.size())
                        .mapToObj(dropped -> IntStream.range(0, keys.size())
                                .filter(key -> (dropped >> key & 1) == 0)
                                .mapToObj(key -> keys.get(key).name())
                                .collect(Collectors.toSet()))
                        .toList());
    }

    static GroupingSets of(Frame rows, List<List<String>> sets) {
        return new GroupingSets(
                rows,
                "groupingSets",
                sets.stream().flatMap(List::stream).distinct().map(Frame::kept).toList(),
                sets.stream().map(Set::copyOf).toList());
    }

    /**
     * Gives a row for each group of each set, with all keys and then the aggregates. A key that the set lacks is null, and
     * {@link Aggregate#grouping} tells that from a null in the data. An empty set gives one row, even for no rows.
     */
    public Frame aggregate(Aggregate... aggregates) {
        Frame.requireSome(keys.size() + aggregates.length, "key or aggregate");
        List<AggregateCall> calls = Frame.calls(aggregates);
        return rows.then(
                step + "(...).aggregate",
                Frame.expressions(keys, calls),
                input -> GroupingSetsAnalyzer.analyze(input, keys, sets, calls));
    }
}
