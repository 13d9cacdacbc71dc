package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.Row;
import dev.reactorgpu.iceberg.IcebergCatalogs;
import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import dev.reactorgpu.test.GpuExtension;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

@ExtendWith(GpuExtension.class)
class IcebergTest {
    @TempDir
    Path folder;

    @Test
    void aTableIsWrittenQueriedAndFollowed(GpuContext gpu) throws IOException {
        Path csv = Files.writeString(folder.resolve("sales.csv"), "id,day,amount\n1,2026-03-01,9\n2,2026-04-01,500\n");

        Catalog catalog = IcebergCatalogs.load(
                "default",
                Map.of("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"), "warehouse", folder.toString()));
        TableIdentifier sales = TableIdentifier.of("shop", "sales");

        Frame.scan(CsvSource.of(csv))
                .write(gpu, IcebergSink.to(catalog, sales).partitionBy("month(day)"))
                .block();

        Frame large =
                IcebergSource.of(catalog, sales).frame().filter(col("amount").ge(100));

        SqlContext sql = SqlContext.create().allowCatalog(IcebergSource.tablesOf(catalog));
        Frame total = sql.query("SELECT max(amount) FROM shop.sales");

        IcebergSink copy =
                IcebergSink.to(catalog, TableIdentifier.of("shop", "copy")).mode(WriteMode.APPEND);
        Flux<WriteResult> commits = copy.writeRolling(
                copy.position()
                        .flatMapMany(
                                position -> IcebergSource.of(catalog, sales).follow(gpu, position)),
                CommitTrigger.every(Duration.ofSeconds(1)));

        Closeable closing = (Closeable) catalog;
        try (closing) {
            assertThat(large.select("id")
                            .toFlux(gpu)
                            .as(GpuFlux.rows())
                            .map(Row::values)
                            .blockLast())
                    .isEqualTo(List.of(2L));
            assertThat(total.toFlux(gpu).as(GpuFlux.rows()).map(Row::values).blockLast())
                    .isEqualTo(List.of(500L));
            assertThat(commits.filter(commit -> commit.rowCount() > 0)
                            .blockFirst()
                            .rowCount())
                    .isEqualTo(2);
        }
    }
}
