package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.CacheStats;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.test.GpuExtension;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** The cache that the manual quotes. */
@ExtendWith(GpuExtension.class)
class CachingTest {
    record Order(long id, String shop, long cents) {}

    record Total(String shop, long cents) {}

    @Test
    void newRowsAppearAfterARefresh(GpuContext gpu, @TempDir Path folder) {
        ParquetSink sink = ParquetSink.to(folder).mode(WriteMode.APPEND);
        sink.write(tables(gpu, new Order(1, "north", 250), new Order(2, "south", -40)))
                .block();

        FrameCache orders =
                Frame.scan(ParquetSource.of(folder)).select("shop", "cents").cache(gpu, "orders");

        Flux<GpuTable> totals = orders.frame()
                .filter(col("cents").gt(0))
                .groupBy("shop")
                .aggregate(sum("cents").as("cents"))
                .toFlux(gpu);

        try (orders) {
            assertRowsInAnyOrder(totals, new Total("north", 250));
            sink.write(tables(gpu, new Order(3, "north", 100))).block();
            assertRowsInAnyOrder(totals, new Total("north", 250));

            orders.refresh().block();

            assertRowsInAnyOrder(totals, new Total("north", 350));
            assertThat(gpu.caches()).extracting(CacheStats::rowCount).containsExactly(3L);
        }
    }
}
