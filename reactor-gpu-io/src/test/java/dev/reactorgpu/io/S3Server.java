package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.URI;
import java.util.List;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/** A fresh prefix on the server on loopback whose port is in {@code REACTOR_GPU_TEST_S3_PORT}. {@code .ci/with-s3} starts one. */
public final class S3Server implements AutoCloseable {
    static final String BUCKET = "test";

    final String prefix = UUID.randomUUID().toString();
    public final String root = "s3://" + BUCKET + "/" + prefix;
    final URI endpoint;
    final S3AsyncClient client;

    /** Skips the test if there is no server. */
    public S3Server() {
        assumeTrue(System.getenv("REACTOR_GPU_TEST_S3_PORT") != null, "There is no S3 server");
        endpoint = URI.create("http://127.0.0.1:" + System.getenv("REACTOR_GPU_TEST_S3_PORT"));
        client = S3AsyncClient.builder()
                .endpointOverride(endpoint)
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test-secret")))
                .build();
        if (client.listBuckets().join().buckets().isEmpty()) {
            client.createBucket(request -> request.bucket(BUCKET)).join();
        }
    }

    public S3Options options() {
        return S3Options.defaults()
                .endpoint(endpoint)
                .region("us-east-1")
                .pathStyle()
                .credentials("test", "test-secret", null);
    }

    List<MultipartUpload> uploads() {
        return client.listMultipartUploads(request -> request.bucket(BUCKET).prefix(prefix))
                .join()
                .uploads();
    }

    /** Fails the test if an upload was left open. */
    @Override
    public void close() {
        try (client) {
            assertThat(uploads()).isEmpty();
        }
    }
}
