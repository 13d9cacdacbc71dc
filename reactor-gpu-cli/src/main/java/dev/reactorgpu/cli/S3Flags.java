package dev.reactorgpu.cli;

import dev.reactorgpu.io.S3Options;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach S3. */
final class S3Flags {
    @Option(names = "--s3-endpoint", paramLabel = "URL", description = "Another server than AWS's.")
    @Nullable
    URI endpoint;

    @Option(
            names = "--s3-region",
            paramLabel = "REGION",
            description = "The region. Credentials come from AWS's usual sources.")
    @Nullable
    String region;

    @Option(names = "--s3-path-style", description = "Put the bucket in the path instead of the host name.")
    boolean pathStyle;

    @Option(names = "--s3-anonymous", description = "Send no credentials, for a public bucket.")
    boolean anonymous;

    S3Options options() {
        S3Options options = pathStyle ? S3Options.defaults().pathStyle() : S3Options.defaults();
        options = endpoint == null ? options : options.endpoint(endpoint);
        options = anonymous ? options.anonymous() : options;
        return region == null ? options : options.region(region);
    }

    /** The same, as the properties of an Iceberg catalog. */
    Map<String, String> asCatalogProperties() {
        Map<String, String> properties =
                new HashMap<>(Map.of("s3.path-style-access", "" + pathStyle, "s3.anonymous", "" + anonymous));
        Optional.ofNullable(endpoint).ifPresent(given -> properties.put("s3.endpoint", given.toString()));
        Optional.ofNullable(region).ifPresent(given -> properties.put("client.region", given));
        return properties;
    }
}
