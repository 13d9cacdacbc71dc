package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;

/** Each input is ten times the budget, which is the allocator's real limit here. */
class OutOfCoreTest {
    private static final int TABLES = 500;
    private static final Expr N = col("n");
    /** Nine rows of ten have the key 0, and each of the others has a key of its own. */
    private static final Expr SKEWED = when(N.mod(10).eq(1), N, 0L);

    private static long budget(BackendKind kind) {
        return kind == BackendKind.GPU ? 32 << 20 : 800_000;
    }

    /** So many rows of two int64 columns. */
    private static long rows(BackendKind kind) {
        return Sizes.roundUp(10 * budget(kind) / 16, 10 * TABLES);
    }

    private static Fixture open(BackendKind kind) {
        return new Fixture(Rig.open(kind, builder -> builder.deviceMemory(budget(kind))));
    }

    private static Frame keyed(Fixture f, Expr key) {
        long rows = rows(f.rig.gpu.backend());
        return f.numbers(rows, (int) (rows / TABLES)).with(key.as("k"));
    }

    private static long sumBelow(long count) {
        return count * (count - 1) / 2;
    }

    private static void assertSpilledWithinBudget(Fixture f) {
        GpuStats stats = f.rig.gpu.stats();
        assertThat(stats.spilledBytes()).as("spilled bytes").isGreaterThan(stats.deviceBudget() / 2);
        assertThat(stats.peakDeviceBytes()).as("peak").isLessThanOrEqualTo(stats.deviceBudget());
        assertThat(f.profile().operators().stream()
                        .mapToLong(Profile.Entry::spilledBytes)
                        .sum())
                .as("spilled bytes in the profile")
                .isPositive();
    }

    @OnBothBackends
    void aJoinFinishes(BackendKind kind) {
        long rows = rows(kind);
        try (Fixture f = open(kind)) {
            Frame joined = keyed(f, N.plus(1)).join(keyed(f, N).prefix("r"), JoinType.FULL, on("k", "rk"));
            assertThat(f.rows(joined.aggregate(count(), sum(col("rn").minus(N)), sum(N), sum("rn"))))
                    .containsExactly(row(rows + 1, rows - 1, sumBelow(rows), sumBelow(rows)));
            assertThat(f.strategy("Join")).contains("partitioned");
            assertSpilledWithinBudget(f);
        }
    }

    @OnBothBackends
    void aJoinFinishesWithMostRowsOfOneSideOnOneKey(BackendKind kind) {
        long rows = rows(kind);
        try (Fixture f = open(kind)) {
            Frame joined = keyed(f, N).prefix("l").join(keyed(f, SKEWED), JoinType.INNER, on("lk", "k"));
            assertThat(f.rows(joined.aggregate(count(), sum(N), sum("ln"))))
                    .containsExactly(row(rows, sumBelow(rows), 10 * sumBelow(rows / 10) + rows / 10));
            assertSpilledWithinBudget(f);
        }
    }

    @OnBothBackends
    @Tag("long")
    void aSemiJoinFinishesWithMostRowsOfBothSidesOnOneKey(BackendKind kind) {
        long rows = rows(kind);
        try (Fixture f = open(kind)) {
            Frame joined = keyed(f, SKEWED).join(keyed(f, SKEWED), JoinType.SEMI, on("k"));
            assertThat(f.rows(joined.aggregate(count(), sum(N)))).containsExactly(row(rows, sumBelow(rows)));
            assertThat(f.strategy("Join")).contains("hot keys in blocks");
            assertSpilledWithinBudget(f);
        }
    }

    @OnBothBackends
    void aSelfJoinFinishesAndReadsItsSourceOnce(BackendKind kind) {
        long rows = rows(kind);
        try (Fixture f = open(kind)) {
            Frame once = keyed(f, N.times(2));
            assertThat(f.rows(once.join(once.prefix("r"), JoinType.INNER, on("k", "rn"))
                            .aggregate(count(), sum(N), max("rk"))))
                    .containsExactly(row(rows / 2, sumBelow(rows / 2), 2 * (rows - 2)));
            assertThat(f.profile().operators())
                    .filteredOn(entry -> entry.description().startsWith("Input"))
                    .extracting(Profile.Entry::rowCount)
                    .containsExactly(rows);
            assertSpilledWithinBudget(f);
        }
    }

    @OnBothBackends
    void anAggregateFinishesWithAndWithoutAHotKey(BackendKind kind) {
        long rows = rows(kind);
        UnaryOperator<Frame> summary = frame -> frame.groupBy("k")
                .aggregate(count(), sum(N).as("total"))
                .aggregate(count().as("groups"), max("count"), sum("total"));
        try (Fixture f = open(kind)) {
            assertThat(f.rows(summary.apply(keyed(f, N.mod(rows / 2)))))
                    .containsExactly(row(rows / 2, 2L, sumBelow(rows)));
            assertThat(f.strategy("Aggregate")).contains("partitioned");
            assertThat(f.rows(summary.apply(keyed(f, SKEWED))))
                    .containsExactly(row(rows / 10 + 1, rows - rows / 10, sumBelow(rows)));
            assertSpilledWithinBudget(f);
        }
    }

    @OnBothBackends
    void aWindowFinishesOverOnePartitionThatItMustSort(BackendKind kind) {
        long rows = rows(kind);
        try (Fixture f = open(kind)) {
            Frame numbered = keyed(f, N.times(7919).mod(rows))
                    .window(
                            Window.partitionBy().orderBy(col("k").asc()),
                            WindowFunction.rowNumber().as("place"));
            assertThat(f.rows(numbered.filter(col("place").eq(col("k").plus(1))).aggregate(count(), sum(N))))
                    .containsExactly(row(rows, sumBelow(rows)));
            assertThat(f.strategy("Sort")).isEqualTo("external");
            assertSpilledWithinBudget(f);
        }
    }

    @OnBothBackends
    void aHugeJoinResultComesInBoundedTables(BackendKind kind) {
        int side = (int) Math.sqrt((double) rows(kind));
        try (Fixture f = open(kind)) {
            Frame pairs = f.numbers(side, side).crossJoin(f.numbers(side, side).prefix("r"));
            List<long[]> sizes = pairs.toFlux(f.rig.gpu)
                    .map(table -> {
                        try (table) {
                            return new long[] {table.rowCount(), table.byteSize()};
                        }
                    })
                    .collectList()
                    .block();
            assertThat(sizes.stream().mapToLong(size -> size[0]).sum()).isEqualTo((long) side * side);
            assertThat(sizes).allMatch(size -> size[1] <= budget(kind) / 8);
        }
    }

    @OnBothBackends
    void aFullSpillDiskIsAClearError(BackendKind kind) {
        long budget = budget(kind);
        try (Fixture f = new Fixture(Rig.open(
                kind, builder -> builder.deviceMemory(budget).hostMemory(budget).diskLimit(budget)))) {
            assertThatThrownBy(() -> f.rows(keyed(f, N).sort(N.desc())))
                    .isInstanceOf(SpillException.class)
                    .hasMessageContaining("diskLimit");
        }
    }
}
