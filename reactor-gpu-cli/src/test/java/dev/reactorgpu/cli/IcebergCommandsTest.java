package dev.reactorgpu.cli;

import static dev.reactorgpu.cli.Commands.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.cli.Commands.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergCommandsTest {
    @TempDir
    Path folder;

    private Path sales;

    @BeforeEach
    void writeSales() throws IOException {
        sales = Files.writeString(folder.resolve("sales.csv"), "id,shop,amount\n1,north,9\n2,south,500\n3,north,200\n");
    }

    private Outcome withCatalog(Object... arguments) {
        return run(Stream.concat(
                        Stream.of(arguments),
                        Stream.of(
                                "--backend",
                                "cpu",
                                "--catalog",
                                "uri=jdbc:sqlite:" + folder + "/catalog.db",
                                "--catalog",
                                "warehouse=" + folder))
                .toArray());
    }

    private static List<String> lines(Outcome outcome) {
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.exit()).isZero();
        return outcome.out().lines().toList();
    }

    private Path latestMetadata() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("shop/sales/metadata"))) {
            return files.filter(file -> file.toString().endsWith(".metadata.json"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }

    @Test
    void aTableIsCreatedChangedCompactedAndRead() throws IOException {
        lines(withCatalog(
                "copy",
                sales,
                "iceberg:shop.sales",
                "--partition-by",
                "shop,bucket(1,id)",
                "--table-property",
                "format-version=3"));
        lines(withCatalog(
                "sql",
                "SELECT id, shop, 1 AS amount FROM shop.sales WHERE id = 3",
                "--output",
                "iceberg:shop.sales",
                "--upsert-by",
                "id"));
        assertThat(lines(withCatalog("compact", "iceberg:shop.sales")))
                .singleElement()
                .asString()
                .startsWith("Merged 2 files into 1");
        assertThat(lines(withCatalog(
                        "sql", "SELECT sales.shop, sum(amount) AS total FROM Shop.Sales GROUP BY 1 ORDER BY 1")))
                .containsExactly("shop   total", "north  10", "south  500");

        Path metadata = latestMetadata();
        assertThat(metadata).content().contains("bucket[1]", "\"format-version\":3");
        assertThat(lines(run("show", metadata, "--select", "amount", "--backend", "cpu")))
                .contains("9", "500", "1");
        assertThat(lines(run("sql", "SELECT count(*) AS n FROM '" + metadata + "'", "--backend", "cpu")))
                .containsExactly("n", "3");
        assertThat(lines(run("copy", metadata, folder.resolve("out"), "--format", "csv", "--backend", "cpu"))
                        .get(0))
                .startsWith("Wrote 3 rows");
    }

    @Test
    void mistakesAreNamed() throws IOException {
        lines(withCatalog("copy", sales, "iceberg:shop.sales"));
        assertThat(run("show", "iceberg:shop.sales", "--backend", "cpu").err()).contains("needs a catalog");
        assertThat(withCatalog("show", "iceberg:shop.sale").err())
                .contains("shop.sale", "no such table", "[shop.sales]");
        assertThat(withCatalog("show", "iceberg:").err()).contains("NAMESPACE.TABLE");
        assertThat(withCatalog("show", folder.resolve("shop/sales")).err())
                .contains("an Iceberg table", "latest metadata file");
        assertThat(withCatalog("show", "iceberg:shop.sales", "--delimiter", ";").err())
                .contains("--delimiter does not apply");
        assertThat(withCatalog("sql", "SELECT * FROM sales").err()).contains("needs its namespace");
        assertThat(withCatalog("copy", sales, "iceberg:shop.sales").err()).contains("already has data");
        assertThat(withCatalog("copy", sales, "iceberg:shop.sales", "--format", "csv")
                        .err())
                .contains("written as Parquet");
        assertThat(withCatalog("copy", sales, latestMetadata()).err()).contains("by its name");
        assertThat(withCatalog("copy", sales, folder.resolve("out"), "--upsert-by", "id")
                        .err())
                .contains("need a table");
        assertThat(run(
                                "show",
                                "iceberg:a.b",
                                "--backend",
                                "cpu",
                                "--catalog",
                                "uri=jdbc:nothing:",
                                "--catalog",
                                "warehouse=" + folder)
                        .err())
                .contains("Cannot open the catalog", "jdbc:nothing:");
    }
}
