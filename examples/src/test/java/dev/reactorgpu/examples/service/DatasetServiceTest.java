package dev.reactorgpu.examples.service;

import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.CacheStats;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.spring.web.GpuCodecs;
import dev.reactorgpu.testing.BlockingCalls;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.util.FileSystemUtils;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole service over HTTP on loopback, under BlockHound, on the backend that the machine has. */
class DatasetServiceTest {
    @TempDir
    static Path folder;

    private static Path root;
    private static Path outside;
    private static ConfigurableApplicationContext spring;
    private static GpuContext gpu;
    private static WebClient client;
    private static int port;

    record Sale(long id, String shop, double amount) {}

    record Clustered(long id, int centroid) {}

    record Narrow(long id, int words, List<Float> embedding) {}

    record Reply(int status, String body) {}

    @BeforeAll
    static void start() {
        root = folder.resolve("root");
        outside = folder.resolve("outside");
        // Netty's client would extract this native library on an event loop.
        io.netty.handler.codec.compression.Zstd.isAvailable();
        BlockingCalls.watch();
        spring = SpringApplication.run(
                DatasetService.class,
                "--service.root=" + root,
                "--server.port=0",
                "--service.sql-time-limit=3s",
                "--server.shutdown=immediate",
                "--reactor-gpu.device-memory=16MB",
                "--reactor-gpu.max-pipelines=2");
        gpu = spring.getBean(GpuContext.class);
        port = spring.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        client = WebClient.builder()
                .codecs(spring.getBean(GpuCodecs.class)::customize)
                .build();
        ParquetSink.to(outside).write(tables(gpu, new Sale(1, "secret", 1))).block();
    }

    @AfterEach
    void nothingIsLeftAndNothingBlocked() {
        Rig.await(
                "every request has let go",
                () -> spring.getBean(PipelineLimiter.class).active() == 0
                        && Internals.engine(gpu).isIdleApartFromCaches());
        assertThat(gpu.stats().leakedHandles()).isZero();
        assertThat(BlockingCalls.take()).as("blocking calls").isEmpty();
    }

    @AfterAll
    static void stop() {
        spring.close();
    }

    @Test
    void listensOnLoopbackByDefault() {
        assertThat(spring.getEnvironment().getProperty("server.address")).isEqualTo("127.0.0.1");
        assertThat(get("/actuator/health/gpu").body()).contains("\"UP\"");
    }

    @Test
    void summarisesADatasetAsJson() {
        JsonNode groups = JsonMapper.shared()
                .readTree(
                        get("/datasets/documents/summary?by=language&of=words").body());
        assertThat(groups.valueStream().map(group -> group.get("language").asString()))
                .containsExactly("de", "en", "fr");
        assertThat(groups.at("/1/rows").asLong()).isEqualTo(SampleData.DOCUMENTS / 3);
        assertThat(groups.at("/1/sum").asLong())
                .isEqualTo(IntStream.range(0, SampleData.DOCUMENTS)
                        .filter(id -> id % 3 == 1)
                        .map(id -> 100 + id % 1000)
                        .sum());
    }

    @Test
    void aSummaryComesFromACacheThatFollowsTheFiles() throws IOException {
        String summary = "/datasets/live/summary?by=shop&of=amount";
        upload("/datasets/live", tables(gpu, new Sale(1, "north", 2)));
        List<Path> first = filesIn(root.resolve("live"));
        assertThat(get(summary).body()).contains("\"rows\":1", "\"sum\":2");
        long read = gpu.stats().rowsRead();
        assertThat(get(summary).body()).contains("\"rows\":1", "\"sum\":2");
        assertThat(gpu.stats().rowsRead()).isEqualTo(read);

        upload("/datasets/live", tables(gpu, new Sale(2, "north", 5)));
        assertThat(get(summary).body()).contains("\"rows\":2", "\"sum\":7");
        assertThat(cachesOf("live")).extracting(CacheStats::loads).containsExactly(2L);
        assertThat(get("/actuator/gpu").body()).contains("\"name\":\"live[amount, shop]\"");

        Path broken = Files.writeString(root.resolve("live/broken.parquet"), "This is not a Parquet file.");
        assertRefused(get(summary), 422, "broken.parquet");
        Files.delete(broken);
        for (Path file : first) {
            Files.delete(file);
        }
        assertThat(get(summary).body()).contains("\"rows\":1", "\"sum\":5");

        FileSystemUtils.deleteRecursively(root.resolve("live"));
        assertRefused(get(summary), 404, "no dataset live");
        assertThat(cachesOf("live")).isEmpty();
    }

    @Test
    void requestsCannotMakeCachesWithoutEnd() throws IOException {
        List<String> names = IntStream.rangeClosed(0, ColumnCaches.MOST)
                .mapToObj(i -> "many" + i)
                .toList();
        for (String name : names) {
            upload("/datasets/" + name, tables(gpu, new Sale(1, "north", 2)));
            assertRefused(get("/datasets/" + name + "/summary?by=colour&of=id"), 422, "colour");
            assertThat(cachesOf(name)).isEmpty();
            assertThat(get("/datasets/" + name + "/summary?by=id&of=id").body()).contains("\"sum\":1");
        }
        assertThat(gpu.caches()).hasSize(ColumnCaches.MOST);
        for (String name : names) {
            FileSystemUtils.deleteRecursively(root.resolve(name));
            assertThat(get("/datasets/" + name + "/summary?by=id&of=id").status())
                    .isEqualTo(404);
        }
    }

    private static List<CacheStats> cachesOf(String dataset) {
        return gpu.caches().stream()
                .filter(cache -> cache.name().startsWith(dataset + "["))
                .toList();
    }

    @Test
    void uploadsAreAppendedToPartitionsAndComeBackAsArrow() {
        Sale first = new Sale(1, "north", 2.5);
        Sale second = new Sale(2, "south", 4);
        Sale third = new Sale(3, "north", 1);
        assertThat(upload("/datasets/sales?partitionBy=shop", tables(gpu, first, second))
                        .body())
                .contains("\"rows\":2", "\"files\":2");
        assertThat(upload("/datasets/sales?partitionBy=shop", tables(gpu, third))
                        .status())
                .isEqualTo(200);
        assertThat(root.resolve("sales/shop=north")).isNotEmptyDirectory();
        assertRowsInAnyOrder(download("/datasets/sales"), first, second, third);
        assertRefused(upload("/datasets/sales", tables(gpu, new Clustered(1, 1))), 422, "sales");
    }

    @Test
    void clusteringReportsItsProgressAndThenItsResult() {
        String events = cluster("documents", "centroids", "clustered").body();
        assertThat(events.split("event:progress")).hasSizeGreaterThan(2);
        assertThat(events).containsSubsequence("event:progress", "event:done", "\"rows\":" + SampleData.DOCUMENTS);
        assertThat(download("/datasets/clustered?columns=id,centroid")
                        .as(GpuFlux.rows(Clustered.class))
                        .collectList()
                        .block())
                .hasSize(SampleData.DOCUMENTS)
                .allMatch(row -> row.centroid() == row.id() % SampleData.TOPICS);
        assertRefused(cluster("documents", "centroids", "clustered"), 422, "clustered");
    }

    @Test
    void aJobThatFailsMidwaySaysSoAndWritesNothing() throws IOException {
        repeatDocuments("mixed", 40);
        ParquetSink.to(folder.resolve("narrow"))
                .write(tables(gpu, new Narrow(1, 1, List.of(1f))))
                .block();
        Files.move(filesIn(folder.resolve("narrow")).get(1), root.resolve("mixed/last.parquet"));
        assertThat(cluster("mixed", "centroids", "never").body())
                .containsSubsequence("event:progress", "event:failed", "embedding", "32")
                .doesNotContain("event:done");
        assertThat(filesIn(root.resolve("never"))).isEmpty();
    }

    @Test
    void aClientThatHangsUpCancelsItsJob() throws IOException {
        long before = gpu.stats().rowsRead();
        int copies = 1000;
        repeatDocuments("large", copies);
        String job = job("centroids", "abandoned");
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write(
                            ("POST /datasets/large/clusters HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                                            + "Content-Length: " + job.length() + "\r\n\r\n" + job)
                                    .getBytes(UTF_8));
            assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).isEqualTo("HTTP/1.1 200");
        }
        Rig.await("the job has ended", () -> get("/actuator/gpu").body().contains("\"pipelines\":[]"));
        Rig.await("its staged files are gone", () -> !Files.exists(root.resolve("abandoned/.reactor-gpu")));
        assertThat(filesIn(root.resolve("abandoned"))).isEmpty();
        assertThat(gpu.stats().rowsRead() - before).isLessThan((long) copies * SampleData.DOCUMENTS / 3);
    }

    @Test
    void everyKindOfRequestIsRefusedWhileThePlacesAreTaken() {
        Mono<Object> place = spring.getBean(PipelineLimiter.class).limit(Mono.never());
        List<Disposable> taken = List.of(place.subscribe(), place.subscribe());
        try {
            assertThat(List.of(
                            get("/datasets/documents"),
                            get("/datasets/documents/summary?by=language&of=words"),
                            upload("/datasets/busy", tables(gpu, new Clustered(1, 1))),
                            cluster("documents", "centroids", "busy")))
                    .extracting(Reply::status)
                    .containsOnly(503);
        } finally {
            taken.forEach(Disposable::dispose);
        }
    }

    @Test
    void mistakesAreNamed() {
        assertRefused(get("/datasets/absent"), 404, "no dataset absent");
        assertRefused(get("/datasets/documents?columns=colour"), 422, "colour");
        assertRefused(get("/datasets/documents/summary?by=colour&of=words"), 422, "colour");
        assertRefused(get("/datasets/documents/summary?by=language"), 400, "'of'");
        assertRefused(upload("/datasets/new?partitionBy=colour", tables(gpu, new Clustered(1, 1))), 422, "colour");
        assertRefused(postJson("/datasets/documents/clusters", "{\"vector\":\"embedding\"}"), 400, "centroids");
    }

    @Test
    void aNameCannotLeadOutOfTheRoot() {
        // The address has no bucket, so it could reach no server even if it got through.
        List<String> names = List.of(
                "..",
                ".",
                "../outside",
                "documents/../../outside",
                outside.toString(),
                "file://" + outside,
                "s3://",
                "*",
                "doc*",
                "{documents,centroids}",
                "..\\outside",
                ".reactor-gpu",
                "documents\n",
                "a".repeat(65));
        for (String name : names) {
            String path = "/datasets/" + URLEncoder.encode(name, UTF_8).replace(".", "%2E");
            assertThat(List.of(
                            get(path),
                            get(path + "/summary?by=shop&of=amount"),
                            upload(path, tables(gpu, new Sale(2, "new", 1))),
                            cluster("documents", name, "fresh"),
                            cluster("documents", "centroids", name)))
                    .as(name)
                    .allSatisfy(reply -> assertRefused(reply, 400, "A dataset's name"));
        }
    }

    @Test
    void linksAreNotFollowed() throws IOException {
        List<Path> before = filesIn(outside);
        Files.createSymbolicLink(root.resolve("link"), outside);
        Files.createSymbolicLink(root.resolve("dangling"), folder.resolve("not-yet"));
        Files.createSymbolicLink(Files.createDirectories(root.resolve("inner")).resolve("shop=new"), outside);
        Files.createSymbolicLink(Files.createDirectories(root.resolve("file")).resolve("a.parquet"), before.get(1));
        for (String name : List.of("link", "dangling", "inner", "file")) {
            assertThat(List.of(
                            get("/datasets/" + name),
                            upload("/datasets/" + name + "?partitionBy=shop", tables(gpu, new Sale(2, "new", 1))),
                            cluster("documents", "centroids", name)))
                    .allSatisfy(reply -> assertRefused(reply, 403, "symbolic link"));
        }
        assertThat(filesIn(outside)).isEqualTo(before);
    }

    @Test
    void aKeyThatSpellsAPathStaysInsideItsDataset() throws IOException {
        Sale sale = new Sale(1, "/../../../outside/x", 1);
        List<Path> before = filesIn(outside);
        assertThat(upload("/datasets/keys?partitionBy=shop", tables(gpu, sale)).status())
                .isEqualTo(200);
        assertThat(filesIn(outside)).isEqualTo(before);
        assertRowsInAnyOrder(download("/datasets/keys"), sale);
    }

    @Test
    void answersSqlWithParameters() {
        Reply reply = sql(
                "?least=1000",
                "SELECT language, count(*) AS n FROM Documents WHERE words >= :least AND id < 903 GROUP BY 1 ORDER BY 1");
        assertThat(reply.body())
                .isEqualToIgnoringWhitespace(
                        "[{'language':'de','n':1},{'language':'en','n':1},{'language':'fr','n':1}]".replace('\'', '"'));
        assertRefused(sql("", "SELECT wrds FROM documents"), 422, "Line 1, column 8");
        assertRefused(sql("", "SELECT * FROM '../outside'"), 422, "Paths are not allowed");
    }

    @Test
    void sqlFollowsNoLink() throws IOException {
        Path link = Files.createSymbolicLink(root.resolve("shortcut"), outside);
        try {
            assertRefused(sql("", "TABLE shortcut"), 403, "symbolic link");
        } finally {
            Files.delete(link);
        }
    }

    @Test
    void aQueryEndsAtItsTimeLimit() {
        assertRefused(
                sql("", "SELECT sum(a.id * b.id % (c.id + 1)) FROM documents a, documents b, documents c"),
                504,
                "longer than 3000 ms");
    }

    private static Reply sql(String parameters, String query) {
        return send(client.post()
                .uri(uri("/sql" + parameters))
                .contentType(MediaType.TEXT_PLAIN)
                .accept(MediaType.APPLICATION_JSON)
                .bodyValue(query));
    }

    @Test
    void theRootMustBeSetAndCannotBeAGlob() {
        assertThatThrownBy(() -> new Datasets("")).hasMessageContaining("service.root");
        assertThatThrownBy(() -> new Datasets(folder + "/*")).hasMessageContaining("service.root");
    }

    private static void assertRefused(Reply reply, int status, String reason) {
        assertThat(reply.body()).contains(reason).doesNotContain(root.toString());
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
    }

    /** Makes a dataset of the same documents many times over. */
    private static void repeatDocuments(String name, int copies) throws IOException {
        Path file = filesIn(root.resolve("documents/language=en")).get(0);
        Path dataset = Files.createDirectories(root.resolve(name));
        for (int i = 0; i < copies; i++) {
            Files.createLink(dataset.resolve(i + ".parquet"), file);
        }
    }

    private static List<Path> filesIn(Path dataset) throws IOException {
        try (Stream<Path> paths = Files.exists(dataset) ? Files.walk(dataset) : Stream.empty()) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private static URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    private static Reply send(WebClient.RequestHeadersSpec<?> request) {
        return request.exchangeToMono(response -> response.bodyToMono(String.class)
                        .defaultIfEmpty("")
                        .map(body -> new Reply(response.statusCode().value(), body)))
                .block();
    }

    private static Reply get(String path) {
        return send(client.get().uri(uri(path)));
    }

    private static Flux<GpuTable> download(String path) {
        return client.get().uri(uri(path)).retrieve().bodyToFlux(GpuTable.class);
    }

    private static Reply upload(String path, Flux<GpuTable> tables) {
        return send(client.post().uri(uri(path)).body(tables, GpuTable.class));
    }

    private static Reply postJson(String path, String json) {
        return send(client.post()
                .uri(uri(path))
                .contentType(MediaType.APPLICATION_JSON)
                .bodyValue(json));
    }

    private static String job(String centroids, String into) {
        return JsonMapper.shared().writeValueAsString(new ClusterController.Job("embedding", centroids, into));
    }

    private static Reply cluster(String name, String centroids, String into) {
        return postJson("/datasets/" + name + "/clusters", job(centroids, into));
    }
}
