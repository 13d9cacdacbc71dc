package dev.reactorgpu.iceberg;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RestServer;

/** A real catalog for one test: JDBC on SQLite, by itself or behind the REST protocol, with its tables in a folder or on S3. */
final class Warehouse implements AutoCloseable {
    static final TableIdentifier NAME = TableIdentifier.of("db", "t");

    enum Kind {
        JDBC,
        REST,
        JDBC_ON_S3,
        REST_ON_S3
    }

    final Catalog catalog;
    final Map<String, String> properties = new HashMap<>();
    final Path folder;
    RestServer rest;
    S3Server s3;
    private final Owned owned = new Owned();

    Warehouse(Path folder) {
        this(folder, Kind.JDBC);
    }

    Warehouse(Path folder, Kind kind) {
        this.folder = folder;
        properties.put("warehouse", "file://" + folder + "/tables");
        if (kind.name().endsWith("S3")) {
            s3 = owned.add(new S3Server());
            properties.putAll(Map.of(
                    "warehouse", s3.root,
                    "s3.endpoint", "http://127.0.0.1:" + System.getenv("REACTOR_GPU_TEST_S3_PORT"),
                    "s3.path-style-access", "true",
                    "s3.access-key-id", "test",
                    "s3.secret-access-key", "test-secret",
                    "client.region", "us-east-1"));
        }
        Catalog jdbc = open("jdbc:sqlite:" + folder + "/catalog.db?busy_timeout=30000&synchronous=OFF");
        ((SupportsNamespaces) jdbc).createNamespace(NAME.namespace());
        try {
            rest = kind.name().startsWith("REST") ? owned.add(new RestServer(jdbc)) : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        catalog = rest == null ? jdbc : open(rest.uri());
    }

    private Catalog open(String uri) {
        properties.put("uri", uri);
        Catalog opened = IcebergCatalogs.load("test", properties);
        owned.add((AutoCloseable) opened);
        return opened;
    }

    Table create(Schema schema, PartitionSpec spec, int format) {
        return catalog.createTable(
                NAME, schema, spec, Map.of("format-version", "" + format, "commit.retry.min-wait-ms", "5"));
    }

    Table create(Schema schema, int format) {
        return create(schema, PartitionSpec.unpartitioned(), format);
    }

    Table table() {
        return catalog.loadTable(NAME);
    }

    IcebergSource source() {
        return IcebergSource.of(catalog, NAME);
    }

    IcebergSink sink() {
        return IcebergSink.to(catalog, NAME);
    }

    /** All local files but the metadata. */
    List<Path> dataFiles() throws IOException {
        try (Stream<Path> paths = java.nio.file.Files.walk(folder)) {
            return paths.filter(path -> path.toString().contains("/data/") && java.nio.file.Files.isRegularFile(path))
                    .sorted()
                    .toList();
        }
    }

    @Override
    public void close() {
        owned.close();
    }
}
