package dev.reactorgpu.examples.sales;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** Queries the datasets while they grow and are compacted. With a declared schema, one that has no files yet has no rows. */
@RestController
@RequestMapping(produces = MediaType.APPLICATION_JSON_VALUE)
final class SalesController {
    private static final Field CATEGORY = Field.nullable("category", ArrowTypes.STRING);
    private static final Field CENTS = Field.nullable("cents", ArrowTypes.INT64);
    private static final Field SALES = Field.nullable("sales", ArrowTypes.INT64);
    private static final Field MINUTE = Field.nullable("window_start", ArrowTypes.TIMESTAMP_UTC);

    private final GpuContext gpu;
    private final Frame events;
    private final Frame totals;

    SalesController(GpuContext gpu, SalesSettings settings) {
        this.gpu = gpu;
        events = Frame.scan(ParquetSource.of(settings.events()).schema(new Schema(List.of(CATEGORY, CENTS))));
        totals = Frame.scan(
                ParquetSource.of(settings.totals()).schema(new Schema(List.of(MINUTE, CATEGORY, SALES, CENTS))));
    }

    @GetMapping("/categories")
    Flux<GpuTable> categories() {
        return events.groupBy("category")
                .aggregate(count().as("sales"), sum("cents").as("cents"))
                .sort(col("category").asc())
                .toFlux(gpu);
    }

    @GetMapping("/minutes")
    Flux<GpuTable> minutes() {
        return totals.sort(col("window_start").desc(), col("category").asc()).toFlux(gpu);
    }
}
