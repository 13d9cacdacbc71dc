package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.checkpoint.CheckpointOrder;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** How positions travel through operators. */
class TablePositionsTest {
    record Count(long n) {}

    /** The numbers from 0 on, each of which is its own offset. */
    private static Flux<GpuTable> source(Rig rig, int count, int rowsInTable) {
        return Flux.range(0, count)
                .map(Count::new)
                .transform(MicroBatches.of(rig.gpu, Count.class)
                        .maxRows(rowsInTable)
                        .maxDelay(Duration.ofDays(1))
                        .offsets(number -> "p", Count::n, StreamPosition.start()));
    }

    /** Checks the tables as a sink does, and gives for each position its offset and the rows up to it. */
    private static List<String> positions(Rig rig, Flux<GpuTable> tables) {
        CheckpointOrder order = new CheckpointOrder("The sink");
        List<Object> numbers = new ArrayList<>();
        List<String> positions = new ArrayList<>();
        tables.as(GpuFlux.use(flux -> flux.doOnNext(table -> {
                    rig.rows(table).forEach(row -> numbers.add(row.get(0)));
                    table.position().ifPresent(position -> {
                        order.require(table.handle().checkpoint());
                        positions.add(position.offset("p").orElse(-1) + " after " + numbers.size());
                    });
                })))
                .blockLast();
        assertThat(numbers.stream().map(Long.class::cast)).isSorted();
        return positions;
    }

    @OnBothBackends
    void aMapKeepsThemInOrderEvenIfItMayReorder(BackendKind kind) {
        CountDownLatch thirdHasBegun = new CountDownLatch(1);
        ArrowFunction firstIsSlow = (input, step) -> {
            long first = input.getRowCount() == 0 ? -1 : ((BigIntVector) input.getVector(0)).get(0);
            if (first == 0) {
                assertThat(thirdHasBegun.await(60, TimeUnit.SECONDS)).isTrue();
            } else if (first == 20) {
                thirdHasBegun.countDown();
            }
            return input;
        };
        // With two streams, the third table begins only when the second has ended.
        try (Rig rig = Rig.open(kind, builder -> builder.streams(2))) {
            List<GpuTable> tables = source(rig, 25, 10).collectList().block();
            MapOptions unordered = MapOptions.defaults().unordered();
            assertThat(positions(rig, Flux.fromIterable(tables).transform(GpuFlux.map(() -> firstIsSlow, unordered))))
                    .containsExactly("-1 after 0", "9 after 10", "19 after 20", "24 after 25");
        }
    }

    @OnBothBackends
    void onlyTheLastPartOfASplitTableHasItsPosition(BackendKind kind) {
        ArrowFunction small = (input, step) -> {
            if (input.getRowCount() > 3) {
                throw new DeviceMemoryException("injected", null);
            }
            return input;
        };
        try (Rig rig = Rig.open(kind)) {
            MapOptions options = MapOptions.defaults().retryable().unordered();
            Flux<GpuTable> tables = source(rig, 25, 10)
                    .transform(GpuFlux.map(() -> small, options))
                    .doOnNext(table -> assertThat(table.rowCount()).isLessThanOrEqualTo(3))
                    .transform(GpuFlux.map(() -> Numbers.IDENTITY, options));
            assertThat(positions(rig, tables))
                    .containsExactly("-1 after 0", "9 after 10", "19 after 20", "24 after 25");
        }
    }

    @OnBothBackends
    void aFunctionThatGivesNoRowsAndASharedHandleKeepThem(BackendKind kind) {
        ArrowFunction nothing = (input, step) -> input.slice(0, 0);
        try (Rig rig = Rig.open(kind)) {
            Flux<GpuTable> tables = source(rig, 15, 10)
                    .transform(GpuFlux.map(() -> nothing))
                    .map(table -> {
                        try (table) {
                            return table.share();
                        }
                    });
            assertThat(positions(rig, tables)).containsExactly("-1 after 0", "9 after 0", "14 after 0");
        }
    }

    @Test
    void aFunctionCannotBringInThePositionOfAnotherTable() {
        try (Rig rig = Rig.open(BackendKind.CPU);
                GpuTable other = source(rig, 0, 1).blockLast()) {
            assertThat(other.position()).isPresent();
            Flux<GpuTable> tables =
                    Numbers.tables(rig, 2, 1).transform(GpuFlux.map(() -> (input, step) -> other.share()));
            assertThat(positions(rig, tables)).isEmpty();
        }
    }

    @Test
    void aDroppedTableASecondSourceAndARetryAreNoticed() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            List<Function<Flux<GpuTable>, Flux<GpuTable>>> mistakes = List.of(
                    tables -> tables.filter(table -> table.rowCount() > 0),
                    tables -> tables.filter(table -> table.rowCount() != 10),
                    tables -> Flux.concat(List.of(tables, source(rig, 0, 1))),
                    tables -> tables.repeat(1));
            for (Function<Flux<GpuTable>, Flux<GpuTable>> mistake : mistakes) {
                assertThatThrownBy(() -> positions(rig, source(rig, 15, 10).transform(mistake)))
                        .hasMessageStartingWith("The sink got a table whose position does not follow the one before");
            }
        }
    }
}
