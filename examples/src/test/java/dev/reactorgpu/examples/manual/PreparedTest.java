package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.parameter;
import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.PreparedFrame;
import dev.reactorgpu.test.GpuExtension;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;

/** The prepared frame that the manual quotes. */
@ExtendWith(GpuExtension.class)
class PreparedTest {
    record Sale(String shop, long amount) {}

    @Test
    void eachRunHasItsOwnValues(GpuContext gpu) {
        Frame rows = Frame.from(tables(gpu, new Sale("north", 9), new Sale("south", 500), new Sale("north", 200)));
        try (FrameCache sales = rows.cache(gpu, "sales")) {
            PreparedFrame totals = sales.frame()
                    .filter(col("amount").ge(parameter("least", ArrowTypes.INT64)))
                    .groupBy("shop")
                    .aggregate(sum("amount").as("amount"))
                    .prepare(gpu);

            Flux<GpuTable> large = totals.toFlux(Map.of("least", 100));

            assertRowsInAnyOrder(large, new Sale("north", 200), new Sale("south", 500));
            assertRowsInAnyOrder(totals.toFlux(Map.of("least", 0)), new Sale("north", 209), new Sale("south", 500));
        }
    }
}
