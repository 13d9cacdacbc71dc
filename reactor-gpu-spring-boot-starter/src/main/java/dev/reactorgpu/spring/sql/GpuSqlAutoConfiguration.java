package dev.reactorgpu.spring.sql;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.S3Options;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.spring.internal.SqlProperties;
import dev.reactorgpu.spring.internal.TableResolver;
import dev.reactorgpu.sql.SqlContext;
import java.util.Optional;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Makes an {@link SqlContext} with the tables of the properties, unless the application has its own. */
@AutoConfiguration
@ConditionalOnClass(SqlContext.class)
@EnableConfigurationProperties(SqlProperties.class)
public final class GpuSqlAutoConfiguration {
    GpuSqlAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    SqlContext gpuSqlContext(SqlProperties properties, Optional<TableResolver> resolver) {
        SqlContext sql = SqlContext.create();
        properties
                .tables()
                .forEach((name, table) -> sql.register(
                        name,
                        resolver.flatMap(tables -> tables.byLocation(table.location()))
                                .orElseGet(
                                        () -> Frame.scan(formatOf(name, table).source(table.location())))));
        resolver.flatMap(TableResolver::byQualifiedName).ifPresent(sql::allowCatalog);
        if (properties.warmUp()) {
            SqlContext.warmUp().block();
        }
        return sql;
    }

    private static DataFormat formatOf(String name, SqlProperties.Table table) {
        try {
            return table.format() != null
                    ? table.format()
                    : requireNonNull(DataFormat.detect(table.location(), S3Options.defaults())
                            .block());
        } catch (GpuException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "reactor-gpu.sql.tables." + name + ": " + e.getMessage()
                            + " With a format, its files need not exist yet.",
                    e);
        }
    }
}
