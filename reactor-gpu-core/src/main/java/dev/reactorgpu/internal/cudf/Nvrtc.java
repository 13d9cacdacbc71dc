package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.Cuda;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import dev.reactorgpu.error.GpuException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Compiles CUDA C with the toolkit's run-time compiler, and keeps each loaded module for the life of the process. */
public final class Nvrtc {
    private static final Map<String, Pointer> MODULES_BY_SOURCE = new ConcurrentHashMap<>();
    private static final Optional<NativeLibrary> LIBRARY = find();

    private static final KernelCache CACHE =
            new KernelCache(NativeCache.defaultRoot().resolve("kernels"), 2000);

    private Nvrtc() {}

    /** A compiled kernel. Thread-safe. */
    public record Kernel(Pointer function, List<Long> parameterSizes) {
        /** Queues the kernel on this thread's stream. */
        public void launch(int blocks, int threads, long[] arguments) {
            CudaDriver.launch(function, blocks, threads, arguments);
        }
    }

    public static boolean isInstalled() {
        return LIBRARY.isPresent();
    }

    private static Optional<NativeLibrary> find() {
        String home = Objects.requireNonNullElse(System.getenv("CUDA_HOME"), "/usr/local/cuda");
        for (String name : List.of("libnvrtc.so.13", "libnvrtc.so.12")) {
            for (String path : List.of(name, home + "/lib64/" + name)) {
                try {
                    return Optional.of(NativeLibrary.getInstance(path));
                } catch (LinkageError e) {
                    LoggerFactory.getLogger(Nvrtc.class).debug("{} cannot be loaded", path, e);
                }
            }
        }
        return Optional.empty();
    }

    public static Kernel kernel(String source, String name) {
        int architecture = CudfLoader.load().architecture();
        // Makes the device's context current on this thread, which the driver API needs.
        Cuda.freeZero();
        Pointer module =
                MODULES_BY_SOURCE.computeIfAbsent(source, text -> CudaDriver.loadModule(image(text, architecture)));
        Pointer function = CudaDriver.function(module, name);
        return new Kernel(function, CudaDriver.parameterSizes(function));
    }

    private static byte[] image(String source, int architecture) {
        String[] options = {"--gpu-architecture=sm_" + architecture, "--std=c++17", "--device-int128"};
        if (source.contains("include")) {
            // A header can change while the source stays the same.
            return compile(source, options);
        }
        IntByReference major = new IntByReference();
        IntByReference minor = new IntByReference();
        call("nvrtcVersion", major, minor);
        String recipe = major.getValue() + "." + minor.getValue() + Arrays.toString(options) + source;
        return CACHE.get(recipe, () -> compile(source, options));
    }

    private static byte[] compile(String source, String[] options) {
        PointerByReference program = new PointerByReference();
        call("nvrtcCreateProgram", program, source, "kernel.cu", 0, 0L, 0L);
        try {
            if (status("nvrtcCompileProgram", program.getValue(), options.length, options) != 0) {
                throw new GpuException("The CUDA source does not compile:\n"
                        + Native.toString(fetch("nvrtcGetProgramLog", program.getValue())));
            }
            return fetch("nvrtcGetCUBIN", program.getValue());
        } finally {
            call("nvrtcDestroyProgram", program);
        }
    }

    private static byte[] fetch(String function, Pointer program) {
        LongByReference size = new LongByReference();
        call(function + "Size", program, size);
        byte[] bytes = new byte[Math.toIntExact(size.getValue())];
        call(function, program, bytes);
        return bytes;
    }

    private static void call(String function, Object... arguments) {
        int status = status(function, arguments);
        if (status != 0) {
            throw new GpuException(function + " failed with NVRTC error " + status + ".");
        }
    }

    private static int status(String function, Object... arguments) {
        return LIBRARY.orElseThrow(() -> new GpuException(
                        "NVRTC (libnvrtc.so.13) was not found. Install the CUDA toolkit, or set CUDA_HOME."))
                .getFunction(function)
                .invokeInt(arguments);
    }
}
