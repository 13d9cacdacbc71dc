package dev.reactorgpu.examples.start;

import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public final class FirstJob {
    record Revenue(String shop, long revenue) {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("first-job");
        Path csv = Files.writeString(
                folder.resolve("sales.csv"), "shop,amount\nnorth,9\nsouth,500\nnorth,200\nnorth,40\n");
        Path sales = folder.resolve("sales");

        // The context owns the device's memory. Make one for the whole process.
        try (GpuContext gpu = GpuContext.create()) {
            // A pipeline: a source emits tables, and a sink writes them to a folder for each shop.
            CsvSource.of(csv)
                    .read(gpu)
                    .as(ParquetSink.to(sales).partitionBy("shop")::write)
                    .doOnNext(result -> System.out.println("Wrote " + result.rowCount() + " rows."))
                    .block();

            // A query: a frame is a plan, and nothing runs before a subscription.
            Frame revenue = Frame.scan(ParquetSource.of(sales))
                    .filter(col("amount").ge(10))
                    .groupBy("shop")
                    .aggregate(sum("amount").as("revenue"))
                    .sort(col("revenue").desc());

            // Its rows become records, whose components are matched with the columns by name.
            revenue.toFlux(gpu)
                    .as(GpuFlux.rows(Revenue.class))
                    .doOnNext(System.out::println)
                    .blockLast();
        }
    }
}
