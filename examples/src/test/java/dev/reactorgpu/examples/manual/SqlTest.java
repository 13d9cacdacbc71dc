package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import dev.reactorgpu.test.GpuExtension;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** The queries that the manual quotes. */
@ExtendWith(GpuExtension.class)
class SqlTest {
    record Sale(String shop, long amount) {}

    record Total(String shop, long revenue) {}

    @Test
    void aQueryIsAFrame(GpuContext gpu, @TempDir Path folder) {
        ParquetSink.to(folder)
                .write(tables(gpu, new Sale("north", 9), new Sale("south", 500), new Sale("north", 200)))
                .block();

        SqlContext sql = SqlContext.create().register("sales", ParquetSource.of(folder));

        Frame totals = sql.query("SELECT shop, sum(amount) AS revenue FROM sales WHERE amount >= ? GROUP BY shop", 100);

        Flux<GpuTable> best = totals.top(1, col("revenue").desc()).toFlux(gpu);

        assertRowsInAnyOrder(best, new Total("south", 500));
    }
}
