package dev.reactorgpu.jmh.sharing;

import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Scans one Parquet file, filters it, and sums it into a hundred groups. */
final class SmallQuery {
    private static final int SHOPS = 100;
    private static final int LEAST_AMOUNT = 500;

    record Sale(int shop, long amount) {}

    private SmallQuery() {}

    /** Writes the file. Each subscription to the result runs the query, and fails if its answer is wrong. */
    static Mono<Void> prepare(GpuContext gpu, Path folder, int rows) {
        Random random = new Random(1);
        List<Sale> sales = Stream.generate(() -> new Sale(random.nextInt(SHOPS), random.nextInt(1000)))
                .limit(rows)
                .toList();
        ParquetSink.to(folder)
                .write(Flux.just(gpu.fromRecords(Sale.class, sales)))
                .block();
        Map<Integer, Long> expected = sales.stream()
                .filter(sale -> sale.amount() >= LEAST_AMOUNT)
                .collect(groupingBy(Sale::shop, summingLong(Sale::amount)));
        return Frame.scan(ParquetSource.of(folder))
                .filter(col("amount").ge(LEAST_AMOUNT))
                .groupBy("shop")
                .aggregate(sum("amount").as("amount"))
                .toFlux(gpu)
                .as(GpuFlux.rows(Sale.class))
                .collectMap(Sale::shop, Sale::amount)
                .filter(answer -> !answer.equals(expected))
                .flatMap(answer -> Mono.error(new IllegalStateException("The query's answer is wrong: " + answer)));
    }
}
