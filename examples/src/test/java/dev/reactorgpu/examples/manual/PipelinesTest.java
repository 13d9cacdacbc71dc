package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;
import static dev.reactorgpu.test.TestTables.verifyRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.Digits;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.ops.Relational;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import dev.reactorgpu.test.GpuExtension;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The pipelines and queries that the manual quotes. */
@ExtendWith(GpuExtension.class)
class PipelinesTest {
    record Document(String id, List<Float> embedding, int year, double score) {}

    record Id(String id) {}

    record Assigned(String id, int centroid) {}

    record Count(int year, long documents) {}

    record Item(
            long l_orderkey,
            LocalDate l_shipdate,
            @Digits(precision = 15, scale = 2) BigDecimal l_extendedprice) {}

    record Order(long o_orderkey, long o_custkey) {}

    record Total(long oCustkey, BigDecimal revenue) {}

    @TempDir
    Path folder;

    private Path input;
    private ParquetSource source;

    @BeforeEach
    void writeDocuments(GpuContext gpu) {
        input = folder.resolve("in");
        source = ParquetSource.of(input);
        ParquetSink.to(input)
                .write(tables(
                        gpu,
                        new Document("a", List.of(3f, 1f), 2024, 0.9),
                        new Document("b", List.of(1f, 3f), 2024, 0.1),
                        new Document("c", List.of(0f, 1f), 2025, 0.7)))
                .block();
    }

    @Test
    void theFirstPipeline(GpuContext reader) {
        Centroids centroids = Centroids.of(new float[] {1, 0}, new float[] {0, 1});
        Path output = folder.resolve("out");
        try (GpuContext gpu = GpuContext.create()) {
            ParquetSource.of(input)
                    .select("id", "embedding")
                    .read(gpu)
                    .transform(Vectors.nearestCentroid("embedding", centroids))
                    .as(ParquetSink.to(output).partitionBy("centroid")::write)
                    .block();
        }
        assertRowsInAnyOrder(
                ParquetSource.of(output).read(reader),
                new Assigned("a", 0),
                new Assigned("b", 1),
                new Assigned("c", 1));
    }

    @Test
    void aTerminalForAnyOperators(GpuContext gpu) {
        Mono<Long> rows = source.read(gpu)
                .as(GpuFlux.use(tables -> tables.map(table -> {
                    try (table) {
                        return (long) table.rowCount();
                    }
                })))
                .reduce(0L, Long::sum);
        assertThat(rows.block()).isEqualTo(3);
    }

    @Test
    void aFilteredSource(GpuContext gpu) {
        ParquetSource recent =
                source.select("id").filter(ParquetFilter.eq("year", 2024).and(ParquetFilter.gt("score", 0.5)));
        verifyRows(recent.read(gpu), Id.class).expectNext(new Id("a")).verifyComplete();
    }

    @Test
    void relationalOperators(GpuContext gpu) {
        Flux<GpuTable> counts = source.read(gpu)
                .transform(Relational.filter(col("score").gt(0.5)))
                .transform(
                        Relational.aggregate(List.of("year"), Aggregate.count().as("documents")));
        assertRowsInAnyOrder(counts, new Count(2024, 1), new Count(2025, 1));
    }

    @Test
    void aQuery(GpuContext gpu) {
        Path lineitem = folder.resolve("lineitem");
        Path orders = folder.resolve("orders");
        ParquetSink.to(lineitem)
                .write(tables(
                        gpu,
                        new Item(1, LocalDate.of(1996, 1, 1), new BigDecimal("2.50")),
                        new Item(1, LocalDate.of(1994, 1, 1), BigDecimal.TEN)))
                .block();
        ParquetSink.to(orders).write(tables(gpu, new Order(1, 7))).block();

        Flux<Total> totals = Frame.scan(ParquetSource.of(lineitem))
                .filter(col("l_shipdate").gt(LocalDate.of(1995, 3, 15)))
                .join(Frame.scan(ParquetSource.of(orders)), JoinType.INNER, on("l_orderkey", "o_orderkey"))
                .groupBy("o_custkey")
                .aggregate(sum("l_extendedprice").as("revenue"))
                .top(10, col("revenue").desc())
                .toFlux(gpu)
                .as(GpuFlux.rows(Total.class));
        assertThat(totals.collectList().block()).containsExactly(new Total(7, new BigDecimal("2.50")));
    }
}
