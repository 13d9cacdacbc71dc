package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.test.TestTables.tables;
import static dev.reactorgpu.test.TestTables.verifyRows;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.Relational;
import dev.reactorgpu.test.GpuExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;

/** The test that docs/testing.md quotes. */
@ExtendWith(GpuExtension.class)
class SalesTest {
    record Sale(String shop, long amount) {}

    @Test
    void smallSalesAreDropped(GpuContext gpu) {
        Flux<GpuTable> large = tables(gpu, new Sale("north", 5), new Sale("south", 500))
                .transform(Relational.filter(col("amount").gt(100)));

        verifyRows(large, Sale.class).expectNext(new Sale("south", 500)).verifyComplete();
    }
}
