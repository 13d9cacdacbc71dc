package dev.reactorgpu.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.GpuException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Extracts native libraries from the class path once, for all JVMs of a user. */
final class NativeCache {
    private NativeCache() {}

    /** {@code REACTOR_GPU_CACHE}, or the user's usual cache folder. */
    static Path defaultRoot() {
        String chosen = System.getenv("REACTOR_GPU_CACHE");
        if (chosen != null) {
            return Path.of(chosen);
        }
        String xdg = System.getenv("XDG_CACHE_HOME");
        return (xdg != null ? Path.of(xdg) : Path.of(System.getProperty("user.home"), ".cache")).resolve("reactor-gpu");
    }

    /** The same in the {@link #defaultRoot}, with an error that names the library and the remedy. */
    static Path extract(String library, List<URL> resources) {
        Path root = defaultRoot();
        try {
            return extract(library.toLowerCase(Locale.ROOT), resources, root);
        } catch (IOException e) {
            throw new GpuException(
                    library + " cannot be extracted to " + root + " (" + e
                            + "); set REACTOR_GPU_CACHE to another folder",
                    e);
        }
    }

    /**
     * Returns a folder that holds each resource under its file name.
     *
     * <p>A file gets its name only when it is whole, so the lock merely saves the other JVMs from repeating the work.
     */
    static synchronized Path extract(String library, List<URL> resources, Path root) throws IOException {
        Path folder = Files.createDirectories(root.resolve(library + "-" + fingerprint(resources)));
        if (resources.stream().allMatch(resource -> Files.exists(target(folder, resource)))) {
            return folder;
        }
        try (FileChannel lock =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            String suffix = tryToLock(lock) ? ".part" : "." + UUID.randomUUID() + ".part";
            for (URL resource : resources) {
                Path target = target(folder, resource);
                if (!Files.exists(target)) {
                    copy(resource, folder.resolve(target.getFileName() + suffix), target);
                }
            }
        }
        return folder;
    }

    private static boolean tryToLock(FileChannel channel) {
        try {
            return channel.lock().isValid();
        } catch (IOException e) {
            // Some network file systems have no locks.
            return false;
        }
    }

    private static void copy(URL resource, Path part, Path target) throws IOException {
        try {
            try (InputStream in = resource.openStream();
                    FileOutputStream out = new FileOutputStream(part.toFile())) {
                in.transferTo(out);
                out.getFD().sync();
            }
            Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(part);
        }
    }

    private static Path target(Path folder, URL resource) {
        String path = resource.getPath();
        return folder.resolve(path.substring(path.lastIndexOf('/') + 1));
    }

    /** Tells builds apart without reading them: a jar's directory has each entry's size and checksum. */
    private static String fingerprint(List<URL> resources) throws IOException {
        StringBuilder facts = new StringBuilder();
        for (URL resource : resources) {
            URLConnection connection = resource.openConnection();
            facts.append(connection.getContentLengthLong()).append(':');
            facts.append(
                    connection instanceof JarURLConnection jar
                            ? jar.getJarEntry().getCrc()
                            : connection.getLastModified());
        }
        return UUID.nameUUIDFromBytes(facts.toString().getBytes(UTF_8)).toString();
    }
}
