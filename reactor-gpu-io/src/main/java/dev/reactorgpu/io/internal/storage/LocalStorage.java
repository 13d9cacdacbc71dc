package dev.reactorgpu.io.internal.storage;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.Range;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.observe.OpenFiles;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A POSIX file system. It needs only an atomic rename: no locks, hard links or direct I/O. */
public final class LocalStorage implements Storage {
    /** The JDK copies a heap buffer through a direct one of the same size, which each thread then keeps. */
    private static final int LARGEST_HEAP_READ = 1 << 20;

    private static final int CREATE_ATTEMPTS = 10;
    private static final int PART_BYTES = 8 << 20;
    private static final int THREADS_IN_READ = 4;
    private static final Semaphore LARGE_READS = new Semaphore(Math.max(2, Threads.cores() / 5), true);

    private interface FileAction<T> {
        T apply(Path path) throws IOException;
    }

    private static <T> T attempt(String verb, String path, FileAction<T> action) {
        try {
            return action.apply(LocalPaths.toPath(path));
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            String reason = e instanceof NoSuchFileException
                    ? "it does not exist"
                    : e instanceof AccessDeniedException
                            ? "permission denied"
                            : e instanceof FileAlreadyExistsException
                                    ? e.getMessage() + " is in the way"
                                    : e.getMessage();
            throw new DatasetException("Cannot " + verb + " " + path + ": " + reason + ".", e);
        }
    }

    @Override
    public @Nullable StoredFile find(String path) {
        Optional<StoredFile> found = attempt("read", path, file -> {
            try {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                return attributes.isDirectory() ? Optional.empty() : Optional.of(stored(file, attributes, false));
            } catch (FileSystemException e) {
                if (e instanceof AccessDeniedException) {
                    throw e;
                }
                return Optional.empty();
            }
        });
        return found.orElse(null);
    }

    private static StoredFile stored(Path file, BasicFileAttributes attributes, boolean behindLink) {
        FileTime time = attributes.lastModifiedTime();
        return new StoredFile(
                LocalPaths.toText(file),
                attributes.size(),
                time.toMillis(),
                Long.toString(time.to(java.util.concurrent.TimeUnit.NANOSECONDS)),
                behindLink);
    }

    @Override
    public List<StoredFile> list(String folder, Predicate<String> enter) {
        return attempt("list", folder, root -> {
            FileCollector lister = new FileCollector(root, enter);
            if (Files.isDirectory(root)) {
                Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, lister);
            }
            return lister.files;
        });
    }

    private static final class FileCollector extends SimpleFileVisitor<Path> {
        private final List<StoredFile> files = new ArrayList<>();
        private final Deque<Path> links = new ArrayDeque<>();
        private final Path root;
        private final Predicate<String> enter;

        FileCollector(Path root, Predicate<String> enter) {
            this.root = root;
            this.enter = enter;
        }

        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            if (folder.equals(root)) {
                return FileVisitResult.CONTINUE;
            } else if (!enter.test(LocalPaths.toText(folder))) {
                return FileVisitResult.SKIP_SUBTREE;
            } else if (Files.isSymbolicLink(folder)) {
                links.push(folder);
            }
            return FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException failure) throws IOException {
            links.remove(folder);
            return failure == null ? FileVisitResult.CONTINUE : visitFileFailed(folder, failure);
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            files.add(stored(file, attributes, !links.isEmpty()));
            return FileVisitResult.CONTINUE;
        }

        /** A writer may remove an entry during the walk, and a folder that is skipped anyway need not be readable. */
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            if (failure instanceof NoSuchFileException
                    || (!file.equals(root) && Files.isDirectory(file) && !enter.test(LocalPaths.toText(file)))) {
                return FileVisitResult.CONTINUE;
            }
            throw new IOException(failure.toString(), failure);
        }
    }

    @Override
    public List<StoredFile> listShallow(String folder) {
        return list(folder, inner -> false);
    }

    /** It does not look at each file, which might have been deleted by then. */
    @Override
    public List<String> names(String folder) {
        return attempt("list", folder, path -> {
            if (!Files.isDirectory(path)) {
                return List.of();
            }
            try (Stream<Path> entries = Files.list(path)) {
                return entries.map(entry -> Locations.name(LocalPaths.toText(entry)))
                        .toList();
            } catch (NoSuchFileException removedMeanwhile) {
                return List.of();
            }
        });
    }

    @Override
    public void read(StoredFile file, List<Range> ranges) {
        try {
            readInPlace(file, ranges);
        } catch (DatasetException e) {
            StoredFile kept = ReplacedFiles.find(this, file);
            if (kept == null) {
                throw e;
            }
            readInPlace(kept, ranges);
        }
    }

    private void readInPlace(StoredFile file, List<Range> ranges) {
        attempt("read", file.path(), path -> {
            OpenFiles.use(FileChannel.open(path), channel -> {
                if (!isUnchanged(file)) {
                    throw new IOException("it has changed since it was listed");
                }
                fillAll(channel, ranges);
            });
            return path;
        });
    }

    /** Large reads take turns and share the cores, so that the first ones finish early instead of all finishing late. */
    private static void fillAll(FileChannel channel, List<Range> ranges) throws IOException {
        if (ranges.stream().mapToLong(range -> range.target().remaining()).sum() < 4L * PART_BYTES) {
            for (Range range : ranges) {
                fill(channel, range.offset(), range.target());
            }
            return;
        }
        LARGE_READS.acquireUninterruptibly();
        try {
            Parallel.forEach(Range.inParts(ranges, PART_BYTES), THREADS_IN_READ, part -> {
                try {
                    fill(channel, part.offset(), part.target());
                } catch (IOException e) {
                    throw new UncheckedIOException(e.getMessage(), e);
                }
            });
        } finally {
            LARGE_READS.release();
        }
    }

    private static void fill(FileChannel channel, long offset, ByteBuffer target) throws IOException {
        for (int done = 0; done < target.remaining(); ) {
            int length = Math.min(target.remaining() - done, target.isDirect() ? Integer.MAX_VALUE : LARGEST_HEAP_READ);
            int count = channel.read(target.slice(target.position() + done, length), offset + done);
            if (count < 0) {
                throw new EOFException("it ends too early");
            }
            done += count;
        }
    }

    @Override
    public void put(String path, byte[] bytes, String scratch) {
        attempt("write", path, target -> {
            Path temporary = LocalPaths.toPath(scratch);
            OpenFiles.use(create(temporary, StandardOpenOption.TRUNCATE_EXISTING), channel -> {
                writeFully(channel, List.of(ByteBuffer.wrap(bytes)));
                channel.force(false);
            });
            return Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        });
        syncFolder(Locations.parent(path));
    }

    /** Another writer that finishes may remove the empty parent between the two calls. */
    private static FileChannel create(Path file, StandardOpenOption option) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                if (attempt > 1) {
                    createParent(file);
                }
                return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, option);
            } catch (NoSuchFileException | FileAlreadyExistsException e) {
                if (attempt == CREATE_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Java 17's createDirectories refuses a link to a folder. */
    private static void createParent(Path file) throws IOException {
        Path parent = requireNonNull(file.getParent());
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
    }

    private static void writeFully(FileChannel channel, List<ByteBuffer> bytes) throws IOException {
        ByteBuffer[] buffers = bytes.stream().map(ByteBuffer::duplicate).toArray(ByteBuffer[]::new);
        for (int first = 0; first < buffers.length; ) {
            channel.write(buffers, first, buffers.length - first);
            while (first < buffers.length && !buffers[first].hasRemaining()) {
                first++;
            }
        }
    }

    @Override
    public void touch(String path) {
        attempt("write", path, file -> {
            OpenFiles.use(create(file, StandardOpenOption.WRITE), channel -> {});
            return file;
        });
    }

    @Override
    public void delete(String path) {
        if (find(path) != null) {
            attempt("delete", path, Files::deleteIfExists);
        }
    }

    @Override
    public Staged stage(String path, String stagingFolder, SpillStore buffers) {
        return new StagedFile(new Pending(path, UUID.randomUUID().toString()), stagingFolder);
    }

    @Override
    public Pending stageEmpty(String path, String stagingFolder) {
        Pending pending = new Pending(path, UUID.randomUUID().toString());
        touch(stagingFolder + "/" + pending.token());
        return pending;
    }

    private static final class StagedFile implements Staged {
        private final Pending pending;
        private final String staged;
        private boolean created;

        StagedFile(Pending pending, String stagingFolder) {
            this.pending = pending;
            this.staged = stagingFolder + "/" + pending.token();
        }

        /** Only the first write creates the file, so that one that was removed meanwhile cannot come back with a hole. */
        private synchronized FileChannel open(Path file) throws IOException {
            FileChannel channel = created
                    ? FileChannel.open(file, StandardOpenOption.WRITE)
                    : create(file, StandardOpenOption.CREATE_NEW);
            created = true;
            return channel;
        }

        @Override
        public void write(long offset, List<ByteBuffer> bytes) {
            attempt("write", pending.path(), unused -> {
                OpenFiles.use(open(LocalPaths.toPath(staged)), channel -> {
                    writeFully(channel.position(offset), bytes);
                });
                return unused;
            });
        }

        @Override
        public Pending finish() {
            return attempt("write", pending.path(), unused -> {
                OpenFiles.use(open(LocalPaths.toPath(staged)), channel -> {
                    channel.force(false);
                });
                return pending;
            });
        }

        @Override
        public void abandon() {}
    }

    @Override
    public void publish(Pending file, String stagingFolder) {
        attempt("publish", file.path(), target -> {
            Path staged = LocalPaths.toPath(stagingFolder + "/" + Locations.name(file.token()));
            // The empty folders of expired copies are removed outside any commit.
            for (int attempt = 1; ; attempt++) {
                try {
                    createParent(target);
                    return Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
                } catch (NoSuchFileException e) {
                    if (Files.exists(target)) {
                        return target;
                    } else if (!Files.exists(staged) || attempt == CREATE_ATTEMPTS) {
                        throw new IOException("its staged copy is gone", e);
                    }
                }
            }
        });
    }

    @Override
    public void discardStaged(String root, String stagingFolder) {
        listShallow(stagingFolder).forEach(file -> delete(file.path()));
        removeIfEmpty(stagingFolder);
    }

    @Override
    public void syncFolder(String folder) {
        attempt("sync", folder, path -> {
            if (!Files.isDirectory(path)) {
                return path;
            }
            OpenFiles.use(FileChannel.open(path), channel -> {
                try {
                    channel.force(true);
                } catch (IOException e) {
                    // Some network file systems cannot sync a folder, and make each rename durable instead.
                    if (!String.valueOf(e.getMessage()).matches(".*(Invalid argument|not supported).*")) {
                        throw e;
                    }
                }
            });
            return path;
        });
    }

    @Override
    public boolean removeIfEmpty(String folder) {
        Path path = LocalPaths.toPath(folder);
        try {
            return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS) && Files.deleteIfExists(path);
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public String identify(String folder) {
        try {
            return LocalPaths.toText(LocalPaths.toPath(folder).toRealPath());
        } catch (IOException notThereYet) {
            return folder.isEmpty() ? folder : identify(Locations.parent(folder)) + "/" + Locations.name(folder);
        }
    }

    @Override
    public boolean isDenied(DatasetException failure) {
        return Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
                .anyMatch(AccessDeniedException.class::isInstance);
    }
}
