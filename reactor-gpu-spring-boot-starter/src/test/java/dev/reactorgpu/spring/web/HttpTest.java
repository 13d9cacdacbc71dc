package dev.reactorgpu.spring.web;

import static dev.reactorgpu.spring.web.GpuCodecs.ARROW_STREAM;
import static dev.reactorgpu.spring.web.GpuCodecs.ARROW_STREAM_VALUE;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.MICROS;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.stream.Ipc;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationView;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.codec.DecodingException;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class HttpTest {
    private static final String NDJSON = "application/x-ndjson";
    private static Service service;
    private static Rig rig;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        service = new Service(
                "reactor-gpu.web.max-request-size=1MB",
                "reactor-gpu.web.max-batch-size=900KB",
                "reactor-gpu.max-pipelines=2",
                "reactor-gpu.web.retry-after=2500ms");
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
    void everyTypeComesBackAsArrow() throws Exception {
        for (int seed = 0; seed < 60; seed++) {
            RandomTables random = new RandomTables(seed);
            Schema schema = random.schema();
            List<List<Object>> rows = random.rows(schema, seed);
            int batches = seed % 3;
            HttpResponse<byte[]> response = post("/echo", Ipc.write(schema, rows, batches));
            assertThat(response.statusCode())
                    .as(() -> new String(response.body(), UTF_8))
                    .isEqualTo(200);
            assertThat(response.headers().firstValue("Content-Type")).hasValue(ARROW_STREAM_VALUE);
            assertThat(Ipc.read(response.body()))
                    .isEqualTo(new Ipc.Content(
                            schema,
                            Collections.nCopies(batches, rows).stream()
                                    .flatMap(List::stream)
                                    .toList()));
        }
    }

    @Test
    void webClientSendsAndReceivesTables() {
        Flux<GpuTable> echoed = client().post()
                .uri(service.uri("/echo"))
                .body(Numbers.tables(rig, 5, 10_000), GpuTable.class)
                .retrieve()
                .bodyToFlux(GpuTable.class);
        assertThat(Numbers.read(rig, echoed)).isEqualTo(Numbers.upTo(50_000));
    }

    @Test
    void webClientRefusesAResponseOfAnotherType() {
        service.serve(Numbers.tables(rig, 1, 1));
        assertThatThrownBy(() -> rig.rows(download(MediaType.APPLICATION_JSON)))
                .hasStackTraceContaining(DecodingException.class.getName())
                .hasStackTraceContaining("the response is application/json");
    }

    @Test
    void cancellingADownloadEndsBothPipelines() {
        service.serve(Numbers.tables(rig, 1_000_000, 1000));
        assertThat(Numbers.read(rig, download(ARROW_STREAM).take(2))).isEqualTo(Numbers.upTo(2000));
    }

    @Test
    void rowsBecomeJsonAndCsv() throws Exception {
        Schema schema = schema(
                field("s", STRING),
                field("x", FLOAT64),
                field("d", Types.decimal(10, 8)),
                field("t", MICROS),
                field("b", ArrowType.Binary.INSTANCE),
                Types.map("m", true, field("k", INT32), listOf("v", INT64)));
        List<List<Object>> rows = List.of(
                row(
                        "é \"q\",\n",
                        -1.5,
                        new BigDecimal("0.00000001"),
                        60_000_000L,
                        "fb00",
                        List.of(row(7L, row(1L, null)))),
                row("", Double.NaN, null, null, null, null));
        service.serve(rig.tables(schema, rows, 1));
        String first = """
                {"s":"é \\"q\\",\\n","x":-1.5,"d":0.00000001,"t":"1970-01-01T00:01:00","b":"+wA=","m":{"7":[1,null]}}""";
        String second = """
                {"s":"","x":"NaN","d":null,"t":null,"b":null,"m":null}""";
        assertThat(body(NDJSON)).isEqualTo(first + "\n" + second + "\n");
        assertThat(body("application/json")).isEqualTo("[" + first + "," + second + "]");
        assertThat(body("text/csv")).isEqualTo("""
                s,x,d,t,b,m\r
                "é ""q"",
                ",-1.5,0.00000001,1970-01-01T00:01:00,fb00,"{""7"":[1,null]}"\r
                "",NaN,,,,\r
                """);
    }

    @Test
    void csvKeepsFormulasAsText() throws Exception {
        Schema schema = schema(field("=h", STRING));
        service.serve(rig.tables(
                schema,
                Stream.of("=1+1", "+1", "-1", "@a", " =b", "\tc", "a=b", "a;=b")
                        .map(Fields::row)
                        .toList(),
                3));
        assertThat(body("text/csv").split("\r\n"))
                .containsExactly("'=h", "'=1+1", "'+1", "'-1", "'@a", "' =b", "\"'\tc\"", "a=b", "\"a;=b\"");
    }

    @Test
    void textOfManyChunksKeepsEveryRowInOrder() throws Exception {
        service.serve(Numbers.tables(rig, 3, 20_000));
        assertThat(body("text/csv").lines().skip(1).mapToLong(Long::parseLong).toArray())
                .isEqualTo(Numbers.upTo(60_000));
    }

    @Test
    void emptyResultsAreWellFormed() throws Exception {
        service.serve(rig.tables(Numbers.SCHEMA, List.of(), 1));
        assertThat(body("text/csv")).isEqualTo("n\r\n");
        assertThat(body(NDJSON)).isEmpty();
        service.serve(Flux.empty());
        assertThat(body("application/json")).isEqualTo("[]");
        assertThat(rig.rows(download(ARROW_STREAM))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/html", "application/xml"})
    void otherFormatsAreNotAcceptable(String type) throws Exception {
        service.serve(Numbers.tables(rig, 1, 1));
        assertThat(service.get("/tables", type).statusCode()).isEqualTo(406);
    }

    @ParameterizedTest
    @ValueSource(strings = {ARROW_STREAM_VALUE, NDJSON, "application/json", "text/csv", "text/event-stream"})
    void aFailureNeverLooksLikeAWholeResponse(String type) throws Exception {
        Flux<GpuTable> failure = Flux.error(new GpuException("on purpose"));
        service.serve(failure);
        assertThat(service.get("/tables", type).statusCode()).isEqualTo(500);
        service.serve(Numbers.tables(rig, 20, 1000).concatWith(failure));
        assertThatThrownBy(() -> service.get("/tables", type)).isInstanceOf(IOException.class);
    }

    @Test
    void aChangeOfColumnsBreaksTheResponse() {
        service.serve(
                Numbers.tables(rig, 1, 10).concatWith(rig.tables(schema(field("other", INT64)), Ipc.numbers(1), 1)));
        assertThatThrownBy(() -> body("text/csv")).isInstanceOf(IOException.class);
    }

    @Test
    void aStalledClientHoldsTheScanBackButNoOneElse() throws Exception {
        long total = 100 * 40_000;
        long before = rig.gpu.stats().rowsRead();
        Flux<GpuTable> scan = service.numbers(folder, 100, 40_000).read(rig.gpu);
        service.serve(scan);
        try (Socket stalled = service.begin("GET /tables", "Accept: */*")) {
            assertThat(Service.statusOf(stalled)).isEqualTo("200");
            long received = download(ARROW_STREAM)
                    .as(GpuFlux.use(tables -> tables.doOnNext(GpuTable::close).map(GpuTable::rowCount)))
                    .reduce(0L, Long::sum)
                    .block();
            assertThat(received).isEqualTo(total);
            assertThat(rig.gpu.stats().rowsRead() - before - total)
                    .as("rows read for the stalled client")
                    .isBetween(1L, total / 2);
            assertThat(service.limiter.active()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {ARROW_STREAM_VALUE, NDJSON, "text/csv", "text/event-stream"})
    void pipelinesBeyondTheLimitAreRefusedUntilClientsHangUp(String type) throws Exception {
        service.serve(Numbers.tables(rig, 1_000_000, 1000));
        try (Socket first = service.begin("GET /tables", "Accept: " + type);
                Socket second = service.begin("GET /tables", "Accept: " + type)) {
            assertThat(List.of(Service.statusOf(first), Service.statusOf(second)))
                    .containsOnly("200");
            HttpResponse<String> refused = service.get("/tables", type);
            assertThat(refused.statusCode()).isEqualTo(503);
            assertThat(refused.headers().firstValue("Retry-After")).hasValue("3");
            service.ingestInto(folder);
            assertThat(post("/ingest", Ipc.write(Numbers.SCHEMA, Ipc.numbers(1), 1))
                            .statusCode())
                    .isEqualTo(503);
        }
        service.assertClean();
        service.serve(Numbers.tables(rig, 1, 1));
        assertThat(service.get("/tables", type).statusCode()).isEqualTo(200);
    }

    @Test
    void anUploadBecomesADataset() throws Exception {
        service.ingestInto(folder);
        assertThat(post("/ingest", Ipc.write(Numbers.SCHEMA, Ipc.numbers(100_000), 1))
                        .body())
                .asString(UTF_8)
                .isEqualTo("100000");
        assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu))).isEqualTo(Numbers.upTo(100_000));
    }

    @Test
    void aBadUploadIsRefusedAndWritesNothing() throws Exception {
        service.ingestInto(folder);
        byte[] stream = Ipc.write(Numbers.SCHEMA, Ipc.numbers(100), 3);
        assertRefused(post("/ingest", Arrays.copyOf(stream, stream.length - 8)), 400, "end-of-stream marker");
        assertRefused(post("/ingest", Arrays.copyOf(stream, stream.length + 1)), 400, "goes on after");
        assertRefused(post("/ingest", "ARROW1 and so on".getBytes(UTF_8)), 400, "no footer");
        assertRefused(post("/ingest", "id,name,and so on".getBytes(UTF_8)), 400, "not an Arrow IPC stream or file");
        assertRefused(
                service.post("/ingest", "application/json", BodyPublishers.ofString("[{}]")), 415, "application/json");
        assertNoFiles();
    }

    @Test
    void aBodyOverTheLimitIsRefusedWithOrWithoutALength() throws Exception {
        service.ingestInto(folder);
        try (Socket socket =
                service.begin("POST /ingest", "Content-Type: " + ARROW_STREAM_VALUE, "Content-Length: 1048577")) {
            assertThat(Service.statusOf(socket)).isEqualTo("413");
        }
        byte[] large = Ipc.write(Numbers.SCHEMA, Ipc.numbers(10_000), 13);
        assertRefused(
                service.post(
                        "/ingest",
                        ARROW_STREAM_VALUE,
                        BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large))),
                413,
                "max-request-size");
        assertNoFiles();
    }

    @Test
    void aBatchOverTheLimitIsRefusedByItsHeader() throws Exception {
        service.ingestInto(folder);
        byte[] head = Arrays.copyOf(Ipc.write(Numbers.SCHEMA, Ipc.numbers(120_000), 1), 1000);
        assertRefused(post("/ingest", head), 413, "is larger than reactor-gpu.web.max-batch-size");
        assertNoFiles();
    }

    @Test
    void anUploadThatHangsUpWritesNothing() throws Exception {
        service.ingestInto(folder);
        byte[] stream = Ipc.write(Numbers.SCHEMA, Ipc.numbers(1000), 4);
        try (Socket socket = service.begin(
                "POST /ingest", "Content-Type: " + ARROW_STREAM_VALUE, "Content-Length: " + stream.length)) {
            socket.getOutputStream().write(stream, 0, stream.length / 2);
            Rig.await("a table has arrived", () -> rig.gpu.stats().openTables() > 0);
        }
        assertNoFiles();
    }

    @Test
    void actuatorShowsHealthAndMeters() throws Exception {
        assertThat(service.get("/actuator/health/gpu", "*/*").body())
                .contains("\"status\":\"UP\"", "\"backend\":\"CPU\"");
        assertThat(service.get("/actuator/metrics/reactor.gpu.memory.budget", "*/*")
                        .body())
                .contains("4194304");
        assertThat(service.get("/actuator/metrics/reactor.gpu.pipelines.active", "*/*")
                        .body())
                .contains("\"value\":0.0");
    }

    @Test
    void theEndpointListsARunningPipelineAndWhatItHolds() throws Exception {
        Sinks.Empty<Void> release = Sinks.empty();
        CountDownLatch held = new CountDownLatch(1);
        service.serve(Numbers.tables(rig, 3, 1000)
                .collectList()
                .doOnNext(tables -> held.countDown())
                .delayUntil(tables -> release.asMono())
                .flatMapIterable(tables -> tables)
                .transform(GpuFlux.map(
                        () -> Numbers.IDENTITY, MapOptions.defaults().named("later"))));
        CompletableFuture<HttpResponse<Void>> response = service.http.sendAsync(
                HttpRequest.newBuilder(service.uri("/tables")).build(), HttpResponse.BodyHandlers.discarding());
        held.await();
        JsonNode listed = pipelines();
        release.tryEmitEmpty().orThrow();
        assertThat(listed).hasSize(1);
        assertThat(listed.at("/0/source").asString()).isEqualTo("numbers");
        assertThat(listed.at("/0/stages").toString()).isEqualTo("[\"later\"]");
        assertThat(listed.at("/0/holds/tables").asInt()).isEqualTo(3);
        assertThat(listed.at("/0/holds/deviceBytes").asLong()).isEqualTo(3 * 1000 * Long.BYTES);

        assertThat(response.get().statusCode()).isEqualTo(200);
        assertThat(pipelines()).isEmpty();
    }

    @Test
    void theEndpointListsCaches() throws Exception {
        Frame numbers = Frame.from(Numbers.tables(rig, 3, 1000));
        try (FrameCache loaded = numbers.cache(rig.gpu, "loaded");
                FrameCache unused = numbers.cache(rig.gpu, "unused")) {
            loaded.refresh().block();
            JsonNode report = JsonMapper.shared()
                    .readTree(service.get("/actuator/gpu", "*/*").body());
            assertThat(report.get("pipelines")).isEmpty();
            assertThat(report.at("/caches/0").toString())
                    .contains("\"name\":\"loaded\"", "\"rowCount\":3000", "\"plainBytes\":24000", "\"loads\":1")
                    .contains("\"storedBytes\":6000", "\"deviceBytes\":6000")
                    .contains(rig.gpu.caches().get(0).loadedAt().orElseThrow().toString());
            assertThat(report.at("/caches/1").toString()).contains(unused.name(), "\"loads\":0");
        }
    }

    private static JsonNode pipelines() throws Exception {
        return JsonMapper.shared()
                .readTree(service.get("/actuator/gpu", "*/*").body())
                .get("pipelines");
    }

    @Test
    void aPipelinesObservationIsAChildOfItsRequests() throws Exception {
        List<String> parents = new CopyOnWriteArrayList<>();
        service.spring.getBean(ObservationRegistry.class).observationConfig().observationFilter(context -> {
            if (context.getName().equals("reactor.gpu.pipeline")) {
                ObservationView parent = context.getParentObservation();
                parents.add(parent == null ? "none" : parent.getContextView().getName());
            }
            return context;
        });
        service.serve(Numbers.tables(rig, 2, 10));
        body(NDJSON);
        assertThat(parents).containsExactly("http.server.requests");
    }

    private void assertNoFiles() throws IOException {
        service.assertClean();
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(Files::isRegularFile)).isEmpty();
        }
    }

    private static void assertRefused(HttpResponse<byte[]> response, int status, String reason) {
        assertThat(response.body()).asString(UTF_8).contains(reason);
        assertThat(response.statusCode()).isEqualTo(status);
    }

    private static String body(String accept) throws Exception {
        return service.get("/tables", accept).body();
    }

    private static HttpResponse<byte[]> post(String path, byte[] stream) throws Exception {
        return service.post(path, ARROW_STREAM_VALUE, BodyPublishers.ofByteArray(stream));
    }

    private static WebClient client() {
        return service.spring.getBean(WebClient.Builder.class).build();
    }

    private static Flux<GpuTable> download(MediaType type) {
        return client().get()
                .uri(service.uri("/tables"))
                .accept(type)
                .retrieve()
                .bodyToFlux(GpuTable.class);
    }
}
