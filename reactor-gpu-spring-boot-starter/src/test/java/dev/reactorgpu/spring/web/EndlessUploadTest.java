package dev.reactorgpu.spring.web;

import static dev.reactorgpu.spring.web.GpuCodecs.ARROW_STREAM_VALUE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.stream.Ipc;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

@Timeout(60)
class EndlessUploadTest {
    private Service service;

    @AfterEach
    void nothingIsLeftAndNothingBlocked() {
        try (Service used = service) {
            used.assertClean();
        }
    }

    @Test
    void aRouteCanLiftTheTotalLimitButNotTheBatchLimit() throws Exception {
        service = new Service("reactor-gpu.web.max-request-size=100KB", "reactor-gpu.web.max-batch-size=200KB");
        service.receiveWith(EndlessUploadTest::count);
        try (Socket socket =
                service.begin("POST /receive", "Content-Type: " + APPLICATION_NDJSON_VALUE, "Content-Length: 102401")) {
            assertThat(Service.statusOf(socket)).isEqualTo("413");
        }
        service.receiveWith(body -> count(body.transform(TableBody.defaults().unlimited())));
        assertOnlyBatchesAreLimited(30);
    }

    @Test
    void thePropertyLiftsTheTotalLimitButNotTheBatchLimit() throws Exception {
        service = new Service("reactor-gpu.web.max-request-size=-1", "reactor-gpu.web.max-batch-size=200KB");
        service.receiveWith(EndlessUploadTest::count);
        assertOnlyBatchesAreLimited(1700);
    }

    @Test
    void aClientThatFallsSilentStillLosesItsPlace() throws Exception {
        service = new Service("reactor-gpu.web.max-request-size=-1", "reactor-gpu.web.stall-timeout=300ms");
        service.receiveWith(EndlessUploadTest::count);
        try (Socket socket = service.begin("POST /receive", LiveHttpTest.CHUNKED_LINES)) {
            Service.sendChunk(socket, "{\"n\":1}\n".getBytes(UTF_8));
            assertThat(Service.statusOf(socket)).isEqualTo("408");
        }
    }

    /** A batch has 80,000 bytes, so 1,700 are more than the default limit. */
    private void assertOnlyBatchesAreLimited(int batches) throws Exception {
        byte[] stream = Ipc.write(Numbers.SCHEMA, Ipc.numbers(10_000), 1);
        int schemaEnd = Ipc.write(Numbers.SCHEMA, List.of(), 0).length - Long.BYTES;
        int batchEnd = stream.length - Long.BYTES;
        List<byte[]> parts =
                new ArrayList<>(Collections.nCopies(batches, Arrays.copyOfRange(stream, schemaEnd, batchEnd)));
        parts.add(0, Arrays.copyOf(stream, schemaEnd));
        parts.add(Arrays.copyOfRange(stream, batchEnd, stream.length));
        assertThat(service.post("/receive", ARROW_STREAM_VALUE, BodyPublishers.ofByteArrays(parts))
                        .body())
                .asString(UTF_8)
                .isEqualTo(Integer.toString(batches * 10_000));
        byte[] large = Ipc.write(Numbers.SCHEMA, Ipc.numbers(30_000), 1);
        try (Socket socket =
                service.begin("POST /receive", "Content-Type: " + ARROW_STREAM_VALUE, "Transfer-Encoding: chunked")) {
            Service.sendChunk(socket, Arrays.copyOf(large, 1000));
            assertThat(Service.statusOf(socket)).isEqualTo("413");
        }
    }

    @Test
    void anEndlessUploadWaitsForItsPipelineAndEndsWithItsClient() throws Exception {
        service = new Service("reactor-gpu.web.max-request-size=-1");
        Sinks.Empty<Void> gate = Sinks.empty();
        AtomicLong received = new AtomicLong();
        service.receiveWith(body -> body.as(GpuFlux.use(tables -> tables.concatMap(
                        table -> {
                            received.addAndGet(table.rowCount());
                            table.close();
                            return gate.asMono();
                        },
                        0)))
                .count());
        AtomicLong sent = new AtomicLong();
        CompletableFuture<Void> sender;
        try (Socket socket = service.begin("POST /receive", LiveHttpTest.CHUNKED_LINES)) {
            sender = CompletableFuture.runAsync(() -> sendKilobytesUntilClosed(socket, sent));
            Rig.await("a table has arrived", () -> received.get() > 0);
            long held;
            do {
                held = sent.get();
                Thread.sleep(300);
                assertThat(held).as("kilobytes that were taken").isLessThan(64 << 10);
            } while (sent.get() > held);
            gate.tryEmitEmpty().orThrow();
            long before = held;
            Rig.await("the upload goes on", () -> received.get() > before + 1000);
        }
        sender.join();
    }

    private static void sendKilobytesUntilClosed(Socket socket, AtomicLong lines) {
        byte[] chunk = ("{\"s\":\"" + "x".repeat(1015) + "\"}\n").repeat(16).getBytes(UTF_8);
        try {
            while (true) {
                Service.sendChunk(socket, chunk);
                lines.addAndGet(16);
            }
        } catch (IOException e) {
            assertThat(socket.isClosed()).as(e.toString()).isTrue();
        }
    }

    private static Mono<Long> count(Flux<GpuTable> tables) {
        return tables.as(GpuFlux.use(flux -> flux.doOnNext(GpuTable::close).map(GpuTable::rowCount)))
                .reduce(0L, Long::sum);
    }
}
