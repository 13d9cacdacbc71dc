package dev.reactorgpu.jmh.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.S3Options;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A bucket in memory that can be listed and read, as a distant one would be: it holds each request back for a while before it
 * answers. A proxy would do the same, but its copying would be part of only one of the two times that are compared.
 */
final class LoopbackS3 implements AutoCloseable {
    static final String BUCKET = "bucket";

    private static final int KEYS_IN_PAGE = 1000;
    private static final int BACKLOG = 1024;
    private static final int WRITE_BYTES = 256 << 10;

    private final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong sentBytes = new AtomicLong();
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemons("s3-server"));
    private final HttpServer server;
    private volatile Duration delay = Duration.ZERO;

    LoopbackS3() throws IOException {
        // Otherwise each small response waits 40 ms for an acknowledgement, and idle connections beyond 200 are closed.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        System.setProperty("sun.net.httpserver.maxIdleConnections", String.valueOf(BACKLOG));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.incrementAndGet();
                Thread.sleep(delay.toMillis());
                answer(exchange);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    S3Options options() {
        return S3Options.defaults()
                .endpoint(URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
                .region("us-east-1")
                .pathStyle()
                .credentials("benchmark", "benchmark", null);
    }

    /** The key must need no escaping in XML. */
    void put(String key, byte[] bytes) {
        objects.put(key, bytes);
    }

    void delayBy(Duration eachRequest) {
        delay = eachRequest;
    }

    long requests() {
        return requests.get();
    }

    long sentBytes() {
        return sentBytes.get();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String key = exchange.getRequestURI().getPath().replaceFirst("^/" + BUCKET + "/?", "");
        byte[] object = objects.get(key);
        String range = exchange.getRequestHeaders().getFirst("Range");
        if (key.isEmpty()) {
            byte[] page = list(exchange.getRequestURI().getRawQuery()).getBytes(UTF_8);
            send(exchange, 200, page, 0, page.length);
        } else if (object == null) {
            exchange.sendResponseHeaders(404, -1);
        } else if (range != null) {
            String[] ends = range.substring("bytes=".length()).split("-", 2);
            send(exchange, 206, object, Integer.parseInt(ends[0]), Integer.parseInt(ends[1]) + 1);
        } else {
            exchange.getResponseHeaders().set("Content-Length", String.valueOf(object.length));
            exchange.getResponseHeaders().set("ETag", "1");
            exchange.getResponseHeaders().set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
            exchange.sendResponseHeaders(200, -1);
        }
    }

    private void send(HttpExchange exchange, int status, byte[] bytes, int from, int to) throws IOException {
        sentBytes.addAndGet(to - from);
        exchange.sendResponseHeaders(status, to - from);
        // The server keeps a buffer of twice the largest write for each connection.
        for (int at = from; at < to; at += WRITE_BYTES) {
            exchange.getResponseBody().write(bytes, at, Math.min(WRITE_BYTES, to - at));
        }
    }

    private String list(String rawQuery) {
        Map<String, String> query = new HashMap<>();
        for (String pair : rawQuery.split("&", -1)) {
            String[] sides = (pair + "=").split("=", -1);
            query.put(sides[0], URLDecoder.decode(sides[1], UTF_8));
        }
        String prefix = query.getOrDefault("prefix", "");
        List<Map.Entry<String, byte[]>> page =
                objects.tailMap(query.getOrDefault("continuation-token", prefix), true).entrySet().stream()
                        .takeWhile(object -> object.getKey().startsWith(prefix))
                        .filter(object -> !query.containsKey("delimiter")
                                || object.getKey().indexOf('/', prefix.length()) < 0)
                        .limit(KEYS_IN_PAGE + 1)
                        .toList();
        StringBuilder xml = new StringBuilder("<ListBucketResult>");
        for (Map.Entry<String, byte[]> object : page.subList(0, Math.min(KEYS_IN_PAGE, page.size()))) {
            xml.append("<Contents><Key>" + object.getKey() + "</Key><Size>" + object.getValue().length
                    + "</Size><ETag>1</ETag><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>");
        }
        if (page.size() > KEYS_IN_PAGE) {
            xml.append("<IsTruncated>true</IsTruncated><NextContinuationToken>"
                    + page.get(KEYS_IN_PAGE).getKey() + "</NextContinuationToken>");
        }
        return xml.append("</ListBucketResult>").toString();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
