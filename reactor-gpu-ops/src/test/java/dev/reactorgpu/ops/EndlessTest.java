package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.vector.KMeans;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** What each step does with an input that never ends. */
class EndlessTest {
    private static final JoinOn ON = JoinOn.on("n");

    /** The numbers from 5 to 14, and then nothing more. */
    private static Flux<GpuTable> open(Fixture fixture) {
        return Flux.range(0, 2)
                .map(i -> Numbers.table(fixture.rig, 5 + 5 * i, 5))
                .concatWith(Flux.never());
    }

    private static Frame endless(Fixture fixture) {
        return Frame.from(open(fixture).transform(GpuFlux.endless()));
    }

    @OnBothBackends
    void aLiveSideStreamsOnEitherSideOfASmallOrALargeTable(BackendKind kind) {
        for (int rows : List.of(10, 5_000)) {
            for (boolean marked : List.of(true, false)) {
                for (boolean onTheLeft : List.of(true, false)) {
                    try (Fixture fixture = Fixture.tiny(kind, 64 << 10, backend -> backend)) {
                        Frame live = marked ? endless(fixture) : Frame.from(open(fixture));
                        Frame lookup = fixture.numbers(rows, Math.min(rows, 500));
                        try (Running run = new Running(
                                fixture,
                                onTheLeft
                                        ? live.join(lookup, JoinType.INNER, ON)
                                        : lookup.join(live, JoinType.INNER, ON))) {
                            int matches = rows == 10 ? 5 : 10;
                            assertThat(run.await(matches, 0))
                                    .containsExactlyInAnyOrderElementsOf(LongStream.range(5, 5 + matches)
                                            .boxed()
                                            .toList());
                        }
                    }
                }
            }
        }
    }

    @OnBothBackends
    void theLiveSidesOwnRowsComeOutOfOuterSemiAndAntiJoins(BackendKind kind) {
        for (int rows : List.of(10, 5_000)) {
            try (Fixture fixture = Fixture.tiny(kind, 64 << 10, backend -> backend)) {
                Frame even = fixture.numbers(rows, 10).select(col("n").times(2).as("n"));
                Map<Frame, List<Long>> expected = Map.of(
                        endless(fixture).join(even, JoinType.LEFT, ON),
                                LongStream.range(5, 15).boxed().toList(),
                        even.join(endless(fixture), JoinType.RIGHT, ON),
                                LongStream.range(5, 15).boxed().toList(),
                        endless(fixture).join(even, JoinType.SEMI, ON), List.of(6L, 8L, 10L, 12L, 14L),
                        endless(fixture).join(even, JoinType.ANTI, ON), List.of(5L, 7L, 9L, 11L, 13L));
                expected.forEach((join, numbers) -> {
                    try (Running run = new Running(fixture, join)) {
                        assertThat(run.await(numbers.size(), 0)).containsExactlyInAnyOrderElementsOf(numbers);
                    }
                });
            }
        }
    }

    @Test
    void aSlowFiniteFluxThatWasTakenForLiveStillGivesEveryPair() {
        try (Fixture fixture = Fixture.tiny(BackendKind.CPU, 64 << 10, backend -> backend)) {
            Sinks.Empty<Void> go = Sinks.empty();
            Flux<GpuTable> slow = Flux.concat(
                    Mono.fromSupplier(() -> Numbers.table(fixture.rig, 0, 1)),
                    go.asMono().then(Mono.empty()),
                    Numbers.tables(fixture.rig, 100, 200));
            Frame join = Frame.from(slow).join(fixture.numbers(5_000, 500), JoinType.INNER, ON);

            assertThat(fixture.rig.rows(join.toFlux(fixture.rig.gpu).doOnNext(table -> go.tryEmitEmpty())))
                    .hasSize(5_001);
        }
    }

    private static void assertRefused(String step, BinaryOperator<Frame> steps) {
        for (boolean declared : List.of(false, true)) {
            try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
                Flux<GpuTable> silent = Flux.<GpuTable>never().transform(GpuFlux.endless());
                Frame live = declared ? Frame.from(silent, Numbers.SCHEMA) : Frame.from(silent);

                assertThatThrownBy(
                                () -> fixture.rows(steps.apply(live.filter(col("n").ge(0)), fixture.numbers(10, 10))))
                        .isInstanceOf(GpuException.class)
                        .hasMessageContainingAll("The step " + step + " waits", "endless");
            }
        }
    }

    @Test
    void stepsThatWaitForTheEndAreRefusedByName() {
        assertRefused("sort", (live, small) -> live.sort(col("n").asc()).limit(1));
        assertRefused("top", (live, small) -> live.top(1, col("n").asc()));
        assertRefused("aggregate", (live, small) -> small.union(live).aggregate(Aggregate.count()));
        assertRefused(
                "groupBy(...).aggregate",
                (live, small) ->
                        live.join(small, JoinType.INNER, ON).groupBy("n").aggregate());
        assertRefused("distinct", (live, small) -> live.distinct());
        assertRefused("repartition", (live, small) -> live.repartition(2, "n"));
        assertRefused("sample", (live, small) -> live.sample(0.5, 1));
        assertRefused("except", (live, small) -> live.except(small));
        assertRefused("window", (live, small) -> live.window(Window.partitionBy("n"), WindowFunction.rowNumber()));
        assertRefused("join", (live, small) -> live.join(small, JoinType.FULL, ON));
        assertRefused("join", (live, small) -> small.join(live, JoinType.LEFT, ON));
        assertRefused("join", (live, small) -> live.join(live, JoinType.INNER, ON));
        assertRefused("asOfJoin", (live, small) -> live.asOfJoin(small, JoinType.LEFT, AsOf.backward("n")));
        assertRefused("rollup(...).aggregate", (live, small) -> live.rollup("n").aggregate(Aggregate.count()));
        assertRefused("filter", (live, small) -> small.filter(col("n").gt(live.scalar())));
    }

    @Test
    void theMarkPassesThroughPlansAndOperatorsUntilALimit() {
        try (Fixture fixture = Fixture.open(BackendKind.CPU)) {
            Frame live = endless(fixture).select("n");
            TableOperator sort = Relational.sort(col("n").desc());

            assertThatThrownBy(
                            () -> fixture.rig.rows(live.toFlux(fixture.rig.gpu).transform(sort)))
                    .hasMessageContaining("The step sort waits");
            assertThatThrownBy(() -> fixture.rows(live.transform(sort, Numbers.SCHEMA)))
                    .hasMessageContaining("The step sort waits");
            assertThat(fixture.rig.rows(live.transform(Relational.offset(1), Numbers.SCHEMA)
                            .limit(2)
                            .toFlux(fixture.rig.gpu)
                            .transform(sort)))
                    .containsExactly(List.of(7L), List.of(6L));
            assertThatThrownBy(KMeans.of("n", 2).fit(live.toFlux(fixture.rig.gpu))::block)
                    .hasMessageContaining("The step k-means(n) waits");
            assertThat(live.distinct().schema().block().getFields()).hasSize(1);
        }
    }

    @Test
    void aUnionDoesNotWaitBehindAnEndlessInput() {
        try (Fixture fixture = Fixture.open(BackendKind.CPU);
                Running run = new Running(
                        fixture, endless(fixture).union(endless(fixture)).union(fixture.numbers(3, 3)))) {
            assertThat(run.await(23, 0)).hasSize(23);
        }
    }
}
