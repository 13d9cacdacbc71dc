package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import reactor.core.publisher.Flux;

/**
 * The state of a step, as runs of tables that can spill. Runs of a similar size are merged, as in a log-structured tree, so there are few
 * of them and each row is merged only a few times. The end of the plan's run closes them.
 */
final class TimeRuns {
    static final int FAN_IN = 8;

    /** For runs that nothing reads until they close. Short windows then close without a merge. */
    static final int LAZY_FAN_IN = 64;

    /** Runs up to this many rows count as being of one size. */
    private static final long SMALLEST_TIER = 4096;

    private final List<TimeRun> runs = new ArrayList<>();
    private final Function<List<PartitionedTable>, Flux<PartitionedTable>> merge;
    private final int smallRuns;
    private long expired = TimeGrid.NONE;

    /**
     * Makes an empty state.
     *
     * @param smallRuns how many of the smallest size are merged at once
     * @param merge borrows its tables, and leaves out the rows before {@link #expired}
     */
    TimeRuns(int smallRuns, Function<List<PartitionedTable>, Flux<PartitionedTable>> merge) {
        this.smallRuns = smallRuns;
        this.merge = merge;
    }

    /** Emits nothing, and completes when any merges that became due are done. */
    Flux<PartitionedTable> add(TimeRun run) {
        if (run.tables().isEmpty()) {
            return Flux.empty();
        }
        runs.add(run);
        Predicate<TimeRun> similar = other -> tier(other) == tier(run);
        return Lists.filter(runs, similar).size() < (tier(run) == 0 ? smallRuns : FAN_IN)
                ? Flux.empty()
                : merge(similar);
    }

    private Flux<PartitionedTable> merge(Predicate<TimeRun> wanted) {
        TimeRun parts = remove(wanted);
        return merge.apply(parts.tables()).collectList().flatMapMany(merged -> {
            parts.close();
            return add(new TimeRun(merged, Math.max(expired, parts.least()), parts.greatest()));
        });
    }

    private static int tier(TimeRun run) {
        int tier = 0;
        for (long rows = PartitionedTable.rows(run.tables()); rows > SMALLEST_TIER; rows /= FAN_IN) {
            tier++;
        }
        return tier;
    }

    /** The caller borrows the result. */
    TimeRun find(Predicate<TimeRun> wanted) {
        return TimeRun.together(Lists.filter(runs, wanted));
    }

    /** The caller owns the result. */
    TimeRun remove(Predicate<TimeRun> wanted) {
        TimeRun found = find(wanted);
        runs.removeIf(wanted);
        return found;
    }

    /** Frees the runs that lie wholly before this time. */
    void expire(long before) {
        expired = before;
        remove(run -> run.greatest() < before).close();
    }

    long expired() {
        return expired;
    }

    /** Also frees the expired rows of the other runs, if those have more than so many bytes. */
    Flux<PartitionedTable> trim(long bytes) {
        Predicate<TimeRun> partlyExpired = run -> run.least() < expired;
        return PartitionedTable.bytes(find(partlyExpired).tables()) > bytes ? merge(partlyExpired) : Flux.empty();
    }
}
