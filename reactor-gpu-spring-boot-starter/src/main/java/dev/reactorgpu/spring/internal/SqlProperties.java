package dev.reactorgpu.spring.internal;

import dev.reactorgpu.io.DataFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code reactor-gpu.sql.*} properties.
 *
 * @param tables Tables by name. Each is a location, or has a location and a format.
 * @param warmUp Whether to load the parser and the planner at the start, and not in the first query.
 */
@ConfigurationProperties("reactor-gpu.sql")
public record SqlProperties(
        @DefaultValue Map<String, Table> tables,
        @DefaultValue("true") boolean warmUp) {
    /**
     * One table.
     *
     * @param location A file, folder or glob, or an Iceberg table's metadata file, local or s3://.
     * @param format By default the files' extensions tell it, and the files must then exist at the start.
     */
    public record Table(String location, @Nullable DataFormat format) {
        public Table {
            if (location == null || location.isBlank()) {
                throw new IllegalArgumentException("A table needs a location.");
            }
        }

        /** Spring converts a plain value with this. */
        public static Table of(String location) {
            return new Table(location, null);
        }
    }
}
