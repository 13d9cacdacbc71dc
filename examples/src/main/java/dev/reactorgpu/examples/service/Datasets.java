package dev.reactorgpu.examples.service;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.sql.SqlException;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The folders directly below the root. Sources and sinks take globs and {@code s3://} addresses and follow links, so a
 * name from a request reaches them only through this class.
 */
final class Datasets {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

    /** A dataset, and the files that it had when it was looked at. */
    record Found(Path folder, Set<FileState> files) {
        ParquetSource source() {
            return ParquetSource.of(folder);
        }
    }

    record FileState(Path path, long size, FileTime modified) {}

    private final Path root;

    Datasets(String folder) throws IOException {
        if (folder.isBlank()) {
            throw new IllegalArgumentException("Set service.root to the folder that holds the datasets.");
        }
        Path given = Path.of(folder);
        root = (Files.isDirectory(given) ? given : Files.createDirectories(given)).toRealPath();
        if (WILDCARD.matcher(root.toString()).find()) {
            throw new IllegalArgumentException("service.root must not contain *, ?, [ or {, but is " + root + ".");
        }
    }

    boolean isEmpty() throws IOException {
        return entries().isEmpty();
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> entries = Files.list(root)) {
            return entries.toList();
        }
    }

    /** The names of the folders that a request could name. It signals on a thread that may block. */
    Flux<String> names() {
        return Mono.fromCallable(this::entries)
                .flatMapIterable(entries -> entries)
                .filter(Files::isDirectory)
                .map(folder -> folder.getFileName().toString())
                .filter(NAME.asMatchPredicate())
                .subscribeOn(Schedulers.boundedElastic());
    }

    Mono<ParquetSource> source(String name) {
        return find(name).map(Found::source);
    }

    Mono<Found> find(String name) {
        return walk(name)
                .filter(found -> Files.isDirectory(found.folder()))
                .switchIfEmpty(Mono.error(
                        () -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no dataset " + name + ".")));
    }

    Mono<ParquetSink> sink(String name) {
        return walk(name).map(found -> ParquetSink.to(found.folder()));
    }

    /** Makes a 422 of a failure that says the request does not suit the data, and keeps the root's path out of it. */
    Throwable explain(Throwable failure) {
        boolean unsuitable = failure instanceof DatasetException
                || failure instanceof SqlException
                || failure instanceof IllegalArgumentException
                || failure.getClass() == GpuException.class;
        String reason = String.valueOf(failure.getMessage()).replace(root + "/", "");
        return unsuitable ? new ResponseStatusException(HttpStatus.UNPROCESSABLE_CONTENT, reason, failure) : failure;
    }

    private Mono<Found> walk(String name) {
        if (!NAME.matcher(name).matches()) {
            return Mono.error(new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "A dataset's name has up to 64 letters, digits, - and _, and begins with a letter or a digit."));
        }
        Path folder = root.resolve(name);
        return Mono.fromCallable(() -> {
                    LinkGuard guard = new LinkGuard(name);
                    return new Found(Files.walkFileTree(folder, guard), guard.files);
                })
                .subscribeOn(Schedulers.boundedElastic());
    }

    /** Requests cannot make links, so looking before each use is enough against them. */
    private static final class LinkGuard extends SimpleFileVisitor<Path> {
        private final String name;
        private final Set<FileState> files = new HashSet<>();

        LinkGuard(String name) {
            this.name = name;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isRegularFile()) {
                throw new ResponseStatusException(
                        HttpStatus.FORBIDDEN, "Dataset " + name + " has a symbolic link or a special file.");
            }
            files.add(new FileState(file, attributes.size(), attributes.lastModifiedTime()));
            return FileVisitResult.CONTINUE;
        }

        /** The dataset may be new, and a writer may remove its staged files during the walk. */
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            return failure instanceof NoSuchFileException
                    ? FileVisitResult.CONTINUE
                    : super.visitFileFailed(file, failure);
        }
    }
}
