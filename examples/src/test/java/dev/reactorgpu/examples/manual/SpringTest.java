package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.tables;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.spring.web.GpuCodecs;
import dev.reactorgpu.spring.web.TableBody;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The controllers and the client that the manual quotes, over HTTP on loopback. */
class SpringTest {
    record Total(long amount) {}

    @EnableAutoConfiguration
    @Import({Orders.class, Live.class, Totals.class})
    static class Application {}

    @RestController
    static class Orders {
        private final GpuContext gpu;
        private final String folder;

        Orders(GpuContext gpu, @Value("${orders.folder}") String folder) {
            this.gpu = gpu;
            this.folder = folder;
        }

        @GetMapping("/orders")
        Flux<GpuTable> export() {
            return ParquetSource.of(folder).read(gpu);
        }

        @PostMapping("/orders")
        Mono<Long> ingest(@RequestBody Flux<GpuTable> tables) {
            return ParquetSink.to(folder).mode(WriteMode.APPEND).write(tables).map(WriteResult::rowCount);
        }
    }

    @RestController
    static class Live {
        @PostMapping(path = "/amounts", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Flux<GpuTable> amounts(@RequestBody Flux<GpuTable> body) {
            Schema columns = new Schema(List.of(Field.nullable("amount", new ArrowType.Int(64, true))));
            return body.transform(TableBody.defaults().schema(columns).unlimited());
        }
    }

    @RestController
    static class Totals {
        private final GpuContext gpu;
        private final PipelineLimiter limiter;
        private final Frame query;

        Totals(GpuContext gpu, PipelineLimiter limiter, @Value("${orders.folder}") String folder) {
            this.gpu = gpu;
            this.limiter = limiter;
            query = Frame.scan(ParquetSource.of(folder))
                    .aggregate(Aggregate.sum("amount").as("amount"));
        }

        @GetMapping("/totals")
        Flux<Total> totals() {
            return limiter.limit(query.toFlux(gpu).as(GpuFlux.rows(Total.class)));
        }
    }

    @Test
    void anExportThatIsSentBackDoublesTheTotal(@TempDir Path folder) {
        try (ConfigurableApplicationContext spring = SpringApplication.run(
                Application.class,
                "--orders.folder=" + folder,
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.shutdown=immediate")) {
            ParquetSink.to(folder)
                    .write(tables(spring.getBean(GpuContext.class), new Total(1), new Total(20)))
                    .block();
            WebClient client = WebClient.builder()
                    .baseUrl("http://127.0.0.1:" + spring.getEnvironment().getProperty("local.server.port"))
                    .codecs(spring.getBean(GpuCodecs.class)::customize)
                    .build();

            Flux<GpuTable> orders = client.get()
                    .uri("/orders")
                    .accept(GpuCodecs.ARROW_STREAM)
                    .retrieve()
                    .bodyToFlux(GpuTable.class);
            client.post()
                    .uri("/orders")
                    .body(orders, GpuTable.class)
                    .retrieve()
                    .toBodilessEntity()
                    .block();

            assertThat(client.get()
                            .uri("/totals")
                            .retrieve()
                            .bodyToMono(String.class)
                            .block())
                    .isEqualTo("[{\"amount\":42}]");

            assertThat(client.post()
                            .uri("/amounts")
                            .contentType(MediaType.APPLICATION_NDJSON)
                            .bodyValue("{\"amount\":\"7\",\"note\":1}\n{}\n")
                            .retrieve()
                            .bodyToFlux(String.class)
                            .collectList()
                            .block())
                    .containsExactly("{\"amount\":7}", "{\"amount\":null}");
        }
    }
}
