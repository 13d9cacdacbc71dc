package dev.reactorgpu.spring.actuate;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.micrometer.GpuMetrics;
import dev.reactorgpu.micrometer.GpuObservations;
import dev.reactorgpu.spring.GpuAutoConfiguration;
import dev.reactorgpu.spring.PipelineLimiter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds meters, observations, a health indicator and an endpoint, each where its library is present. */
@AutoConfiguration(after = GpuAutoConfiguration.class)
@ConditionalOnSingleCandidate(GpuContext.class)
public final class GpuActuatorAutoConfiguration {
    GpuActuatorAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Meters {
        @Bean
        @ConditionalOnMissingBean
        GpuMetrics gpuMetrics(GpuContext gpu) {
            return new GpuMetrics(gpu);
        }

        @Bean
        MeterBinder gpuPipelineMetrics(PipelineLimiter limiter) {
            return registry -> {
                Gauge.builder("reactor.gpu.pipelines.active", limiter, PipelineLimiter::active)
                        .description("Limited pipelines that are running or waiting")
                        .register(registry);
                FunctionCounter.builder("reactor.gpu.pipelines.refused", limiter, PipelineLimiter::refused)
                        .description("Pipelines that were refused")
                        .register(registry);
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ObservationRegistry.class)
    static class Observations {
        @Bean
        SmartInitializingSingleton gpuObservations(GpuContext gpu, ObjectProvider<ObservationRegistry> registry) {
            return () -> registry.ifUnique(new GpuObservations(gpu)::bindTo);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoints {
        @Bean
        @ConditionalOnAvailableEndpoint
        GpuEndpoint gpuEndpoint(GpuContext gpu) {
            return new GpuEndpoint(gpu);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
    static class Health {
        @Bean
        @ConditionalOnEnabledHealthIndicator("gpu")
        @ConditionalOnMissingBean(name = "gpuHealthIndicator")
        ReactiveHealthIndicator gpuHealthIndicator(GpuContext gpu) {
            return new GpuHealthIndicator(gpu);
        }
    }
}
