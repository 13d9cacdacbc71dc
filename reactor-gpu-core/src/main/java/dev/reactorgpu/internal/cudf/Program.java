package dev.reactorgpu.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The kernels of some CUDA C resources, which are compiled together at the first launch. Thread-safe. */
public final class Program {
    private final String source;
    private final Map<String, Nvrtc.Kernel> kernels = new ConcurrentHashMap<>();

    public Program(Class<?> neighbour, String... resources) {
        source = source(neighbour, resources);
    }

    /** The text of resources in a class's package, one after the other. */
    public static String source(Class<?> neighbour, String... resources) {
        StringBuilder text = new StringBuilder();
        for (String name : resources) {
            try (InputStream in = requireNonNull(neighbour.getResourceAsStream(name))) {
                text.append(new String(in.readAllBytes(), UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return text.toString();
    }

    /** Launches at least this many threads. Every parameter of the kernel takes 8 bytes. */
    public void launch(String name, long threads, long... arguments) {
        Launches.launch(kernels.computeIfAbsent(name, key -> Nvrtc.kernel(source, key)), threads, arguments);
    }

    public void launchBlocks(String name, long blocks, long... arguments) {
        launch(name, blocks * Launches.THREADS_IN_BLOCK, arguments);
    }
}
