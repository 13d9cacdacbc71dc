package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.FLOAT32;
import static dev.reactorgpu.ArrowTypes.FLOAT64;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.INT8;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP_UTC;
import static dev.reactorgpu.ArrowTypes.decimal;
import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.parameter;
import static dev.reactorgpu.testing.Fields.row;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.testing.OnBothBackends;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class PreparedFrameTest {
    private static final Expr N = col("n");
    private static final Expr P = parameter("p", INT64);

    private final AtomicInteger analyses = new AtomicInteger();

    record Count(long rows) {}

    private Frame counted(Frame frame) {
        return new Frame(new UnresolvedPlan(Stream.of(frame.plan), analyzer -> {
            analyses.incrementAndGet();
            return analyzer.analyze(frame.plan);
        }));
    }

    private static Object answer(Fixture f, PreparedFrame frame, Object value) {
        return f.rig.rows(frame.toFlux(singletonMap("p", value))).get(0).get(0);
    }

    @OnBothBackends
    void aCacheIsPlannedForOnceUntilItsRefreshAndItsRowsAreNotHeld(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            PreparedFrame below;
            try (FrameCache cache = f.numbers(100, 50).cache(f.rig.gpu, "numbers")) {
                below = counted(cache.frame().filter(N.lt(P.plus(1))).aggregate(count()))
                        .prepare(f.rig.gpu);
                for (long most : List.of(4L, 70L, -1L, 99L)) {
                    assertThat(answer(f, below, most)).isEqualTo(most + 1);
                }
                assertThat(analyses).hasValue(1);

                cache.refresh().block();
                assertThat(answer(f, below, 9)).isEqualTo(10L);
                assertThat(answer(f, below, 19)).isEqualTo(20L);
                assertThat(analyses).hasValue(2);
            }
            f.rig.assertNothingIsHeld();
            assertThatThrownBy(() -> answer(f, below, 1)).hasMessageContaining("\"numbers\" is closed");
        }
    }

    @OnBothBackends
    void valuesThatPlanDifferentlyEachKeepTheirPlan(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = f.numbers(10, 10).cache(f.rig.gpu, "numbers")) {
            PreparedFrame total = counted(
                            cache.frame().aggregate(sum(N.cast(decimal(5, 1)).times(P))))
                    .prepare(f.rig.gpu);
            for (int step = 0; step < 3; step++) {
                assertThat(answer(f, total, null)).isNull();
                assertThat(answer(f, total, 1 + step)).isEqualTo(BigDecimal.valueOf(450L * (1 + step), 1));
                assertThat(answer(f, total, 100 + step)).isEqualTo(BigDecimal.valueOf(450L * (100 + step), 1));
            }
            assertThat(analyses).hasValue(3);
        }
    }

    @Test
    void aFluxIsPlannedForOnceInEachRun() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            PreparedFrame below = counted(f.numbers(10, 10).filter(N.lt(P)).aggregate(count()))
                    .prepare(f.rig.gpu);
            assertThat(List.of(answer(f, below, 3), answer(f, below, 5))).containsExactly(3L, 5L);
            assertThat(analyses).hasValue(2);
        }
    }

    @OnBothBackends
    void aKeptPlanSkipsRowsAndSortsItsListAsAWrittenOneDoes(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = f.numbers(100, 100).cache(f.rig.gpu, "numbers")) {
            PreparedFrame among =
                    cache.frame().filter(N.in(P, 200, parameter("q", INT32))).prepare(f.rig.gpu);
            List<Profile> profiles = new ArrayList<>();
            assertThat(f.rig.rows(among.toFlux(Map.of("p", 7, "q", 3), profiles::add)))
                    .containsExactly(row(3L), row(7L));
            assertThat(f.rig.rows(among.toFlux(Map.of("p", 300, "q", 200), profiles::add)))
                    .isEmpty();
            f.rows(cache.frame().filter(N.in(300, 200)));

            assertThat(descriptions(profiles.get(1))).isEqualTo(descriptions(f.profile()));
            assertThat(profiles.stream().map(PreparedFrameTest::scanned)).containsExactly(100L, 0L);
        }
    }

    private static List<String> descriptions(Profile profile) {
        return profile.operators().stream().map(Profile.Entry::description).toList();
    }

    private static long scanned(Profile profile) {
        return profile.operators().get(profile.operators().size() - 1).rowCount();
    }

    @OnBothBackends
    void runsThatOverlapEachOtherAndRefreshesKeepTheirOwnValues(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = f.numbers(100, 100).cache(f.rig.gpu, "numbers")) {
            PreparedFrame below =
                    cache.frame().filter(N.lt(P)).aggregate(count().as("rows")).prepare(f.rig.gpu);
            Flux<Long> counts = Flux.range(0, 64)
                    .flatMapSequential(
                            p -> below.toFlux(Map.of("p", p))
                                    .as(GpuFlux.rows(Count.class))
                                    .map(Count::rows)
                                    .mergeWith(p % 16 == 0 ? cache.refresh().cast(Long.class) : Flux.empty()),
                            8);
            assertThat(counts.collectList().block())
                    .isEqualTo(LongStream.range(0, 64).boxed().toList());
        }
    }

    @Test
    void aWindowOfEventTimeTakesEachRunsValue() {
        try (Fixture f = Fixture.open(BackendKind.CPU);
                FrameCache cache =
                        f.numbers(10, 10).with(lit(Instant.EPOCH).as("at")).cache(f.rig.gpu, "events")) {
            PreparedFrame total = cache.frame()
                    .window(TimeWindow.tumbling(Duration.ofMinutes(1)), EventTime.of("at"))
                    .aggregate(sum(N.times(P)).as("total"))
                    .select("total")
                    .prepare(f.rig.gpu);
            assertThat(List.of(answer(f, total, 2), answer(f, total, 3))).containsExactly(90L, 135L);
        }
    }

    @Test
    void aBadValueIsNamedInTheFirstRunAndInLaterOnes() {
        Map<Map<String, ?>, String> errors = Map.of(
                Map.of("q", 1), "Parameter \"p\" has no value. There are values for [q].",
                Map.of("p", 1, "q", 1), "There is no parameter \"q\". The parameters are [p].",
                Map.of("p", "1"), "Parameter \"p\" is int64, but its value '1' is string.",
                Map.of("p", 1.5), "Parameter \"p\" is int64, which cannot hold 1.5 exactly.",
                Map.of("p", List.of(1)), "Parameter \"p\" has a bad value.",
                Map.of("p", N), "Parameter \"p\" has a bad value.");
        try (Fixture f = Fixture.open(BackendKind.CPU);
                FrameCache cache = f.numbers(10, 10).cache(f.rig.gpu, "numbers")) {
            PreparedFrame equal = cache.frame().filter(N.eq(P)).prepare(f.rig.gpu);
            for (long good = 0; good < 2; good++) {
                errors.forEach((values, message) -> {
                    Flux<GpuTable> run = equal.toFlux(values);
                    assertThatThrownBy(() -> f.rig.rows(run))
                            .isInstanceOf(GpuException.class)
                            .hasMessageContaining(message);
                });
                assertThat(answer(f, equal, good)).isEqualTo(good);
            }
        }
    }

    @Test
    void aValueMustFitItsTypeExactly() {
        record Case(ArrowType type, Object fits, Object other) {}
        Instant time = Instant.parse("2024-05-06T07:08:09Z");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            for (Case each : List.of(
                    new Case(INT8, 127L, 128),
                    new Case(INT64, 3.0, Double.NaN),
                    new Case(decimal(5, 2), new BigDecimal("1.500"), new BigDecimal("1.505")),
                    new Case(decimal(5, 2), 999, 1000),
                    new Case(FLOAT32, 0.5, 0.1),
                    new Case(FLOAT64, 1L << 53, (1L << 53) + 1),
                    new Case(STRING, "1", 1),
                    new Case(TIMESTAMP_UTC, time.atOffset(ZoneOffset.ofHours(2)), time.plusNanos(1)),
                    new Case(TIMESTAMP, time.atOffset(ZoneOffset.UTC).toLocalDateTime(), time))) {
                PreparedFrame same = f.numbers(1, 1)
                        .select(parameter("p", each.type).eq(each.fits))
                        .prepare(f.rig.gpu);
                assertThat(answer(f, same, each.fits)).as("%s", each).isEqualTo(true);
                assertThatThrownBy(() -> answer(f, same, each.other), "%s", each)
                        .hasMessageContaining("Parameter \"p\" is ");
            }
        }
    }

    @Test
    void valuesAreCopiedAtOnce() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Map<String, Object> values = new HashMap<>(Map.of("p", 1));
            Flux<GpuTable> run = f.numbers(1, 1).select(P).prepare(f.rig.gpu).toFlux(values);
            values.put("p", 2);
            assertThat(f.rig.rows(run)).containsExactly(row(1L));
        }
    }

    @Test
    void aParameterHasOneSimpleTypeAndNeedsAPreparedFrame() {
        assertThatThrownBy(() -> parameter("p", ArrowType.List.INSTANCE))
                .hasMessageContaining("Parameter \"p\" cannot");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.numbers(1, 1).filter(N.eq(P));
            PreparedFrame twice = frame.select(parameter("p", INT32)).prepare(f.rig.gpu);
            assertThatThrownBy(() -> answer(f, twice, 1))
                    .hasMessageContaining("Parameter \"p\" is declared as both int64 and int32");
            String unbound = "Parameter \"p\" has no value. A frame with parameters runs only through Frame.prepare.";
            assertThatThrownBy(() -> f.rows(frame)).hasMessageContaining(unbound);
            assertThatThrownBy(() -> frame.explain().block()).hasMessageContaining(unbound);
        }
    }
}
