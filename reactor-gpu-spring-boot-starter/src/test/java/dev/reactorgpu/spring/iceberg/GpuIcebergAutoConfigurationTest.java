package dev.reactorgpu.spring.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.spring.GpuAutoConfiguration;
import dev.reactorgpu.spring.sql.GpuSqlAutoConfiguration;
import dev.reactorgpu.sql.SqlContext;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class GpuIcebergAutoConfigurationTest {
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "sales");

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    GpuAutoConfiguration.class, GpuSqlAutoConfiguration.class, GpuIcebergAutoConfiguration.class))
            .withPropertyValues("reactor-gpu.backend=cpu", "reactor-gpu.sql.warm-up=false");

    @TempDir
    Path folder;

    private static List<Object> lastRow(ApplicationContext context, String query) {
        return context.getBean(SqlContext.class)
                .query(query)
                .toFlux(context.getBean(GpuContext.class))
                .as(GpuFlux.rows())
                .blockLast()
                .values();
    }

    @Test
    void sqlSeesTheCatalogsTablesAndMetadataFiles() {
        AtomicReference<String> metadata = new AtomicReference<>();
        runner.withPropertyValues(
                        "reactor-gpu.iceberg.name=main",
                        "reactor-gpu.iceberg.catalog.uri=jdbc:sqlite:" + folder + "/catalog.db",
                        "reactor-gpu.iceberg.catalog.warehouse=" + folder,
                        "reactor-gpu.iceberg.catalog.table-default.format-version=3")
                .run(context -> {
                    Catalog catalog = context.getBean(Catalog.class);
                    context.getBean(SqlContext.class)
                            .query("SELECT 'north' AS shop")
                            .write(context.getBean(GpuContext.class), IcebergSink.to(catalog, NAME))
                            .block();
                    assertThat(catalog.name()).isEqualTo("main");
                    assertThat(TableUtil.formatVersion(catalog.loadTable(NAME))).isEqualTo(3);
                    assertThat(lastRow(context, "SELECT shop FROM shop.sales")).containsExactly("north");
                    metadata.set(TableUtil.metadataFileLocation(catalog.loadTable(NAME)));
                });
        runner.withPropertyValues("reactor-gpu.sql.tables.sales=" + metadata.get())
                .run(context -> {
                    assertThat(context).doesNotHaveBean(Catalog.class);
                    assertThat(lastRow(context, "SELECT shop FROM sales")).containsExactly("north");
                });
    }

    @Test
    void aWrongCatalogStopsTheStart() {
        runner.withPropertyValues("reactor-gpu.iceberg.catalog.warehouse=" + folder)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("set its uri"));
    }

    @Test
    void withoutTheModuleSqlStillWorks() {
        runner.withClassLoader(new FilteredClassLoader("dev.reactorgpu.iceberg", "org.apache.iceberg"))
                .run(context -> {
                    assertThat(context).doesNotHaveBean("gpuIcebergTables");
                    assertThat(lastRow(context, "SELECT 'a'")).containsExactly("a");
                });
    }
}
