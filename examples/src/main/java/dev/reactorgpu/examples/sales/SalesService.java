package dev.reactorgpu.examples.sales;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts the service. The starter's context is on the GPU if there is one, and its shutdown makes the sinks commit what they have. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(SalesSettings.class)
@EnableScheduling
public final class SalesService {
    SalesService() {}

    public static void main(String[] arguments) {
        SpringApplication.run(SalesService.class, arguments);
    }
}
