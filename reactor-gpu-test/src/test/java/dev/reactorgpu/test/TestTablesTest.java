package dev.reactorgpu.test;

import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;
import static dev.reactorgpu.test.TestTables.verifyRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

@ExtendWith(GpuExtension.class)
class TestTablesTest {
    private static final Item A = new Item(1, "a");
    private static final Item B = new Item(2, null);

    record Item(long id, String name) {}

    record Other(long id) {}

    @Test
    void rowsComeBackInOrderForEachSubscriberOnAnyThread(GpuContext gpu) {
        ArrowFunction same = (input, step) -> input;
        Flux<GpuTable> tables = tables(gpu, A, B).transform(GpuFlux.map(() -> same));
        verifyRows(tables, Item.class).expectNext(A, B).verifyComplete();
        verifyRows(tables(gpu, A, B).subscribeOn(Schedulers.parallel()), Item.class)
                .expectNext(A, B)
                .verifyComplete();
        assertThatThrownBy(() -> verifyRows(tables, Item.class).expectNext(B, A).verifyComplete())
                .isInstanceOf(AssertionError.class);
    }

    @Test
    void rowsAreCutIntoTablesAndNoneStillGiveOne(GpuContext gpu) {
        assertThat(sizes(tables(gpu, Item.class, List.of(A, B, A), 2))).containsExactly(2, 1);
        assertThat(sizes(tables(gpu, Item.class, List.of(), 2))).containsExactly(0);
    }

    private static List<Integer> sizes(Flux<GpuTable> tables) {
        return tables.as(GpuFlux.use(flux -> flux.map(GpuTable::rowCount)))
                .collectList()
                .block();
    }

    @Test
    void inAnyOrderEachRowStillCounts(GpuContext gpu) {
        assertRowsInAnyOrder(tables(gpu, A, B, A), B, A, A);
        assertThatThrownBy(() -> assertRowsInAnyOrder(tables(gpu, A, B, A), A, B, B))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("Missing: [" + B + "]. Unexpected: [" + A + "]");
    }

    @Test
    void badArgumentsAreNamed(GpuContext gpu) {
        assertThatThrownBy(() -> tables(gpu, A, new Other(1))).hasMessageContaining("one record class");
        assertThatThrownBy(() -> tables(gpu, Item.class, List.of(A), 0)).hasMessageContaining("rowsInTable");
    }
}
