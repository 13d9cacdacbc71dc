package dev.reactorgpu.io;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.storage.S3Settings;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to reach S3. What is not set here comes from the AWS SDK's usual sources, such as the environment. Immutable. */
public final class S3Options {
    final S3Settings settings;

    private S3Options(S3Settings settings) {
        this.settings = settings;
    }

    public static S3Options defaults() {
        return new S3Options(S3Settings.DEFAULTS);
    }

    public S3Options endpoint(URI endpoint) {
        return new S3Options(new S3Settings(
                requireNonNull(endpoint),
                settings.region(),
                settings.pathStyle(),
                settings.keys(),
                settings.anonymous()));
    }

    public S3Options region(String region) {
        return new S3Options(new S3Settings(
                settings.endpoint(),
                requireNonNull(region),
                settings.pathStyle(),
                settings.keys(),
                settings.anonymous()));
    }

    /** Puts the bucket in the path instead of the host name, as most other servers want it. */
    public S3Options pathStyle() {
        return new S3Options(
                new S3Settings(settings.endpoint(), settings.region(), true, settings.keys(), settings.anonymous()));
    }

    /** The session token is null for long-term keys. */
    public S3Options credentials(String accessKeyId, String secretAccessKey, @Nullable String sessionToken) {
        S3Settings.StaticCredentials keys = new S3Settings.StaticCredentials(
                requireNonNull(accessKeyId), requireNonNull(secretAccessKey), sessionToken);
        return new S3Options(new S3Settings(settings.endpoint(), settings.region(), settings.pathStyle(), keys, false));
    }

    /** Sends no credentials, for a public bucket. */
    public S3Options anonymous() {
        return new S3Options(new S3Settings(settings.endpoint(), settings.region(), settings.pathStyle(), null, true));
    }

    /** It never shows a secret. */
    @Override
    public String toString() {
        return "S3Options[endpoint " + Objects.toString(settings.endpoint(), "default") + ", region "
                + Objects.toString(settings.region(), "default") + (settings.pathStyle() ? ", path style" : "")
                + (settings.anonymous() ? ", anonymous" : "")
                + (settings.keys() == null ? "" : ", key " + settings.keys().id()) + "]";
    }
}
