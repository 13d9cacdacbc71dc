package dev.reactorgpu.spring.web;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.spring.PipelineLimiter;
import dev.reactorgpu.spring.internal.GpuProperties;
import org.springframework.boot.http.codec.CodecCustomizer;
import org.springframework.http.MediaType;
import org.springframework.http.codec.CodecConfigurer;

/**
 * The codecs for {@code Flux<GpuTable>}. Spring Boot applies this bean to the server and to its {@code WebClient.Builder}.
 * For a builder of your own, call {@code builder.codecs(gpuCodecs::customize)}.
 */
public final class GpuCodecs implements CodecCustomizer {
    public static final String ARROW_STREAM_VALUE = "application/vnd.apache.arrow.stream";
    public static final MediaType ARROW_STREAM = MediaType.valueOf(ARROW_STREAM_VALUE);
    static final MediaType ARROW_FILE = MediaType.valueOf("application/vnd.apache.arrow.file");

    private final TableReader reader;
    private final TableWriter writer;

    GpuCodecs(GpuContext gpu, PipelineLimiter limiter, GpuProperties.Web settings) {
        reader = new TableReader(gpu, limiter, settings);
        writer = new TableWriter(limiter, settings);
    }

    @Override
    public void customize(CodecConfigurer configurer) {
        configurer.customCodecs().register(reader);
        configurer.customCodecs().register(writer);
    }
}
