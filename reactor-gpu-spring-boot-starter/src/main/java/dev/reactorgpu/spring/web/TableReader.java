package dev.reactorgpu.spring.web;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.io.internal.arrow.ArrowStreams;
import dev.reactorgpu.io.internal.json.JsonStreams;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.stream.TooLargeException;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.spring.internal.GpuProperties;
import dev.reactorgpu.spring.internal.Stalls;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.DecodingException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ReactiveHttpInputMessage;
import org.springframework.http.codec.HttpMessageReader;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.UnsupportedMediaTypeStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The source of a pipeline whose tables come from an HTTP body. A table is made only when one was requested. */
final class TableReader implements HttpMessageReader<GpuTable> {
    private static final List<MediaType> ARROW = List.of(GpuCodecs.ARROW_STREAM, GpuCodecs.ARROW_FILE);

    private final GpuContext gpu;
    private final PipelineLimiter limiter;
    private final GpuProperties.Web settings;

    TableReader(GpuContext gpu, PipelineLimiter limiter, GpuProperties.Web settings) {
        this.gpu = gpu;
        this.limiter = limiter;
        this.settings = settings;
    }

    @Override
    public List<MediaType> getReadableMediaTypes() {
        return List.of(GpuCodecs.ARROW_STREAM, GpuCodecs.ARROW_FILE, MediaType.APPLICATION_NDJSON);
    }

    /** Claims every media type, or a general codec would try to make a handle from JSON. */
    @Override
    public boolean canRead(ResolvableType elementType, @Nullable MediaType mediaType) {
        return elementType.toClass() == GpuTable.class;
    }

    @Override
    public Flux<GpuTable> read(
            ResolvableType elementType, ReactiveHttpInputMessage message, Map<String, Object> hints) {
        return Flux.deferContextual(context -> read(
                        message, context.<TableBody>getOrEmpty(TableBody.class).orElse(TableBody.defaults())))
                .contextWrite(ContextBoundary::enter);
    }

    private Flux<GpuTable> read(ReactiveHttpInputMessage message, TableBody body) {
        Flux<byte[]> chunks =
                message.getBody().map(TableReader::consume).doOnDiscard(DataBuffer.class, DataBufferUtils::release);
        HttpHeaders headers = message.getHeaders();
        MediaType type = headers.getContentType();
        boolean readable = isArrow(type) || isJsonLines(type);
        if (!(message instanceof ServerHttpRequest)) {
            // Cancelling the body gives the connection up.
            return readable
                    ? decode(chunks, headers, body, SizeLimit.NONE)
                    : chunks.take(1)
                            .then()
                            .as(Concat.then(Flux.error(new DecodingException("Tables are read from "
                                    + getReadableMediaTypes() + ", but the response is " + type + "."))));
        }
        if (!readable) {
            return Flux.error(new UnsupportedMediaTypeStatusException(type, getReadableMediaTypes()));
        }
        long most = settings.maxRequestSize().toBytes();
        SizeLimit total = body.isUnlimited || most == GpuProperties.Web.UNLIMITED
                ? SizeLimit.NONE
                : new SizeLimit("reactor-gpu.web.max-request-size", most);
        Flux<GpuTable> tables = decode(bounded(chunks, headers.getContentLength(), total), headers, body, total);
        return limiter.limit(tables)
                .contextWrite(Stalls::patient)
                .onErrorMap(DecodingException.class, e -> status(HttpStatus.BAD_REQUEST, e))
                .onErrorMap(DataBufferLimitException.class, e -> status(HttpStatus.CONTENT_TOO_LARGE, e));
    }

    private static boolean isArrow(@Nullable MediaType type) {
        return ARROW.stream().anyMatch(arrow -> arrow.isCompatibleWith(type));
    }

    /** Text in another charset could pass for other text in UTF-8. */
    private static boolean isJsonLines(@Nullable MediaType type) {
        return type != null
                && MediaType.APPLICATION_NDJSON.isCompatibleWith(type)
                && (type.getCharset() == null || UTF_8.equals(type.getCharset()) || US_ASCII.equals(type.getCharset()));
    }

    @Override
    public Mono<GpuTable> readMono(
            ResolvableType elementType, ReactiveHttpInputMessage message, Map<String, Object> hints) {
        return Mono.error(new IllegalStateException("A body can hold many tables. Read it as Flux<GpuTable>."));
    }

    private Flux<GpuTable> decode(Flux<byte[]> chunks, HttpHeaders headers, TableBody body, SizeLimit total) {
        SizeLimit batch = new SizeLimit(
                "reactor-gpu.web.max-batch-size", settings.maxBatchSize().toBytes());
        BodyOptions options = new BodyOptions(body.declared, batch, total);
        Flux<GpuTable> tables;
        if (isArrow(headers.getContentType())) {
            tables = ArrowStreams.decode(gpu, chunks, options);
        } else if (body.declared == null && headers.getContentLength() >= 0) {
            // The same body then always gets the same columns, however it arrives.
            tables = JsonStreams.decode(gpu, chunks, options);
        } else {
            tables = JsonStreams.decodePromptly(gpu, chunks, options);
        }
        return tables.onErrorMap(
                        InvalidInputException.class, e -> new DecodingException(String.valueOf(e.getMessage()), e))
                .onErrorMap(TooLargeException.class, e -> new DataBufferLimitException(String.valueOf(e.getMessage())));
    }

    /** Limits the bytes that arrive, and the time between them. */
    private Flux<byte[]> bounded(Flux<byte[]> chunks, long declaredBytes, SizeLimit limit) {
        return Flux.defer(() -> {
            limit.require("The body", declaredBytes);
            LongConsumer received = limit.counter("The body");
            return Stalls.ofSender(
                            chunks,
                            settings.stallTimeout(),
                            reason -> new ResponseStatusException(HttpStatus.REQUEST_TIMEOUT, reason))
                    .doOnNext(chunk -> received.accept(chunk.length));
        });
    }

    private static byte[] consume(DataBuffer buffer) {
        try {
            byte[] bytes = new byte[buffer.readableByteCount()];
            buffer.read(bytes);
            return bytes;
        } finally {
            DataBufferUtils.release(buffer);
        }
    }

    private static ResponseStatusException status(HttpStatus status, RuntimeException cause) {
        return new ResponseStatusException(status, cause.getMessage(), cause);
    }
}
