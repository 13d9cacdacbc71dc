package dev.reactorgpu.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.micrometer.GpuMetrics;
import dev.reactorgpu.spring.actuate.GpuActuatorAutoConfiguration;
import dev.reactorgpu.spring.web.GpuCodecs;
import dev.reactorgpu.spring.web.GpuWebAutoConfiguration;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class GpuAutoConfigurationTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    GpuAutoConfiguration.class, GpuActuatorAutoConfiguration.class, GpuWebAutoConfiguration.class))
            .withPropertyValues("reactor-gpu.backend=cpu");

    record Item(long n) {}

    @Test
    void propertiesReachTheContext(@TempDir Path folder) {
        runner.withPropertyValues(
                        "reactor-gpu.device-memory=48MB",
                        "reactor-gpu.streams=3",
                        "reactor-gpu.host-memory=1KB",
                        "reactor-gpu.disk-limit=2KB",
                        "reactor-gpu.spill-folder=" + folder)
                .run(context -> {
                    GpuContext gpu = context.getBean(GpuContext.class);
                    assertThat(gpu.backend()).isEqualTo(BackendKind.CPU);
                    assertThat(gpu.stats().deviceBudget()).isEqualTo(48 << 20);
                    assertThat(Internals.engine(gpu).streams()).isEqualTo(3);
                    assertThatThrownBy(() -> gpu.fromRecords(Item.class, Collections.nCopies(1000, new Item(1))))
                            .isInstanceOf(SpillException.class)
                            .hasMessageContaining(folder.toString());
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "device-memory=0",
                "host-memory=-1MB",
                "disk-limit=0",
                "streams=0",
                "max-pipelines=0",
                "shutdown-grace=-1s",
                "web.max-request-size=0",
                "web.max-request-size=-2",
                "web.max-batch-size=0",
                "web.stall-timeout=0",
                "web.retry-after=-1s"
            })
    void aBadValueIsRefusedByName(String setting) {
        runner.withPropertyValues("reactor-gpu." + setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith("reactor-gpu." + setting.split("=")[0] + " must be"));
    }

    @Test
    void backsOffForTheApplicationsOwnContext() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            runner.withBean(GpuContext.class, () -> rig.gpu).run(context -> {
                assertThat(context).getBean(GpuContext.class).isSameAs(rig.gpu);
                assertThat(context)
                        .doesNotHaveBean(GracefulShutdown.class)
                        .hasSingleBean(GpuCodecs.class)
                        .hasSingleBean(GpuMetrics.class);
            });
        }
    }

    @Test
    void startsWithoutTheOptionalLibraries() {
        runner.withClassLoader(new FilteredClassLoader(
                        "io.micrometer",
                        "org.springframework.boot.actuate",
                        "org.springframework.boot.health",
                        "org.springframework.boot.http"))
                .run(context -> assertThat(context)
                        .hasSingleBean(GpuContext.class)
                        .doesNotHaveBean("gpuCodecs")
                        .doesNotHaveBean("gpuMetrics")
                        .doesNotHaveBean("gpuObservations")
                        .doesNotHaveBean("gpuHealthIndicator"));
    }

    @Test
    void theHealthIndicatorCanBeTurnedOff() {
        runner.run(context -> assertThat(context).hasBean("gpuHealthIndicator"));
        runner.withPropertyValues("management.health.gpu.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean("gpuHealthIndicator"));
    }

    @Test
    void everyPropertyHasMetadataForIdes() throws IOException {
        JsonNode metadata = JsonMapper.shared()
                .readTree(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
        Map<String, JsonNode> properties = new HashMap<>();
        metadata.get("properties")
                .forEach(property -> properties.put(property.get("name").asString(), property));
        assertThat(properties)
                .containsKeys(
                        "reactor-gpu.device-memory", "reactor-gpu.web.stall-timeout", "management.health.gpu.enabled");
        assertThat(properties.values()).allMatch(property -> property.has("description"));
        assertThat(properties
                        .get("reactor-gpu.shutdown-grace")
                        .get("defaultValue")
                        .asString())
                .isEqualTo("20s");
    }
}
