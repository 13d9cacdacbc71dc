package dev.reactorgpu.io.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpConfigurationOption;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.async.SdkAsyncHttpService;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3AsyncClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.AttributeMap;
import software.amazon.awssdk.utils.Md5Utils;

/** Makes S3 requests with bounded retries and time-outs, and waits for them. */
final class S3Calls {
    private static final int ATTEMPTS = 4;

    private static final java.time.Duration ATTEMPT_TIMEOUT = java.time.Duration.ofMinutes(5);
    /** Clients are costly and thread-safe, so there is one for each endpoint. Credentials go with each request. */
    private static final Map<S3Settings, S3AsyncClient> CLIENTS = new ConcurrentHashMap<>();

    private static final int CONNECTIONS = 256;
    /**
     * A request takes at least one, so that none times out in the SDK's queue, and more if it is large, so that the bodies in
     * flight take at most 192 MiB of the heap.
     */
    private static final Semaphore SLOTS = new Semaphore(CONNECTIONS, true);

    private static final int SLOT_BYTES = 768 << 10;
    /** For a request of unknown size, such as a part of an upload. */
    private static final int SLOTS_FOR_CALL = 5;

    private final S3AsyncClient client;
    private final AwsRequestOverrideConfiguration credentials;

    /** An object's address. */
    record Address(String bucket, String key) {
        static Address of(String path) {
            String rest = path.substring(Locations.S3.length());
            int slash = rest.indexOf('/');
            return slash < 0 ? new Address(rest, "") : new Address(rest.substring(0, slash), rest.substring(slash + 1));
        }

        String prefix() {
            return key.isEmpty() ? "" : key + "/";
        }
    }

    /** A request for this many bytes of an object, and what to do with them. */
    record Fetch(
            String path,
            int length,
            Function<S3AsyncClient, CompletableFuture<ResponseBytes<GetObjectResponse>>> request,
            Consumer<byte[]> receiver) {
        int slots() {
            return 1 + length / SLOT_BYTES;
        }
    }

    private record Started(Fetch fetch, CompletableFuture<ResponseBytes<GetObjectResponse>> response) {}

    S3Calls(S3Settings settings) {
        try {
            client = CLIENTS.computeIfAbsent(
                    new S3Settings(settings.endpoint(), settings.region(), settings.pathStyle(), null, false),
                    S3Calls::connect);
        } catch (SdkException e) {
            throw new DatasetException("S3 is not set up: " + e.getMessage(), e);
        }
        AwsRequestOverrideConfiguration.Builder override = AwsRequestOverrideConfiguration.builder();
        S3Settings.StaticCredentials keys = settings.keys();
        if (keys != null) {
            override.credentialsProvider(StaticCredentialsProvider.create(
                    keys.sessionToken() == null
                            ? AwsBasicCredentials.create(keys.id(), keys.secret())
                            : AwsSessionCredentials.create(keys.id(), keys.secret(), keys.sessionToken())));
        } else if (settings.anonymous()) {
            override.credentialsProvider(AnonymousCredentialsProvider.create());
        }
        credentials = override.build();
    }

    private static S3AsyncClient connect(S3Settings settings) {
        S3AsyncClientBuilder builder = S3AsyncClient.builder()
                .forcePathStyle(settings.pathStyle())
                .region(regionOf(settings))
                .httpClientBuilder(S3Calls::httpClient)
                .crossRegionAccessEnabled(true)
                // Many servers that speak S3 reject the SDK's trailing checksums.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .overrideConfiguration(override -> override.apiCallAttemptTimeout(ATTEMPT_TIMEOUT)
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()));
        if (settings.endpoint() != null) {
            builder.endpointOverride(settings.endpoint());
        }
        return builder.build();
    }

    /** The HTTP client that the SDK would choose, with more than its 50 connections. */
    private static SdkAsyncHttpClient httpClient(AttributeMap defaults) {
        String chosen =
                SdkSystemSetting.ASYNC_HTTP_SERVICE_IMPL.getStringValue().orElse(null);
        return ServiceLoader.load(SdkAsyncHttpService.class, SdkAsyncHttpService.class.getClassLoader()).stream()
                .filter(service -> chosen == null || service.type().getName().equals(chosen))
                .min(Comparator.comparing(service -> !service.type().getName().contains(".netty.")))
                .orElseThrow(() -> SdkClientException.create("the SDK has no asynchronous HTTP client."))
                .get()
                .createAsyncHttpClientFactory()
                .buildWithDefaults(defaults.toBuilder()
                        .put(SdkHttpConfigurationOption.MAX_CONNECTIONS, CONNECTIONS)
                        .build());
    }

    /** Any region will do to begin with, since AWS says where a bucket is. */
    private static Region regionOf(S3Settings settings) {
        try {
            return settings.region() != null
                    ? Region.of(settings.region())
                    : new DefaultAwsRegionProviderChain().getRegion();
        } catch (SdkClientException noneIsSet) {
            return Region.US_EAST_1;
        }
    }

    /** For {@code Content-MD5}, which unlike the newer checksums every server accepts. */
    static String checksum(byte[] body) {
        return Md5Utils.md5AsBase64(body);
    }

    AwsRequestOverrideConfiguration credentials() {
        return credentials;
    }

    <T> T call(String verb, String path, Function<S3AsyncClient, CompletableFuture<T>> request) {
        SLOTS.acquireUninterruptibly(SLOTS_FOR_CALL);
        try {
            return await(verb, path, () -> request.apply(client));
        } finally {
            SLOTS.release(SLOTS_FOR_CALL);
        }
    }

    /** Keeps as many in flight as there are free slots, and delivers the responses in order on the calling thread. */
    void fetchAll(List<Fetch> fetches) {
        Deque<Started> started = new ArrayDeque<>();
        try {
            for (Fetch fetch : fetches) {
                // Only a caller that holds no slots may wait for some.
                while (SLOTS.hasQueuedThreads() || !SLOTS.tryAcquire(fetch.slots())) {
                    if (started.isEmpty()) {
                        SLOTS.acquireUninterruptibly(fetch.slots());
                        break;
                    }
                    deliver(started.remove());
                }
                started.add(new Started(fetch, start(fetch)));
                while (!started.isEmpty() && started.element().response().isDone()) {
                    deliver(started.remove());
                }
            }
            while (!started.isEmpty()) {
                deliver(started.remove());
            }
        } finally {
            for (Started unwanted : started) {
                // A cancel would close its connection, and the SDK would log a warning for each.
                var unused = unwanted.response()
                        .whenComplete((bytes, failure) ->
                                SLOTS.release(unwanted.fetch().slots()));
            }
        }
    }

    private CompletableFuture<ResponseBytes<GetObjectResponse>> start(Fetch fetch) {
        try {
            return fetch.request().apply(client);
        } catch (RuntimeException | Error e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static void deliver(Started started) {
        Fetch fetch = started.fetch();
        try {
            byte[] bytes = await("read", fetch.path(), started::response).asByteArrayUnsafe();
            if (bytes.length != fetch.length()) {
                throw new DatasetException("Cannot read " + fetch.path() + ": the server sent " + bytes.length
                        + " bytes for " + fetch.length() + ".");
            }
            fetch.receiver().accept(bytes);
        } finally {
            SLOTS.release(fetch.slots());
        }
    }

    private static <T> T await(String verb, String path, Supplier<CompletableFuture<T>> response) {
        try {
            return response.get().join();
        } catch (CompletionException | SdkException e) {
            Throwable cause = e instanceof CompletionException ? requireNonNull(e.getCause()) : e;
            String reason = cause instanceof S3Exception refusal && refusal.statusCode() == 412
                    ? "it has changed since it was listed."
                    : cause.getMessage();
            throw new DatasetException("Cannot " + verb + " " + path + ": " + reason, cause);
        }
    }

    /** The HTTP status of a failed call, or 0 if there was none. */
    static int statusOf(DatasetException failure) {
        return failure.getCause() instanceof S3Exception refusal ? refusal.statusCode() : 0;
    }
}
