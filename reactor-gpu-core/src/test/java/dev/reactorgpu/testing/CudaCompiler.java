package dev.reactorgpu.testing;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.cudf.NvrtcLibrary;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Compiles CUDA C as the GPU backend does. It needs NVRTC but no GPU, and is thread-safe. */
public final class CudaCompiler {
    private static final Map<Integer, NvrtcLibrary> BY_ARCHITECTURE = new ConcurrentHashMap<>();

    /** Turing's compute capability. */
    public static final int OLDEST_ARCHITECTURE = 75;

    private CudaCompiler() {}

    /** The compute capabilities of Ampere, Ada, Hopper, and Blackwell for servers and for workstations. */
    public static IntStream laterArchitectures() {
        return IntStream.of(80, 89, 90, 100, 120);
    }

    /** Fails with the compiler's log. Skips the test if NVRTC is not installed. */
    public static void assertCompiles(String source, int architecture) {
        NvrtcLibrary library = BY_ARCHITECTURE.computeIfAbsent(architecture, CudaCompiler::find);
        assertThatCode(() -> library.compile(source))
                .as("the compilation for sm_%d", architecture)
                .doesNotThrowAnyException();
    }

    private static NvrtcLibrary find(int architecture) {
        try {
            return NvrtcLibrary.find(NvrtcLibrary.candidates(), architecture, image -> {});
        } catch (GpuException e) {
            assumeFalse(e.getMessage().contains("was not found"), e.getMessage());
            throw e;
        }
    }
}
