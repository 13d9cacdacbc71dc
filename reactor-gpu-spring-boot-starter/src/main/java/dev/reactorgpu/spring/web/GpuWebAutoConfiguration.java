package dev.reactorgpu.spring.web;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.spring.GpuAutoConfiguration;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.spring.internal.GpuProperties;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.http.codec.CodecCustomizer;
import org.springframework.context.annotation.Bean;

/** Gives WebFlux and Spring Boot's {@code WebClient.Builder} the codecs for tables. */
@AutoConfiguration(after = GpuAutoConfiguration.class)
@ConditionalOnClass(CodecCustomizer.class)
@ConditionalOnSingleCandidate(GpuContext.class)
public final class GpuWebAutoConfiguration {
    GpuWebAutoConfiguration() {}

    @Bean
    GpuCodecs gpuCodecs(GpuContext gpu, PipelineLimiter limiter, GpuProperties properties) {
        return new GpuCodecs(gpu, limiter, properties.web());
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    RefusalHandler gpuRefusalHandler(GpuProperties properties) {
        return new RefusalHandler(properties.web().retryAfter());
    }
}
