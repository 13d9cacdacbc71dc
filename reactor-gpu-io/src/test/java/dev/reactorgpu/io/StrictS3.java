package dev.reactorgpu.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * One bucket in memory, on loopback, with the rules of AWS and Cloudflare R2 that SeaweedFS lacks: a region, a policy for one
 * prefix, checked checksums, and parts of one size.
 */
final class StrictS3 implements AutoCloseable {
    private static final String BUCKET = "/bucket/";
    private static final String MODIFIED = "2026-01-01T00:00:00Z";

    final NavigableMap<String, byte[]> objects = new TreeMap<>();
    final List<Integer> partSizes = new CopyOnWriteArrayList<>();
    final AtomicInteger rangeRequests = new AtomicInteger();
    volatile String region = "us-east-1";
    volatile String allowedPrefix = "";

    /** Whether it takes only unsigned requests, and not only signed ones. */
    volatile boolean anonymous;

    volatile boolean damagesParts;

    private final Map<String, TreeMap<Integer, byte[]>> uploads = new HashMap<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    private record Reply(int status, byte[] body) {
        static Reply xml(int status, String text) {
            return new Reply(status, text.getBytes(UTF_8));
        }

        static Reply error(int status, String code) {
            return xml(status, "<Error><Code>%s</Code><Message>%s</Message></Error>".formatted(code, code));
        }
    }

    StrictS3() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                Reply reply = answer(exchange, exchange.getRequestBody().readAllBytes());
                boolean empty =
                        reply.body.length == 0 || exchange.getRequestMethod().equals("HEAD");
                exchange.sendResponseHeaders(reply.status, empty ? -1 : reply.body.length);
                exchange.getResponseBody().write(empty ? new byte[0] : reply.body);
            }
        });
        server.start();
    }

    S3Options options() {
        return S3Options.defaults()
                .endpoint(URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
                .region("us-east-1")
                .pathStyle()
                .credentials("test", "test-secret", null);
    }

    private synchronized Reply answer(HttpExchange exchange, byte[] body) {
        String key = (exchange.getRequestURI().getPath() + "/")
                .substring(BUCKET.length())
                .replaceFirst("/$", "");
        Map<String, String> query = Stream.ofNullable(exchange.getRequestURI().getRawQuery())
                .flatMap(text -> Stream.of(text.split("&")))
                .map(pair -> (pair + "=").split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
        String signature = exchange.getRequestHeaders().getFirst("Authorization");
        String method = exchange.getRequestMethod();
        if (signature != null && !signature.contains("/" + region + "/")) {
            exchange.getResponseHeaders().set("x-amz-bucket-region", region);
            return Reply.error(301, "PermanentRedirect");
        } else if ((signature == null) != anonymous
                || !query.getOrDefault("prefix", key).startsWith(allowedPrefix)
                || (key.isEmpty() && query.containsKey("uploads") && !allowedPrefix.isEmpty())) {
            return Reply.error(403, "AccessDenied");
        } else if (method.equals("PUT")) {
            return put(exchange, key, query, body);
        } else if (method.equals("POST")) {
            return query.containsKey("uploads") ? begin(key) : complete(key);
        } else if (method.equals("DELETE")) {
            objects.remove(key);
            return Reply.xml(204, "");
        } else if (key.isEmpty()) {
            return query.containsKey("uploads") ? Reply.xml(200, "<ListMultipartUploadsResult/>") : list(query);
        }
        return get(exchange, key);
    }

    private Reply get(HttpExchange exchange, String key) {
        byte[] object = objects.get(key);
        String range = exchange.getRequestHeaders().getFirst("Range");
        if (object == null) {
            // Only those who may list the whole bucket learn that an object is missing.
            return allowedPrefix.isEmpty() ? Reply.error(404, "NoSuchKey") : Reply.error(403, "AccessDenied");
        } else if (range != null) {
            rangeRequests.incrementAndGet();
            String[] ends = range.substring("bytes=".length()).split("-");
            return new Reply(206, Arrays.copyOfRange(object, Integer.parseInt(ends[0]), Integer.parseInt(ends[1]) + 1));
        }
        exchange.getResponseHeaders().set("Content-Length", String.valueOf(object.length));
        exchange.getResponseHeaders().set("ETag", tag(object));
        exchange.getResponseHeaders().set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
        return Reply.xml(200, "");
    }

    private static String tag(byte[] object) {
        return Integer.toHexString(Arrays.hashCode(object));
    }

    private Reply list(Map<String, String> query) {
        String prefix = query.getOrDefault("prefix", "");
        return Reply.xml(
                200,
                objects.entrySet().stream()
                        .filter(object -> object.getKey().startsWith(prefix))
                        .filter(object -> !query.containsKey("delimiter")
                                || object.getKey().indexOf('/', prefix.length()) < 0)
                        .map(object ->
                                "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>%s</LastModified></Contents>"
                                        .formatted(
                                                object.getKey(),
                                                object.getValue().length,
                                                tag(object.getValue()),
                                                MODIFIED))
                        .collect(Collectors.joining("", "<ListBucketResult>", "</ListBucketResult>")));
    }

    private Reply put(HttpExchange exchange, String key, Map<String, String> query, byte[] body) {
        boolean part = query.containsKey("partNumber");
        if (part && damagesParts) {
            body[body.length / 2] ^= 1;
        }
        String checksum = exchange.getRequestHeaders().getFirst("Content-MD5");
        if (checksum != null && !checksum.equals(Md5Utils.md5AsBase64(body))) {
            return Reply.error(400, "BadDigest");
        } else if (part) {
            uploads.get(key).put(Integer.parseInt(query.get("partNumber")), body);
        } else {
            objects.put(key, body);
        }
        exchange.getResponseHeaders().set("ETag", tag(body));
        return Reply.xml(200, "");
    }

    private Reply begin(String key) {
        uploads.put(key, new TreeMap<>());
        return Reply.xml(200, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>");
    }

    private Reply complete(String key) {
        List<byte[]> parts = List.copyOf(uploads.remove(key).values());
        parts.forEach(part -> partSizes.add(part.length));
        if (parts.subList(0, parts.size() - 1).stream().anyMatch(part -> part.length != parts.get(0).length)) {
            return Reply.error(400, "InvalidPart");
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        parts.forEach(whole::writeBytes);
        objects.put(key, whole.toByteArray());
        return Reply.xml(200, "<CompleteMultipartUploadResult/>");
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
