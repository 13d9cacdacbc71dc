package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.testing.Fields.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** One table of operators, each interrupted in every way and at many moments. */
class LifecycleTest {
    private static final long BUDGET = 96 * 1024;
    private static final int MOMENTS = Integer.getInteger("moments", 7);
    private static final Expr N = col("n");
    private static final Map<String, UnaryOperator<Frame>> OPERATORS = new TreeMap<>(Map.of(
            "rows",
                    frame -> frame.filter(N.gt(5))
                            .with(N.cast(STRING).as("text"))
                            .rebatch(333)
                            .limit(2500),
            "union", frame -> frame.union(frame).distinct(),
            "repartition", frame -> frame.repartition(3, "n"),
            "aggregate",
                    frame -> frame.groupBy(N.mod(2000).as("k"))
                            .aggregate(Aggregate.variance(N), Aggregate.countDistinct(N)),
            "broadcast join",
                    frame -> frame.join(
                            frame.filter(N.lt(40)).prefix("r"),
                            JoinType.FULL,
                            on(N.mod(20), col("rn").mod(20)).where(N.gt(col("rn")))),
            "partitioned join",
                    frame -> frame.join(
                            frame.prefix("r"), JoinType.LEFT, on(N, col("rn").times(2))),
            "hot join",
                    frame -> frame.join(
                            frame.prefix("r"),
                            JoinType.SEMI,
                            on(N.mod(2), col("rn").times(0))),
            "sort", frame -> frame.sort(N.desc()),
            "top",
                    frame -> frame.top(10, N.desc())
                            .with(frame.aggregate(Aggregate.max(N)).scalar().as("most")),
            "window",
                    frame -> frame.window(
                            Window.partitionBy().orderBy(N.desc()),
                            WindowFunction.rank(),
                            WindowFunction.lead(N, 3),
                            WindowFunction.running(Aggregate.sum(N)))));

    static {
        OPERATORS.put(
                "reshaping",
                frame -> frame.offset(450)
                        .rollup(N.mod(3).as("a"), N.mod(500).as("b"))
                        .aggregate(Aggregate.max(N).as("n"))
                        .distinctOn(List.of("b"), N.desc(), Expr.col("a").asc())
                        .asOfJoin(frame, JoinType.LEFT, AsOf.forward("n")));
        ArrowFunction same = (input, step) -> input;
        Schema keyed = Fields.schema(Fields.field("n", Fields.INT64), Fields.field("k", Fields.INT64));
        OPERATORS.put(
                "groups",
                frame -> frame.groupBy(Expr.when(N.lt(600), N.div(20), -1).as("k"))
                        .mapGroups(
                                keyed,
                                () -> same,
                                MapOptions.defaults().retryable().inPieces()));
    }

    private static Frame input(Fixture f) {
        return f.numbers(3000, 300);
    }

    /** Counts the waits for a stream, of which every step has some, and acts at one of them. */
    private static final class Moment implements UnaryOperator<Backend> {
        final AtomicInteger waits = new AtomicInteger();
        volatile int at = -1;
        volatile Runnable action = () -> {};

        @Override
        public Backend apply(Backend real) {
            return Interceptor.wrap(Backend.class, real, method -> {
                if (method.equals("await") && waits.getAndIncrement() == at) {
                    real.await();
                    action.run();
                }
            });
        }
    }

    private interface Interruption {
        void check(Fixture f, Frame plan, Moment moment, List<List<Object>> expected);
    }

    private static void atManyMoments(BackendKind kind, Interruption interruption) {
        Moment moment = new Moment();
        Random random = new Random(1);
        List<Throwable> dropped = new CopyOnWriteArrayList<>();
        Hooks.onErrorDropped(dropped::add);
        try (Fixture f = Fixture.tiny(kind, BUDGET, moment)) {
            OPERATORS.forEach((name, operator) -> {
                Frame plan = operator.apply(input(f));
                moment.at = -1;
                moment.waits.set(0);
                List<List<Object>> expected = f.rows(plan);
                int waits = moment.waits.get();
                for (int i = 0; i < MOMENTS; i++) {
                    moment.waits.set(0);
                    moment.at = (int) ((i + random.nextDouble()) * waits * 0.9 / MOMENTS);
                    Assertions.assertAll(
                            name + " at " + moment.at,
                            () -> interruption.check(f, plan, moment, expected),
                            f.rig::assertNothingIsHeld);
                }
            });
            assertThat(dropped).as("errors that nobody received").isEmpty();
        } finally {
            Hooks.resetOnErrorDropped();
        }
    }

    @OnBothBackends
    void cancellingAtAnyMomentLeaksNothing(BackendKind kind) {
        AtomicInteger cancels = new AtomicInteger();
        atManyMoments(kind, (f, plan, moment, expected) -> {
            CompletableFuture<Boolean> stop = new CompletableFuture<>();
            moment.action = () -> stop.complete(true);
            plan.toFlux(f.rig.gpu)
                    .takeUntilOther(Mono.fromFuture(stop))
                    .as(GpuFlux.use(tables -> tables.map(GpuTable::rowCount)))
                    .blockLast();
            cancels.addAndGet(stop.isDone() ? 1 : 0);
        });
        assertThat(cancels).hasValueGreaterThan(OPERATORS.size() * MOMENTS / 2);
    }

    @OnBothBackends
    void aFailedAllocationAtAnyMomentIsRetriedWithTheSameResult(BackendKind kind) {
        atManyMoments(kind, (f, plan, moment, expected) -> {
            moment.action = () -> {
                throw new DeviceMemoryException("injected", null);
            };
            assertThat(f.rows(plan).stream().map(Object::toString).sorted().toList())
                    .isEqualTo(expected.stream().map(Object::toString).sorted().toList());
        });
    }

    @OnBothBackends
    void anErrorFromTheSourceArrivesAfterEverythingIsClosed(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, BUDGET, backend -> backend)) {
            Frame failing = Frame.from(
                    Numbers.tables(f.rig, 8, 300).concatWith(Flux.error(new IllegalStateException("broken source"))));
            OPERATORS.forEach((name, operator) -> {
                assertThatThrownBy(() -> f.rows(operator.apply(failing)), name).hasMessage("broken source");
                assertThat(f.rig.gpu.stats().openTables()).as(name).isZero();
            });
        }
    }

    @OnBothBackends
    void aSubscriberThatStopsAskingAndCancelsLeaksNothing(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, BUDGET, backend -> backend)) {
            OPERATORS.forEach((name, operator) -> {
                StepVerifier.create(operator.apply(input(f)).toFlux(f.rig.gpu), 1)
                        .consumeNextWith(GpuTable::close)
                        .thenCancel()
                        .verify();
                f.rig.assertNothingIsHeld();
            });
        }
    }

    @Test
    void aMissingClassInAPlansFunctionOrListenerIsSignalled() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Error missing = new NoClassDefFoundError("com/example/Model");
            Frame numbers = f.numbers(10, 10);
            assertThatThrownBy(() -> f.rows(numbers.transform(
                            tables -> {
                                throw missing;
                            },
                            Numbers.SCHEMA)))
                    .isInstanceOf(GpuException.class)
                    .hasCause(missing);
            assertThatThrownBy(() -> f.rig.rows(numbers.toFlux(f.rig.gpu, profile -> {
                        throw missing;
                    })))
                    .hasRootCause(missing);
        }
    }
}
