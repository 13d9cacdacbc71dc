package dev.reactorgpu.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.testing.BlockingCalls;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A Spring Boot application on loopback, under BlockHound, whose responses a test chooses. */
final class Service implements AutoCloseable {
    final Rig rig;
    final ConfigurableApplicationContext spring;
    final PipelineLimiter limiter;
    final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Routes routes;
    private final int port;

    @EnableAutoConfiguration
    @RestController
    static class Routes {
        volatile Flux<GpuTable> tables;
        volatile ParquetSink sink;
        volatile Function<Flux<GpuTable>, Mono<Long>> receiver;

        @GetMapping("/tables")
        Flux<GpuTable> tables() {
            return tables;
        }

        @PostMapping("/echo")
        Flux<GpuTable> echo(@RequestBody Flux<GpuTable> body) {
            return body;
        }

        @PostMapping("/ingest")
        Mono<Long> ingest(@RequestBody Flux<GpuTable> body) {
            return sink.write(body).map(WriteResult::rowCount);
        }

        @PostMapping("/receive")
        Mono<Long> receive(@RequestBody Flux<GpuTable> body) {
            return receiver.apply(body);
        }
    }

    Service(String... properties) {
        this(BackendKind.CPU, backend -> backend, properties);
    }

    Service(BackendKind kind, UnaryOperator<Backend> decorator, String... properties) {
        rig = Rig.open(kind, builder -> builder.deviceMemory(4 << 20).hostMemory(8 << 20), decorator);
        // Netty's client would extract this native library on an event loop.
        io.netty.handler.codec.compression.Zstd.isAvailable();
        BlockingCalls.watch();
        spring = new SpringApplicationBuilder(Routes.class)
                .initializers(context -> context.getBeanFactory().registerSingleton("gpu", rig.gpu))
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "spring.web.error.include-message=always",
                        "management.endpoint.health.show-details=always",
                        "management.endpoints.web.exposure.include=health,metrics,gpu")
                .properties(properties)
                .run();
        routes = spring.getBean(Routes.class);
        limiter = spring.getBean(PipelineLimiter.class);
        port = spring.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    void serve(Flux<GpuTable> tables) {
        routes.tables = tables;
    }

    void ingestInto(Path folder) {
        routes.sink = ParquetSink.to(folder);
    }

    void receiveWith(Function<Flux<GpuTable>, Mono<Long>> receiver) {
        routes.receiver = receiver;
    }

    /** A Parquet dataset of the numbers from 0 on. */
    ParquetSource numbers(Path folder, int files, int rowsInFile) {
        ParquetSink.to(folder)
                .maxFileRows(rowsInFile)
                .write(Numbers.tables(rig, files, rowsInFile))
                .block();
        return ParquetSource.of(folder);
    }

    URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    HttpResponse<String> get(String path, String accept) throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(uri(path)).header("Accept", accept).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<byte[]> post(String path, String type, HttpRequest.BodyPublisher body)
            throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(uri(path))
                        .header("Content-Type", type)
                        .POST(body)
                        .build(),
                HttpResponse.BodyHandlers.ofByteArray());
    }

    /** Sends the head of a request, and leaves the rest to the caller. */
    Socket begin(String request, String... headers) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(16 << 10);
        socket.connect(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
        String head = request + " HTTP/1.1\r\nHost: localhost\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
        socket.getOutputStream().write(head.getBytes(UTF_8));
        return socket;
    }

    /** Sends a part of a chunked body. An empty one ends it. */
    static void sendChunk(Socket socket, byte[] bytes) throws IOException {
        OutputStream out = socket.getOutputStream();
        out.write((Integer.toHexString(bytes.length) + "\r\n").getBytes(UTF_8));
        out.write(bytes);
        out.write("\r\n".getBytes(UTF_8));
    }

    static String statusOf(Socket socket) throws IOException {
        return new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8)
                .substring("HTTP/1.1 ".length());
    }

    void assertClean() {
        Rig.await("every place is free", () -> limiter.active() == 0);
        rig.assertNothingIsHeld();
        assertThat(BlockingCalls.take()).as("blocking calls").isEmpty();
    }

    @Override
    public void close() {
        try (rig) {
            spring.close();
        }
    }
}
