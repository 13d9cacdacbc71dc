package dev.reactorgpu.spring;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.spring.internal.GpuProperties;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes the application's one {@link GpuContext} and its {@link PipelineLimiter}, unless it has its own. */
@AutoConfiguration
@EnableConfigurationProperties(GpuProperties.class)
public final class GpuAutoConfiguration {
    GpuAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    PipelineLimiter gpuPipelineLimiter(GpuProperties properties) {
        return new PipelineLimiter(properties.maxPipelines(), properties.web().stallTimeout());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(GpuContext.class)
    static class OwnedContext {
        @Bean
        GpuContext gpuContext(GpuProperties properties) {
            return properties.builder().build();
        }

        @Bean
        GracefulShutdown gpuGracefulShutdown(GpuContext gpu, GpuProperties properties) {
            return new GracefulShutdown(gpu, properties.shutdownGrace());
        }
    }
}
