package dev.reactorgpu.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * The kernels of some CUDA C resources, which are compiled together at the first launch. Immutable. Programs with the same
 * source share one module.
 */
public final class Program {
    private final CudaSource source;

    public Program(Class<?> neighbour, String... resources) {
        this(new CudaSource(source(neighbour, resources), ""));
    }

    private Program(CudaSource source) {
        this.source = source;
    }

    /** This program's source followed by the text. It is cheap enough to call for each launch, so keep no map of the results. */
    public Program withSource(String generatedText) {
        return new Program(new CudaSource(source.fixed(), source.generated() + generatedText));
    }

    /** The same source with a macro, given as its name and its value. */
    public Program defining(String macro) {
        return new Program(new CudaSource("#" + "define " + macro + "\n" + source.fixed(), source.generated()));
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

    /** Loads it now if the disk cache has it. It blocks. */
    void loadIfCompiled() {
        Nvrtc.loadIfCompiled(source);
    }

    /**
     * Launches at least this many threads. Every parameter of the kernel takes 8 bytes, except that the last may be a struct of such fields. If the source has to be compiled
     * first, an {@link Error} ends a retryable step, which then runs again.
     */
    public void launch(String name, long threads, long... arguments) {
        Launches.launch(new Nvrtc.Kernel(source, name), threads, arguments);
    }

    public void launchBlocks(String name, long blocks, long... arguments) {
        launch(name, blocks * Launches.THREADS_IN_BLOCK, arguments);
    }

    /** The same with another number of threads in a block. */
    public void launchBlocksOf(int threads, String name, int blocks, long... arguments) {
        new Nvrtc.Kernel(source, name).launch(blocks, threads, arguments);
    }
}
