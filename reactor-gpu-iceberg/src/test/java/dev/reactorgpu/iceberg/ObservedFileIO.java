package dev.reactorgpu.iceberg;

import dev.reactorgpu.iceberg.internal.catalog.StorageFileIO;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Tells a listener of each metadata file that a catalog is about to read or write. */
public final class ObservedFileIO implements FileIO {
    private static final long serialVersionUID = 1L;

    static volatile Consumer<String> listener = location -> {};

    private final StorageFileIO files = new StorageFileIO();

    static Catalog catalog(String uri, String warehouse) {
        return IcebergCatalogs.load(
                "test", Map.of("uri", uri, "warehouse", warehouse, "io-impl", ObservedFileIO.class.getName()));
    }

    /** Runs the action with another client of the warehouse's catalog. */
    static void observing(Warehouse warehouse, Consumer<String> observer, Consumer<Catalog> action) {
        listener = observer;
        try (JdbcCatalog catalog =
                (JdbcCatalog) catalog(warehouse.properties.get("uri"), warehouse.properties.get("warehouse"))) {
            action.accept(catalog);
        } finally {
            listener = location -> {};
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        listener.accept("read " + location);
        return files.newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        listener.accept("write " + location);
        return files.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        files.deleteFile(location);
    }
}
