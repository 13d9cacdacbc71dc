package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;

/** Operators that hold tables do not hold one for each tiny table of their input. */
class SmallTablesTest {
    private static final int TABLES = 6_000;

    private static void assertFewAreHeld(BackendKind kind, long rows, BinaryOperator<Frame> steps) {
        try (Fixture fixture = Fixture.open(kind)) {
            AtomicInteger mostOpen = new AtomicInteger();
            Frame tiny = Frame.from(Flux.range(0, TABLES).map(n -> {
                mostOpen.accumulateAndGet(fixture.rig.gpu.stats().openTables(), Math::max);
                return Numbers.table(fixture.rig, n, 1);
            }));

            List<Object> numbers = fixture.values(steps.apply(tiny, fixture.numbers(TABLES, TABLES)), col("n"));

            assertThat(numbers.stream().sorted())
                    .isEqualTo(LongStream.range(0, rows).boxed().toList());
            assertThat(mostOpen).hasValueLessThan(TABLES / 2);
        }
    }

    @OnBothBackends
    void inAggregatesAndSorts(BackendKind kind) {
        assertFewAreHeld(kind, TABLES, (tiny, all) -> tiny.groupBy("n").aggregate(Aggregate.count()));
        assertFewAreHeld(kind, TABLES, (tiny, all) -> tiny.sort(col("n").desc()));
        assertFewAreHeld(kind, 3, (tiny, all) -> tiny.top(3, col("n").asc()));
    }

    @OnBothBackends
    void inJoinsBatchesPartitionsAndSharedInputs(BackendKind kind) {
        assertFewAreHeld(kind, TABLES, (tiny, all) -> all.join(tiny, JoinType.LEFT, JoinOn.on("n")));
        assertFewAreHeld(kind, TABLES, (tiny, all) -> tiny.rebatch(TABLES));
        assertFewAreHeld(kind, TABLES, (tiny, all) -> tiny.repartition(2, "n"));
        assertFewAreHeld(
                kind,
                TABLES,
                (tiny, all) -> tiny.filter(
                        col("n").le(tiny.aggregate(Aggregate.max("n")).scalar())));
    }
}
