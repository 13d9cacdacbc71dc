package dev.reactorgpu.iceberg;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.StorageFileIO;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;

/** Loads Iceberg's catalogs so that they need no Hadoop. */
@Experimental
public final class IcebergCatalogs {
    private IcebergCatalogs() {}

    /**
     * Takes Iceberg's own catalog properties, such as {@code uri}, {@code warehouse} and {@code s3.endpoint}. A URI that begins with
     * {@code jdbc:} or {@code http} tells the {@code type}. Unless {@code io-impl} is set, the catalog reaches local files and S3 as this
     * library does. It blocks, and the caller closes a catalog that is {@code Closeable}.
     *
     * @param name a JDBC catalog sees only the tables that were created under its name
     * @throws DatasetException if the catalog cannot be reached, or the properties are wrong
     */
    public static Catalog load(String name, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(properties);
        all.putIfAbsent(CatalogProperties.FILE_IO_IMPL, StorageFileIO.class.getName());
        String action = "open the catalog \"" + name + "\"";
        if (!all.containsKey(CatalogProperties.CATALOG_IMPL) && !all.containsKey(CatalogUtil.ICEBERG_CATALOG_TYPE)) {
            String uri = all.getOrDefault(CatalogProperties.URI, "");
            if (!uri.matches("(?s)(jdbc|https?):.*")) {
                throw new DatasetException(
                        "Cannot " + action + ": set its uri to jdbc:… or http://…, or set its type.");
            }
            all.put(
                    CatalogUtil.ICEBERG_CATALOG_TYPE,
                    uri.startsWith("jdbc")
                            ? CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC
                            : CatalogUtil.ICEBERG_CATALOG_TYPE_REST);
        }
        try {
            return IcebergErrors.guarded(action, () -> CatalogUtil.buildIcebergCatalog(name, all, null));
        } catch (NoClassDefFoundError e) {
            throw new DatasetException(
                    "Cannot " + action + ": its type needs " + e.getMessage() + ", which is not on the class path.", e);
        }
    }
}
