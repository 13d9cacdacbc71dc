package dev.reactorgpu.jmh.job;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists, fills and clears benchmark folders. */
public final class Folders {
    /** The sink's marker of a finished write. */
    private static final String COMPLETE = "_SUCCESS";

    private Folders() {}

    public static boolean isComplete(Path folder) {
        return Files.exists(folder.resolve(COMPLETE));
    }

    /** Empties the folders, runs the writer, and then marks them as complete. */
    public static void fill(List<Path> folders, Runnable writer) {
        try {
            for (Path folder : folders) {
                delete(folder);
                Files.createDirectories(folder);
            }
            writer.run();
            for (Path folder : folders) {
                Files.createFile(folder.resolve(COMPLETE));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the described data's folder in the parent, after generating it if need be. That gets its name only once it is whole. */
    public static Path keptIn(Path parent, String description, Consumer<Path> generator) throws IOException {
        Path folder = parent.resolve(description.replace(",", "").replaceAll("\\W+", "-"));
        if (!Files.exists(folder)) {
            Path partial = Files.createTempDirectory(Files.createDirectories(parent), "partial");
            generator.accept(partial);
            Files.move(partial, folder);
        }
        return folder;
    }

    /** Copies the Parquet files on all cores. */
    public static void copy(Path input, Path output) {
        Parallel.forEach(parquetFiles(input), Threads.cores(), file -> {
            try {
                Path target = output.resolve(input.relativize(file));
                Files.createDirectories(requireNonNull(target.getParent()));
                Files.copy(file, target);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    public static List<Path> parquetFiles(Path folder) {
        return walk(folder).stream()
                .filter(path -> path.toString().endsWith(".parquet"))
                .sorted()
                .toList();
    }

    public static long bytes(Path folder) {
        return parquetFiles(folder).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** Memory-backed where the machine has it. */
    public static Path newScratch(@Nullable Path parent) throws IOException {
        Path shared = Path.of("/dev/shm");
        Path fallback = Files.isWritable(shared) ? shared : Path.of(System.getProperty("java.io.tmpdir"));
        return Files.createTempDirectory(parent != null ? parent : fallback, "reactor-gpu-benchmark");
    }

    public static void delete(Path folder) {
        parquetFiles(folder).parallelStream().forEach(Folders::deleteOne);
        walk(folder).stream().sorted(Comparator.reverseOrder()).forEach(Folders::deleteOne);
    }

    private static void deleteOne(Path path) {
        try {
            Files.delete(path);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Path> walk(Path folder) {
        try (Stream<Path> paths = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            return paths.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
