package dev.reactorgpu.jmh.job;

import dev.reactorgpu.iceberg.IcebergCatalogs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** An Iceberg catalog in a folder of its own. */
public final class SqliteCatalog {
    private SqliteCatalog() {}

    public static JdbcCatalog in(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return (JdbcCatalog) IcebergCatalogs.load(
                "benchmark",
                Map.of(
                        "uri",
                        "jdbc:sqlite:" + folder.resolve("catalog.db"),
                        "warehouse",
                        folder.toString(),
                        "jdbc.schema-version",
                        "V1"));
    }
}
