package dev.reactorgpu.spring.web;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.stream.Ipc;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;

/** JSON lines and server-sent events. */
@Timeout(60)
class LiveHttpTest {
    static final String[] CHUNKED_LINES = {"Content-Type: " + APPLICATION_NDJSON_VALUE, "Transfer-Encoding: chunked"};
    private static Service service;
    private static Rig rig;

    record Row(long n) {}

    @BeforeAll
    static void start() {
        service = new Service();
        rig = service.rig;
    }

    @AfterEach
    void nothingIsLeftAndNothingBlocked() {
        service.assertClean();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @Test
    void jsonLinesBecomeTables() throws Exception {
        HttpResponse<byte[]> response = postLines("/echo", "{\"n\":1,\"s\":\"é\"}\n{\"n\":2.5}\n");
        assertThat(Ipc.read(response.body()).rows()).hasToString("[[1.0, é], [2.5, null]]");
    }

    @Test
    void webClientReadsJsonLines() {
        service.serve(Numbers.tables(rig, 3, 1000));
        Flux<GpuTable> tables =
                client().accept(MediaType.APPLICATION_NDJSON).retrieve().bodyToFlux(GpuTable.class);
        assertThat(Numbers.read(rig, tables)).isEqualTo(Numbers.upTo(3000));
    }

    @Test
    void badLinesAreRefusedByLineAndColumn() throws Exception {
        service.receiveWith(body -> body.transform(TableBody.defaults().schema(Numbers.SCHEMA))
                .concatMapIterable(rig::rows)
                .count());
        HttpResponse<byte[]> response = postLines("/receive", "{\"n\":1}\n\n{\"n\":\"many\"}\n");
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).asString(UTF_8).contains("line 3, column \\\"n\\\"");
        assertThat(service.post(
                                "/receive",
                                APPLICATION_NDJSON_VALUE + ";charset=ISO-8859-1",
                                BodyPublishers.ofString("{}"))
                        .statusCode())
                .isEqualTo(415);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlowLineIsEmittedBeforeTheNextIsSent(boolean declared) throws Exception {
        BlockingQueue<List<Object>> rows = new LinkedBlockingQueue<>();
        TableBody options = declared ? TableBody.defaults().schema(schema(field("n", FLOAT64))) : TableBody.defaults();
        service.receiveWith(body -> body.transform(options)
                .concatMapIterable(rig::rows)
                .doOnNext(rows::add)
                .count());
        try (Socket socket = service.begin("POST /receive", CHUNKED_LINES)) {
            for (long n = 0; n < 3; n++) {
                Service.sendChunk(socket, ("{\"n\":" + n + "}\n").getBytes(UTF_8));
                assertThat(rows.take()).containsExactly(declared ? (Object) (double) n : (Object) n);
            }
            Service.sendChunk(socket, new byte[0]);
            assertThat(Service.statusOf(socket)).isEqualTo("200");
        }
    }

    @Test
    void springsOwnClientReadsARowFromEachEvent() {
        service.serve(Numbers.tables(rig, 3, 5000));
        List<Row> rows = client().accept(MediaType.TEXT_EVENT_STREAM)
                .retrieve()
                .bodyToFlux(Row.class)
                .collectList()
                .block();
        assertThat(rows.stream().mapToLong(Row::n).toArray()).isEqualTo(Numbers.upTo(15_000));
    }

    @Test
    void anEventIsSentAtOnceAndAClientThatLeavesCancelsAQuietPipeline() throws Exception {
        CountDownLatch cancelled = new CountDownLatch(1);
        service.serve(Flux.concat(List.of(Numbers.tables(rig, 1, 1), Flux.<GpuTable>never()))
                .doOnCancel(cancelled::countDown));
        try (Socket socket = service.begin("GET /tables", "Accept: text/event-stream")) {
            BufferedReader response = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            assertThat(response.lines().filter(line -> line.startsWith("data:")).findFirst())
                    .hasValue("data:{\"n\":0}");
            assertThat(cancelled.getCount()).isOne();
        }
        cancelled.await();
    }

    @Test
    void aClientThatLeavesBeforeTheFirstEventCancelsThePipeline() throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch cancelled = new CountDownLatch(1);
        service.serve(
                Flux.<GpuTable>never().doOnRequest(count -> started.countDown()).doOnCancel(cancelled::countDown));
        try (Socket socket = service.begin("GET /tables", "Accept: text/event-stream")) {
            started.await();
            assertThat(socket.getInputStream().available()).isZero();
        }
        cancelled.await();
    }

    private static HttpResponse<byte[]> postLines(String path, String lines) throws Exception {
        return service.post(path, APPLICATION_NDJSON_VALUE, BodyPublishers.ofString(lines));
    }

    private static WebClient.RequestHeadersSpec<?> client() {
        return service.spring.getBean(WebClient.Builder.class).build().get().uri(service.uri("/tables"));
    }
}
