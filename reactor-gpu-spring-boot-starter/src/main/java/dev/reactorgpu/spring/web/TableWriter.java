package dev.reactorgpu.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.stream.ArrowEncoder;
import dev.reactorgpu.io.internal.stream.CsvEncoder;
import dev.reactorgpu.io.internal.stream.EventEncoder;
import dev.reactorgpu.io.internal.stream.JsonEncoder;
import dev.reactorgpu.io.internal.stream.TableEncoder;
import dev.reactorgpu.io.internal.stream.TableStreams;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.spring.internal.GpuProperties;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.EncodingException;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.http.MediaType;
import org.springframework.http.ReactiveHttpOutputMessage;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.NotAcceptableStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The terminal of a pipeline whose tables become an HTTP body. It asks for a table when the last one has been taken. */
final class TableWriter implements HttpMessageWriter<GpuTable> {
    private record Format(MediaType type, Supplier<TableEncoder> encoder) {}

    private final PipelineLimiter limiter;

    private final List<Format> formats;

    TableWriter(PipelineLimiter limiter, GpuProperties.Web settings) {
        this.limiter = limiter;

        formats = List.of(
                new Format(GpuCodecs.ARROW_STREAM, ArrowEncoder::new),
                new Format(MediaType.APPLICATION_NDJSON, JsonEncoder::lines),
                new Format(MediaType.APPLICATION_JSON, JsonEncoder::array),
                new Format(new MediaType("text", "csv", UTF_8), () -> new CsvEncoder(settings.csvEscapeFormulas())),
                new Format(MediaType.TEXT_EVENT_STREAM, EventEncoder::new));
    }

    @Override
    public List<MediaType> getWritableMediaTypes() {
        return formats.stream().map(Format::type).toList();
    }

    /** Claims every media type, or a general codec would write each handle as an empty object and leave it open. */
    @Override
    public boolean canWrite(ResolvableType elementType, @Nullable MediaType mediaType) {
        return elementType.toClass() == GpuTable.class;
    }

    @Override
    public Mono<Void> write(
            Publisher<? extends GpuTable> tables,
            ResolvableType elementType,
            @Nullable MediaType mediaType,
            ReactiveHttpOutputMessage message,
            Map<String, Object> hints) {
        boolean server = message instanceof ServerHttpResponse;
        Format format = formats.stream()
                .filter(candidate -> mediaType == null || mediaType.isCompatibleWith(candidate.type()))
                .findFirst()
                .orElse(null);
        if (format == null) {
            return Mono.error(
                    server
                            ? new NotAcceptableStatusException(getWritableMediaTypes())
                            : new EncodingException("Tables cannot be sent as " + mediaType + ". Use one of "
                                    + getWritableMediaTypes() + "."));
        }
        message.getHeaders().setContentType(format.type());
        Flux<byte[]> chunks = TableStreams.encode(Flux.from(tables), format.encoder());
        if (server) {
            chunks = limiter.limit(chunks);
        }
        DataBufferFactory buffers = message.bufferFactory();
        // Without a flush, a servlet container would keep an event until more follow.
        return format.type().equals(MediaType.TEXT_EVENT_STREAM)
                ? message.writeAndFlushWith(Heartbeats.among(chunks).map(chunk -> Mono.just(buffers.wrap(chunk))))
                : message.writeWith(chunks.map(buffers::wrap));
    }
}
