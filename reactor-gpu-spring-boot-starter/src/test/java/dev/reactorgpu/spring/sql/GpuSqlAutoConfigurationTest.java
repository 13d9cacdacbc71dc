package dev.reactorgpu.spring.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.spring.GpuAutoConfiguration;
import dev.reactorgpu.sql.SqlContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class GpuSqlAutoConfigurationTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(GpuAutoConfiguration.class, GpuSqlAutoConfiguration.class))
            .withPropertyValues("reactor-gpu.backend=cpu");

    @TempDir
    Path folder;

    @Test
    void tablesComeFromProperties() throws IOException {
        Path sales = Files.writeString(folder.resolve("sales.csv"), "shop,amount\nnorth,9\nsouth,500\n");
        Path later = folder.resolve("later.txt");
        runner.withPropertyValues(
                        "reactor-gpu.sql.tables.web_sales=" + sales,
                        "reactor-gpu.sql.tables.shops.location=" + later,
                        "reactor-gpu.sql.tables.shops.format=jsonl")
                .run(context -> {
                    Files.writeString(later, "{\"shop\": \"south\"}\n");
                    Frame query = context.getBean(SqlContext.class)
                            .query("SELECT amount FROM web_sales JOIN shops USING (shop)");
                    assertThat(query.toFlux(context.getBean(GpuContext.class))
                                    .as(GpuFlux.rows())
                                    .blockLast()
                                    .values())
                            .containsExactly(500L);
                });
    }

    @Test
    void aTableThatIsMissingNamesItsProperty() {
        runner.withPropertyValues("reactor-gpu.sql.tables.sales=" + folder.resolve("none"))
                .run(context -> assertThat(context).getFailure().hasMessageContaining("reactor-gpu.sql.tables.sales"));
    }

    @Test
    void theApplicationsOwnContextStays() {
        SqlContext own = SqlContext.create();
        runner.withBean(SqlContext.class, () -> own)
                .run(context -> assertThat(context).getBean(SqlContext.class).isSameAs(own));
    }

    @Test
    void withoutTheModuleThereIsNoBean() {
        runner.withClassLoader(new FilteredClassLoader("dev.reactorgpu.sql"))
                .run(context ->
                        assertThat(context).hasSingleBean(GpuContext.class).doesNotHaveBean("gpuSqlContext"));
    }
}
