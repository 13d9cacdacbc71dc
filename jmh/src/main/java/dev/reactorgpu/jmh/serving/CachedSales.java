package dev.reactorgpu.jmh.serving;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.parameter;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.jmh.serving.Question.Total;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.PreparedFrame;
import dev.reactorgpu.sql.SqlContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;

/** The sales in a cache. Any number of threads can share one of its callers. */
final class CachedSales implements AutoCloseable {
    private final GpuContext gpu;
    private final FrameCache cache;

    CachedSales(GpuContext gpu, Path folder) {
        this.gpu = gpu;
        cache = Frame.scan(ParquetSource.of(folder)).cache(gpu, "sales");
        cache.refresh().block();
    }

    Caller prepared() {
        PreparedFrame totals = totals(parameter("least", ArrowTypes.INT64), parameter("channel", ArrowTypes.STRING))
                .prepare(gpu);
        return question -> rows(totals.toFlux(Map.of("least", question.leastAmount(), "channel", question.channel())));
    }

    Caller builtAnew() {
        return question ->
                rows(totals(question.leastAmount(), question.channel()).toFlux(gpu));
    }

    Caller asSql() {
        SqlContext sql = SqlContext.create().register("sales", cache);
        String totals =
                "SELECT shop, sum(amount) AS amount, count(*) AS sales FROM sales WHERE amount >= ? AND channel = ? GROUP BY shop";
        return question -> rows(
                sql.query(totals, question.leastAmount(), question.channel()).toFlux(gpu));
    }

    private Frame totals(Object leastAmount, Object channel) {
        return cache.frame()
                .filter(col("amount").ge(leastAmount).and(col("channel").eq(channel)))
                .groupBy("shop")
                .aggregate(sum("amount").as("amount"), count().as("sales"));
    }

    private static List<Total> rows(Flux<GpuTable> tables) {
        return requireNonNull(tables.as(GpuFlux.rows(Total.class)).collectList().block());
    }

    @Override
    public void close() {
        cache.close();
    }
}
