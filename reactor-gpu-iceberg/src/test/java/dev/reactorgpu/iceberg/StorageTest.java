package dev.reactorgpu.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.iceberg.internal.catalog.StorageFileIO;
import dev.reactorgpu.iceberg.internal.catalog.TableStorage;
import dev.reactorgpu.io.internal.storage.S3Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.io.StorageCredential;
import org.junit.jupiter.api.Test;

class StorageTest {
    @Test
    void aLocationHasNoEscapes() {
        assertThat(Stream.of("file:/a/k=b%2Fc", "file:///a/k=b%2Fc", "file://localhost/a/k=b%2Fc", "/a/k=b%2Fc")
                        .map(TableStorage::path))
                .containsOnly("/a/k=b%2Fc");
        assertThat(Stream.of("s3://b/k", "s3a://b/k", "s3n://b/k").map(TableStorage::path))
                .containsOnly("s3://b/k");
    }

    @Test
    void vendedCredentialsComeBeforeTheCatalogsOwn() {
        StorageFileIO io = new StorageFileIO();
        io.initialize(Map.of("s3.access-key-id", "own", "s3.secret-access-key", "own", "client.region", "eu-west-1"));
        io.setCredentials(List.of(
                StorageCredential.create("gs://bucket/table", Map.of("s3.access-key-id", "other")),
                StorageCredential.create(
                        "s3://bucket",
                        Map.of(
                                "s3.access-key-id",
                                "id",
                                "s3.secret-access-key",
                                "secret",
                                "s3.session-token",
                                "token"))));
        assertThat(TableStorage.settings(io))
                .isEqualTo(new S3Settings(
                        null, "eu-west-1", false, new S3Settings.StaticCredentials("id", "secret", "token"), false));

        io.initialize(Map.of("s3.remote-signing-enabled", "true"));
        assertThatThrownBy(() -> TableStorage.settings(io)).hasMessageContaining("s3.remote-signing-enabled");
    }
}
