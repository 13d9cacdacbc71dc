package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

class SharedStateTest {
    private static final long MIB = 1 << 20;

    private final AtomicInteger loads = new AtomicInteger();

    /** A state whose last word is {@code value}. */
    private SharedState state(long bytes, long value) {
        return SharedState.of(bytes, target -> {
            loads.incrementAndGet();
            target.setLong(bytes - 8, value);
        });
    }

    private static long lastWord(Step step, SharedState state) {
        StepContext context = Internals.context(step);
        try (HostTable copy = context.backend()
                .download(
                        Internals.batch(step, state),
                        Numbers.SCHEMA,
                        context.engine().hostAllocator()::buffer)) {
            long word = copy.column(0).getLong(copy.rows() - 1);
            if (!context.backend().isGpu()) {
                assertThat(MemoryUtil.getLong(step.address(state) + 8L * (copy.rows() - 1)))
                        .isEqualTo(word);
            }
            return word;
        }
    }

    private static ArrowFunction adding(SharedState state) {
        return (input, step) -> {
            long offset = lastWord(step, state);
            BigIntVector n = (BigIntVector) input.getVector(0);
            for (int row = 0; row < input.getRowCount(); row++) {
                n.set(row, n.get(row) + offset);
            }
            return input;
        };
    }

    private static TableOperator add(SharedState state) {
        return GpuFlux.map(() -> adding(state), MapOptions.defaults().sharing(state));
    }

    /** Keeps the state leased, without a running step. */
    private static Disposable idleUser(Rig rig, SharedState state) {
        AtomicInteger seen = new AtomicInteger();
        Disposable user = Flux.concat(List.of(Numbers.tables(rig, 1, 1), Flux.<GpuTable>never()))
                .transform(add(state))
                .as(GpuFlux.use(tables -> tables.doOnNext(GpuTable::close)))
                .subscribe(table -> seen.incrementAndGet());
        Rig.await("the first table has passed", () -> seen.get() == 1);
        return user;
    }

    @OnBothBackends
    void streamsAndSubscriptionsShareOneCopyUntilTheLastEnds(BackendKind kind) {
        SharedState state = state(MIB, 100);
        Set<Long> addresses = ConcurrentHashMap.newKeySet();
        ArrowFunction noting = (input, step) -> {
            addresses.add(step.address(state));
            return input;
        };
        try (Rig rig = Rig.open(kind)) {
            Flux<GpuTable> pipeline = Numbers.tables(rig, 20, 5)
                    .transform(add(state))
                    .transform(GpuFlux.map(
                            () -> noting, MapOptions.defaults().sharing(state).sharing(state)));
            assertThat(loads).hasValue(0);
            Disposable other = idleUser(rig, state);
            assertThat(Numbers.read(rig, pipeline))
                    .isEqualTo(LongStream.range(100, 200).toArray());
            assertThat(loads).hasValue(1);
            assertThat(addresses).hasSize(1).doesNotContain(0L);
            Rig.await("only the state is left", () -> rig.gpu.stats().deviceBytes() == MIB);
            assertThat(Internals.engine(rig.gpu).backend().peakBytes()).isGreaterThanOrEqualTo(MIB);

            other.dispose();
            rig.assertNothingIsHeld();
            assertThat(Numbers.read(rig, pipeline)).hasSize(100);
            assertThat(loads).hasValue(2);
        }
    }

    @OnBothBackends
    void aFunctionSeesSeveralStatesPaddedWithZeros(BackendKind kind) {
        SharedState odd = SharedState.of(11, target -> {
            assertThat(target.capacity()).isEqualTo(11);
            target.writeLong(-1);
            target.writeByte(7);
        });
        SharedState empty = SharedState.of(0, target -> {});
        ArrowFunction both = (input, step) -> {
            assertThat(lastWord(step, empty)).isZero();
            return adding(odd).apply(input, step);
        };
        try (Rig rig = Rig.open(kind)) {
            MapOptions options = MapOptions.defaults()
                    .sharing(odd)
                    .sharing(empty)
                    .named("both")
                    .retryable();
            assertThat(Numbers.read(rig, Numbers.tables(rig, 1, 2).transform(GpuFlux.map(() -> both, options))))
                    .containsExactly(7, 8);
        }
    }

    @OnBothBackends
    void statesThatDoNotFitTogetherSpillAndAreNotLoadedAgain(BackendKind kind) {
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(16 * MIB))) {
            // The first stage must not end, and so free its state, before the second needs the room.
            Sinks.Empty<GpuTable> firstResult = Sinks.empty();
            Flux<GpuTable> pipeline = Numbers.tables(rig, 6, 10)
                    .transform(Concat.followedBy(firstResult.asMono()))
                    .transform(add(state(10 * MIB, 100)))
                    .transform(add(state(10 * MIB, 1000)))
                    .doOnNext(table -> {
                        var unused = firstResult.tryEmitEmpty();
                    });
            assertThat(Numbers.read(rig, pipeline))
                    .isEqualTo(LongStream.range(1100, 1160).toArray());
            assertThat(loads).hasValue(2);
            assertThat(rig.gpu.stats().spilledBytes()).isGreaterThanOrEqualTo(10 * MIB);
        }
    }

    @OnBothBackends
    void halvesOfAnInputGetTheStateToo(BackendKind kind) {
        SharedState state = state(8 * MIB, 5);
        ArrowFunction hungry = (input, step) -> {
            step.scratch(input.getRowCount() * MIB);
            return adding(state).apply(input, step);
        };
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(16 * MIB))) {
            TableOperator map = GpuFlux.map(
                    () -> hungry, MapOptions.defaults().sharing(state).retryable());
            assertThat(Numbers.read(rig, Numbers.tables(rig, 1, 20).transform(map)))
                    .isEqualTo(LongStream.range(5, 25).toArray());
            assertThat(loads).hasValue(1);
        }
    }

    @OnBothBackends
    void failuresSayWhatIsWrongAndLeaveNothing(BackendKind kind) {
        SharedState good = state(8, 1);
        SharedState broken = SharedState.of(8, target -> {
            throw new IOException("no weights.bin");
        });
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(16 * MIB))) {
            Flux<GpuTable> input = Numbers.tables(rig, 9, 1);
            assertThatThrownBy(() -> rig.rows(input.transform(add(state(17 * MIB, 1)))))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll("shared state at SharedStateTest.java", "17", "Raise deviceMemory");
            assertThat(loads).hasValue(0);

            MapOptions both = MapOptions.defaults().sharing(good).sharing(broken);
            assertThatThrownBy(() -> rig.rows(input.transform(GpuFlux.map(() -> Numbers.IDENTITY, both))))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContainingAll("loader of the shared state at SharedStateTest.java", "no weights.bin")
                    .hasCauseInstanceOf(IOException.class);

            MapOptions other = MapOptions.defaults().sharing(good);
            assertThatThrownBy(() -> rig.rows(input.transform(GpuFlux.map(() -> adding(broken), other))))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("Declare it with MapOptions.sharing");
        }
        assertThatThrownBy(() -> state(-1, 0)).hasMessageContaining("has -1");
        assertThatThrownBy(() -> state(16L << 30, 0)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aSerialisedCopyIsTheSameState() throws Exception {
        SharedState state = SharedState.of(8, target -> target.setLong(0, 3));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(MapOptions.defaults().sharing(state));
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
                Rig rig = Rig.open(BackendKind.CPU)) {
            TableOperator map = GpuFlux.map(() -> adding(state), (MapOptions) in.readObject());
            assertThat(Numbers.read(rig, Numbers.tables(rig, 1, 2).transform(map)))
                    .containsExactly(3, 4);
        }
    }
}
