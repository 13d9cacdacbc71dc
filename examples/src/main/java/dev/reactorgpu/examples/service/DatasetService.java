package dev.reactorgpu.examples.service;

import dev.reactorgpu.GpuContext;
import java.io.IOException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the service. The starter supplies the {@link GpuContext}, the codecs and the limiter. */
@SpringBootApplication(proxyBeanMethods = false)
public final class DatasetService {
    DatasetService() {}

    public static void main(String[] arguments) {
        SpringApplication.run(DatasetService.class, arguments);
    }

    @Bean
    Datasets datasets(@Value("${service.root:}") String root, GpuContext gpu) throws IOException {
        Datasets datasets = new Datasets(root);
        if (datasets.isEmpty()) {
            SampleData.write(gpu, datasets).block();
        }
        return datasets;
    }
}
