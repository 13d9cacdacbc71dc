package dev.reactorgpu.spring.internal;

import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code reactor-gpu.iceberg.*} properties.
 *
 * @param catalog Iceberg's own catalog properties, such as uri, warehouse and s3.endpoint.
 * @param name The catalog's name. A JDBC catalog sees only the tables that were created under its name.
 */
@ConfigurationProperties("reactor-gpu.iceberg")
public record IcebergProperties(
        @DefaultValue Map<String, String> catalog,
        @DefaultValue("default") String name) {}
