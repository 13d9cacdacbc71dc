package dev.reactorgpu.iceberg.internal.catalog;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.S3Settings;
import java.net.URI;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsStorageCredentials;

/** Translates Iceberg's locations and properties for the storage layer. */
public final class TableStorage {
    private static final Pattern FILE_SCHEME = Pattern.compile("^file:(//(localhost)?)?/*(?=/)");

    private TableStorage() {}

    /** Unlike a URI, a location has no escapes: a percent sign in it is part of the name. */
    public static String path(String location) {
        return Locations.normalize(
                FILE_SCHEME.matcher(location).replaceFirst("").replaceFirst("^s3n://", "s3://"));
    }

    /** What a table's own file I/O was told about S3, such as the credentials that its catalog hands out. */
    public static S3Settings settings(FileIO io) {
        Map<String, String> properties = new HashMap<>();
        try {
            properties.putAll(io.properties());
        } catch (UnsupportedOperationException hasNone) {
            return S3Settings.DEFAULTS;
        }
        if (io instanceof SupportsStorageCredentials vended) {
            vended.credentials().stream()
                    .filter(credential -> credential.prefix().startsWith("s3"))
                    .max(Comparator.comparingInt(
                            credential -> credential.prefix().length()))
                    .ifPresent(credential -> properties.putAll(credential.config()));
        }
        return settings(properties);
    }

    private static S3Settings settings(Map<String, String> properties) {
        if (Boolean.parseBoolean(properties.get("s3.remote-signing-enabled"))) {
            throw new DatasetException(
                    "The catalog asks for s3.remote-signing-enabled, which is not supported. Let it vend credentials.");
        }
        String endpoint = properties.get("s3.endpoint");
        String id = properties.get("s3.access-key-id");
        String secret = properties.get("s3.secret-access-key");
        if ((id == null) != (secret == null)) {
            throw new DatasetException("Set both s3.access-key-id and s3.secret-access-key, or neither.");
        }
        return new S3Settings(
                endpoint == null ? null : URI.create(endpoint),
                properties.getOrDefault("client.region", properties.get("s3.region")),
                Boolean.parseBoolean(properties.get("s3.path-style-access")),
                id == null || secret == null
                        ? null
                        : new S3Settings.StaticCredentials(id, secret, properties.get("s3.session-token")),
                Boolean.parseBoolean(properties.get("s3.anonymous")));
    }
}
