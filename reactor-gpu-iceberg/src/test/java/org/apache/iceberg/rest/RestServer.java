package org.apache.iceberg.rest;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.responses.ErrorResponse;

/** Serves a catalog over the REST protocol on loopback. It is in this package because Iceberg's routes are not public. */
public final class RestServer implements AutoCloseable {
    private final HttpServer server;
    private final RESTCatalogAdapter adapter;

    /** What becomes of the next commits. */
    public enum Fault {
        NONE,
        /** The commit takes effect, and the client gets a gateway's error. */
        ANSWER_LOST,
        /** The same error, without the commit. */
        REQUEST_LOST,
        FORBIDDEN
    }

    public volatile Fault fault = Fault.NONE;

    public RestServer(Catalog catalog) throws IOException {
        adapter = new RESTCatalogAdapter(catalog);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    public String uri() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            HTTPRequest.HTTPMethod method = HTTPRequest.HTTPMethod.valueOf(exchange.getRequestMethod());
            String path = exchange.getRequestURI().getRawPath().substring(1);
            Route route = Route.from(method, path).first();
            Fault now = route == Route.UPDATE_TABLE ? fault : Fault.NONE;
            Object body = route.requestClass() == null
                    ? null
                    : RESTObjectMapper.mapper().readValue(exchange.getRequestBody(), route.requestClass());
            AtomicReference<ErrorResponse> error = new AtomicReference<>();
            Object response = null;
            try {
                if (now == Fault.NONE || now == Fault.ANSWER_LOST) {
                    response = adapter.execute(
                            adapter.buildRequest(method, path, query(exchange), Map.of(), body),
                            route.responseClass(),
                            error::set,
                            headers -> {});
                }
            } catch (RESTException e) {
                requireNonNull(error.get(), e::toString);
            }
            if (now != Fault.NONE) {
                error.set(ErrorResponse.builder()
                        .responseCode(now == Fault.FORBIDDEN ? 403 : 504)
                        .withType("Fault")
                        .withMessage(now.name())
                        .build());
            }
            Object sent = error.get() != null ? error.get() : response;
            byte[] bytes = sent == null || method == HTTPRequest.HTTPMethod.HEAD
                    ? new byte[0]
                    : RESTObjectMapper.mapper().writeValueAsBytes(sent);
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(
                    error.get() != null ? error.get().code() : bytes.length == 0 ? 204 : 200,
                    bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    private static Map<String, String> query(HttpExchange exchange) {
        return Stream.ofNullable(exchange.getRequestURI().getRawQuery())
                .flatMap(query -> Stream.of(query.split("&")))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], StandardCharsets.UTF_8)));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
