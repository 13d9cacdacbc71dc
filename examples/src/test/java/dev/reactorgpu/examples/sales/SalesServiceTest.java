package dev.reactorgpu.examples.sales;

import static java.time.temporal.ChronoUnit.MINUTES;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.io.ParquetSource;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import tools.jackson.databind.json.JsonMapper;

/**
 * The service in a process of its own, on the backend that the machine has, with a real broker. {@code -Dkills} and {@code -Dseed} vary
 * the run.
 */
@Tag("long")
class SalesServiceTest {
    private static final int KILLS = Integer.getInteger("kills", 6);
    private static final long SEED = Long.getLong("seed", 19);
    private static final int PARTITIONS = 3;
    private static final Instant OPENING = Instant.parse("2026-03-01T09:00:00Z");
    private static final Pattern PORT = Pattern.compile("Listening on (\\d+)\\.");

    /** By product. The first is not in the lookup table. */
    private static final List<String> CATEGORIES =
            Arrays.asList(null, "books", "books", "games", "garden", "games", "music");

    record Event(long id, Instant at, String category, long cents) {}

    record Total(Instant windowStart, String category, long sales, long cents) {}

    private final Random random = new Random(SEED);
    private final HttpClient http = HttpClient.newHttpClient();
    private final List<Event> sent = new ArrayList<>();
    private final List<String> outputs = new ArrayList<>();
    private final Map<String, Long> salesSeen = new HashMap<>();

    @TempDir
    Path folder;

    /** The child's main class. */
    static final class Service {
        private Service() {}

        public static void main(String[] arguments) {
            ChildProcess.haltWithParent();
            String port = SpringApplication.run(SalesService.class, arguments)
                    .getEnvironment()
                    .getProperty("local.server.port");
            System.out.println("Listening on " + port + ".");
        }
    }

    @Test
    void killedAtRandomMomentsItEndsWithEveryEventAndEveryWindowOnce() throws Exception {
        Random moments = new Random(SEED);
        try (KafkaBroker broker = new KafkaBroker(folder.resolve("kafka"))) {
            broker.createTopic("sales", PARTITIONS);
            try (Producer<String, String> producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", broker.address), new StringSerializer(), new StringSerializer())) {
                producer.send(new ProducerRecord<>("sales", 0, null, "{\"id\": \"no sale\"}"))
                        .get();
                for (int kill = 0; kill < KILLS; kill++) {
                    try (ChildProcess service = start(broker)) {
                        runUntilKilled(service, producer, moments);
                        outputs.add(service.output());
                    }
                    // These wait for the next process.
                    sell(producer, 1000);
                }
                finish(broker, producer);
            }
        }
        String output = String.join("\n", outputs);
        assertThat(output)
                .doesNotContain("ERROR")
                .contains("Skipping offset 0 of partition 0")
                .containsPattern("Compacted: \\D*[1-9]");
        assertEachOnce();
        assertNothingIsStaged();
        System.out.printf(
                "%d events and %d windows after %d kills, which cut off %d commits. %s%n",
                sent.size(),
                expectedTotals().size(),
                KILLS,
                output.lines().filter(line -> line.contains("was cut off")).count(),
                output.lines()
                        .filter(line -> line.contains(" backend: "))
                        .findFirst()
                        .orElseThrow());
    }

    /** Most processes live until both datasets have grown, so that the next resumes from a new position. The rest die as they resume. */
    private void runUntilKilled(ChildProcess service, Producer<String, String> producer, Random moments)
            throws Exception {
        int port = portOf(service);
        if (moments.nextInt(4) > 0) {
            long before = query(port, "/minutes");
            service.await("more windows are committed", () -> {
                sell(producer, 200);
                return query(port, "/categories") > 0 && query(port, "/minutes") > before;
            });
        }
        for (int steps = moments.nextInt(12); steps > 0; steps--) {
            sell(producer, 200);
            query(port, steps % 2 == 0 ? "/categories" : "/minutes");
        }
        // The kill meets a process that has work.
        for (int steps = 1 + moments.nextInt(20); steps > 0; steps--) {
            sell(producer, 100);
            Thread.sleep(moments.nextInt(40));
        }
    }

    /** A much later sale in each partition closes all windows before it. */
    private void finish(KafkaBroker broker, Producer<String, String> producer) throws Exception {
        long inWindows = sent.size();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            send(producer, partition, closing(), 1, 0);
        }
        producer.flush();
        try (ChildProcess service = start(broker)) {
            int port = portOf(service);
            service.await("every event has landed", () -> query(port, "/categories") == sent.size());
            service.await("every window has landed", () -> query(port, "/minutes") == inWindows);
            service.terminate();
            outputs.add(service.output());
        }
    }

    /** A process that is killed as it writes its lease leaves a file that names no process, and so stays until it is old. */
    private void assertNothingIsStaged() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(Files::isRegularFile).map(Path::toString))
                    .filteredOn(path -> path.contains("/.reactor-gpu/") && !path.endsWith(".lease.part"))
                    .isEmpty();
        }
    }

    private static Instant closing() {
        return OPENING.plus(Duration.ofDays(30));
    }

    private ChildProcess start(KafkaBroker broker) throws IOException {
        return new ChildProcess(
                folder.resolve("service.log"),
                Service.class,
                "--logging.config=classpath:logback-child.xml",
                "--server.port=0",
                "--reactor-gpu.device-memory=256MB",
                "--sales.brokers=" + broker.address,
                "--sales.products=data/products.csv",
                "--sales.root=" + folder,
                "--sales.commit-every=50ms",
                "--sales.compact-every=200ms");
    }

    private static int portOf(ChildProcess service) throws Exception {
        service.await(
                "the service has started", () -> PORT.matcher(service.output()).find());
        Matcher port = PORT.matcher(service.output());
        assertThat(port.find()).isTrue();
        return Integer.parseInt(port.group(1));
    }

    /** Returns the sum of the sales. Whatever is being committed or compacted, that never falls, and never exceeds what was sent. */
    private long query(int port, String path) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .timeout(Duration.ofMinutes(2))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        long sales = JsonMapper.shared()
                .readTree(response.body())
                .valueStream()
                .mapToLong(row -> row.required("sales").longValue())
                .sum();
        assertThat(sales).as(path).isBetween(salesSeen.getOrDefault(path, 0L), (long) sent.size());
        salesSeen.put(path, sales);
        return sales;
    }

    /** Twenty sales to a second of event time, out of order by less than the allowed lateness. */
    private void sell(Producer<String, String> producer, int count) {
        for (int i = 0; i < count; i++) {
            Instant at = OPENING.plusMillis(50L * sent.size() - random.nextInt(9000));
            send(producer, random.nextInt(PARTITIONS), at, random.nextInt(CATEGORIES.size()), random.nextInt(10_000));
        }
        producer.flush();
    }

    private void send(Producer<String, String> producer, int partition, Instant at, int product, long cents) {
        String json = JsonMapper.shared()
                .writeValueAsString(Map.of("id", sent.size(), "at", at.toString(), "product", product, "cents", cents));
        var unused = producer.send(new ProducerRecord<>("sales", partition, null, json));
        sent.add(new Event(sent.size(), at, CATEGORIES.get(product), cents));
    }

    private List<Total> expectedTotals() {
        return sent.stream()
                .filter(event -> event.at().isBefore(closing()))
                .collect(groupingBy(event -> new Total(event.at().truncatedTo(MINUTES), event.category(), 0, 0)))
                .entrySet()
                .stream()
                .map(window -> new Total(
                        window.getKey().windowStart(),
                        window.getKey().category(),
                        window.getValue().size(),
                        window.getValue().stream().mapToLong(Event::cents).sum()))
                .toList();
    }

    private void assertEachOnce() {
        try (GpuContext reader = GpuContext.builder().backend(BackendKind.CPU).build()) {
            assertThat(ParquetSource.of(folder.resolve("events"))
                            .read(reader)
                            .as(GpuFlux.rows(Event.class))
                            .collectSortedList(Comparator.comparingLong(Event::id))
                            .block())
                    .isEqualTo(sent);
            assertThat(ParquetSource.of(folder.resolve("totals"))
                            .read(reader)
                            .as(GpuFlux.rows(Total.class))
                            .collectList()
                            .block())
                    .containsExactlyInAnyOrderElementsOf(expectedTotals());
        }
    }
}
