package dev.reactorgpu.io.internal.storage;

import ai.rapids.cudf.Range;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Parallel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/** S3 and servers like it. A staged file is a multipart upload to its final key, and publishing completes it. */
final class S3Storage implements Storage {
    private static final Logger LOG = LoggerFactory.getLogger(S3Storage.class);
    private static final int ABORTS_AT_ONCE = 8;
    private static final int LOOKUPS_AT_ONCE = 16;

    private final S3Calls s3;
    private final S3Settings settings;

    private S3Storage(S3Settings settings) {
        this.settings = settings;
        s3 = new S3Calls(settings);
    }

    static Storage open(S3Settings settings) {
        return new S3Storage(settings);
    }

    @Override
    public @Nullable StoredFile find(String path) {
        S3Calls.Address address = S3Calls.Address.of(path);
        if (address.key().isEmpty()) {
            return null;
        }
        try {
            HeadObjectResponse head = s3.call(
                    "read",
                    path,
                    client -> client.headObject(request -> request.bucket(address.bucket())
                            .key(address.key())
                            .overrideConfiguration(s3.credentials())));
            boolean folder = head.contentLength() == 0
                    && String.valueOf(head.contentType()).contains("directory");
            return folder
                    ? null
                    : new StoredFile(
                            path, head.contentLength(), head.lastModified().toEpochMilli(), head.eTag(), false);
        } catch (DatasetException e) {
            if (S3Calls.statusOf(e) == 404) {
                return null;
            } else if (isDenied(e)) {
                return findByListing(path);
            }
            throw e;
        }
    }

    /** AWS answers 403 for a missing object too, unless the caller may list the whole bucket. */
    private @Nullable StoredFile findByListing(String path) {
        S3Calls.Address address = S3Calls.Address.of(path);
        return s3
                .call(
                        "read",
                        path,
                        client -> client.listObjectsV2(request -> request.bucket(address.bucket())
                                .prefix(address.key())
                                .maxKeys(1)
                                .overrideConfiguration(s3.credentials())))
                .contents()
                .stream()
                .filter(object -> object.key().equals(address.key()))
                .map(object -> stored(address, object))
                .findFirst()
                .orElse(null);
    }

    private static StoredFile stored(S3Calls.Address place, S3Object object) {
        return new StoredFile(
                Locations.S3 + place.bucket() + "/" + object.key(),
                object.size(),
                object.lastModified().toEpochMilli(),
                object.eTag(),
                false);
    }

    @Override
    public List<StoredFile> list(String folder, Predicate<String> enter) {
        return listPages(folder, null, enter);
    }

    @Override
    public List<StoredFile> listShallow(String folder) {
        return listPages(folder, "/", inner -> true);
    }

    private List<StoredFile> listPages(String folder, @Nullable String delimiter, Predicate<String> enter) {
        S3Calls.Address address = S3Calls.Address.of(folder);
        List<StoredFile> files = new ArrayList<>();
        ListObjectsV2Request.Builder request = ListObjectsV2Request.builder()
                .bucket(address.bucket())
                .prefix(address.prefix())
                .delimiter(delimiter)
                .overrideConfiguration(s3.credentials());
        String skipped = null;
        while (true) {
            ListObjectsV2Response page = s3.call("list", folder, client -> client.listObjectsV2(request.build()));
            page.contents().stream()
                    .filter(object -> !object.key().endsWith("/"))
                    .forEach(object -> files.add(stored(address, object)));
            if (page.nextContinuationToken() == null
                    || page.nextContinuationToken().isEmpty()) {
                return files;
            }
            String log = files.isEmpty() ? null : unwantedLogAround(files.get(files.size() - 1), folder, enter);
            if (log == null || log.equals(skipped)) {
                request.startAfter(null).continuationToken(page.nextContinuationToken());
            } else {
                skipped = log;
                request.continuationToken(null)
                        .startAfter(S3Calls.Address.of(log).key() + "/~");
            }
        }
    }

    /** A commit log can fill many pages. All names in it sort before a tilde. */
    private static @Nullable String unwantedLogAround(StoredFile file, String folder, Predicate<String> enter) {
        String name = "/" + ReplacedFiles.LOG_FOLDER;
        int at = file.path().indexOf(name + "/", folder.length());
        String log = at < 0 ? null : file.path().substring(0, at) + name;
        return log == null || enter.test(log) ? null : log;
    }

    @Override
    public void read(StoredFile file, List<Range> ranges) {
        read(Map.of(file, ranges));
    }

    @Override
    public void read(Map<StoredFile, List<Range>> files) {
        Map<StoredFile, StoredFile> moved = new ConcurrentHashMap<>();
        while (true) {
            try {
                s3.fetchAll(files.entrySet().stream()
                        .flatMap(file ->
                                RangeRequest.covering(moved.getOrDefault(file.getKey(), file.getKey()), file.getValue())
                                        .stream())
                        .map(this::fetch)
                        .toList());
                return;
            } catch (DatasetException e) {
                int status = S3Calls.statusOf(e);
                if (!(status == 403 || status == 404 || status == 412) || !findMoved(files.keySet(), moved)) {
                    throw e;
                }
            }
        }
    }

    /** Returns whether it found any more. */
    private boolean findMoved(Set<StoredFile> files, Map<StoredFile, StoredFile> moved) {
        int before = moved.size();
        Parallel.forEach(
                List.copyOf(files),
                LOOKUPS_AT_ONCE,
                file -> moved.computeIfAbsent(file, unused -> ReplacedFiles.find(this, file)));
        return moved.size() > before;
    }

    /** The SDK's threads never see the target, so a late attempt cannot write to memory that has been freed. */
    private S3Calls.Fetch fetch(RangeRequest range) {
        StoredFile file = range.file();
        S3Calls.Address address = S3Calls.Address.of(file.path());
        return new S3Calls.Fetch(
                file.path(),
                range.length(),
                client -> client.getObject(
                        request -> request.bucket(address.bucket())
                                .key(address.key())
                                .range("bytes=" + range.offset() + "-" + (range.offset() + range.length() - 1))
                                .ifMatch(file.version().isEmpty() ? null : file.version())
                                .overrideConfiguration(s3.credentials()),
                        AsyncResponseTransformer.toBytes()),
                range::fill);
    }

    @Override
    public void put(String path, byte[] bytes, String scratch) {
        S3Calls.Address address = S3Calls.Address.of(path);
        s3.call(
                "write",
                path,
                client -> client.putObject(
                        request -> request.bucket(address.bucket())
                                .key(address.key())
                                .contentMD5(S3Calls.checksum(bytes))
                                .overrideConfiguration(s3.credentials()),
                        AsyncRequestBody.fromBytesUnsafe(bytes)));
    }

    @Override
    public void touch(String path) {
        put(path, new byte[0], path);
    }

    @Override
    public void delete(String path) {
        S3Calls.Address address = S3Calls.Address.of(path);
        s3.call(
                "delete",
                path,
                client -> client.deleteObject(request ->
                        request.bucket(address.bucket()).key(address.key()).overrideConfiguration(s3.credentials())));
    }

    @Override
    public Staged stage(String path, String stagingFolder, SpillStore buffers) {
        return new S3Upload(s3, path, buffers);
    }

    @Override
    public Pending stageEmpty(String path, String stagingFolder) {
        return new S3Upload(s3, path, null).finish();
    }

    @Override
    public void publish(Pending file, String stagingFolder) {
        try {
            S3Upload.complete(s3, file);
        } catch (DatasetException e) {
            // An earlier attempt, or an earlier process, may have completed it.
            if (find(file.path()) == null) {
                throw e;
            }
        }
    }

    @Override
    public void discardStaged(String root, String stagingFolder) {
        S3Calls.Address address = S3Calls.Address.of(root);
        String writer = Locations.name(stagingFolder);
        List<MultipartUpload> uploads = new ArrayList<>();
        try {
            s3.call(
                    "list the uploads to",
                    root,
                    client -> client.listMultipartUploadsPaginator(request -> request.bucket(address.bucket())
                                    .prefix(address.prefix())
                                    .overrideConfiguration(s3.credentials()))
                            .subscribe(page -> uploads.addAll(page.uploads())));
        } catch (DatasetException e) {
            if (!isDenied(e)) {
                throw e;
            }
            LOG.warn("Unfinished uploads to {} cannot be aborted without s3:ListBucketMultipartUploads.", root);
        }
        uploads.removeIf(upload -> !Locations.name(upload.key()).contains(writer));
        Parallel.forEach(
                uploads,
                ABORTS_AT_ONCE,
                upload -> s3.call(
                        "abort an upload to",
                        root,
                        client -> client.abortMultipartUpload(request -> request.bucket(address.bucket())
                                .key(upload.key())
                                .uploadId(upload.uploadId())
                                .overrideConfiguration(s3.credentials()))));
    }

    @Override
    public void syncFolder(String folder) {}

    @Override
    public boolean removeIfEmpty(String folder) {
        return false;
    }

    @Override
    public String identify(String folder) {
        return settings.endpoint() + " " + folder;
    }

    @Override
    public boolean isDenied(DatasetException failure) {
        return S3Calls.statusOf(failure) == 403;
    }

    /** Equal storages can share a batch of reads. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof S3Storage storage && settings.equals(storage.settings);
    }

    @Override
    public int hashCode() {
        return settings.hashCode();
    }
}
