package dev.reactorgpu.internal.cudf;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import dev.reactorgpu.error.GpuException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One installation of NVRTC that has compiled a kernel for one GPU generation. It needs no GPU, and is thread-safe. */
public final class NvrtcLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(NvrtcLibrary.class);
    private static final List<String> NAMES = List.of("libnvrtc.so.13", "libnvrtc.so.12");
    private static final int MINOR_VERSIONS = 20;
    private static final String PROBE = "extern \"C\" __global__ void probe(__int128* value) { *value += 1; }";
    private static final String REMEDY =
            " Install the CUDA 13 toolkit, or only its cuda-nvrtc package, and set CUDA_HOME to its folder."
                    + " Or add the dependency org.bytedeco:cuda-redist.";

    private final NativeLibrary library;
    private final String version;
    private final boolean knowsArchitecture;
    private final String target;

    /** JNA unloads a library that nothing refers to. */
    @SuppressWarnings("UnusedVariable")
    private final @Nullable NativeLibrary builtins;

    private NvrtcLibrary(NativeLibrary library, String path, int architecture) {
        this.library = library;
        IntByReference major = new IntByReference();
        IntByReference minor = new IntByReference();
        call("nvrtcVersion", major, minor);
        version = major.getValue() + "." + minor.getValue();
        // NVRTC asks for its builtins by name alone, which outside the library path finds them only if they are loaded
        // already.
        builtins = path.contains("/")
                ? load(Path.of(path)
                        .resolveSibling("libnvrtc-builtins.so." + version)
                        .toString())
                : null;
        int newest = newestUpTo(architecture);
        knowsArchitecture = newest == architecture;
        // Hopper's fastest matrix instructions are only in a target whose code no other generation runs.
        target = knowsArchitecture ? "sm_" + newest + (newest == 90 ? "a" : "") : "compute_" + newest;
    }

    /** The files to try on this machine. One that the application has as a dependency comes first. */
    public static List<String> candidates() {
        List<String> toolkits = Stream.concat(
                        Stream.ofNullable(System.getenv("CUDA_HOME")), Stream.of("/usr/local/cuda"))
                .distinct()
                .toList();
        List<URL> bundled = bundled(NvrtcLibrary.class.getClassLoader());
        return Stream.concat(
                        bundled.isEmpty()
                                ? Stream.empty()
                                : Stream.of(NativeCache.extract("NVRTC", bundled)
                                        .resolve(NAMES.get(0))
                                        .toString()),
                        candidates(toolkits).stream())
                .toList();
    }

    /** NVRTC and its builtins in the jar of {@code org.bytedeco:cuda-redist}, or nothing. The builtins' name has the minor version. */
    static List<URL> bundled(ClassLoader loader) {
        List<URL> files = Stream.concat(
                        Stream.of(NAMES.get(0)),
                        IntStream.range(0, MINOR_VERSIONS).mapToObj(minor -> "libnvrtc-builtins.so.13." + minor))
                .flatMap(name -> Stream.ofNullable(loader.getResource("org/bytedeco/cuda/linux-x86_64/" + name)))
                .toList();
        return files.size() == 2 ? files : List.of();
    }

    /** The files to try, in order: those on the library path, and then those of each toolkit folder. */
    static List<String> candidates(List<String> toolkits) {
        Stream<String> folders = toolkits.stream().flatMap(home -> Stream.of(home + "/lib64/", home + "/lib/"));
        return Stream.concat(Stream.of(""), folders)
                .flatMap(folder -> NAMES.stream().map(name -> folder + name))
                .toList();
    }

    /**
     * Returns the first candidate that compiles a kernel which {@code driver} accepts.
     *
     * @param architecture the compute capability, as in 90
     * @throws GpuException with what is wrong and what to install
     */
    public static NvrtcLibrary find(List<String> candidates, int architecture, Consumer<byte[]> driver) {
        List<String> problems = new ArrayList<>();
        for (String path : candidates) {
            NativeLibrary loaded = load(path);
            try {
                if (loaded != null) {
                    NvrtcLibrary found = new NvrtcLibrary(loaded, path, architecture);
                    driver.accept(found.compile(PROBE));
                    return found;
                }
            } catch (GpuException | LinkageError e) {
                problems.add(
                        path + ": " + String.valueOf(e.getMessage()).strip().replaceAll("\\s+", " "));
            }
        }
        throw new GpuException((problems.isEmpty()
                        ? "NVRTC (libnvrtc.so.13) was not found."
                        : "NVRTC cannot compile for this GPU (" + String.join("; ", problems) + ").")
                + REMEDY);
    }

    private static @Nullable NativeLibrary load(String path) {
        try {
            return path.contains("/") && !Files.exists(Path.of(path)) ? null : NativeLibrary.getInstance(path);
        } catch (LinkageError e) {
            LOG.debug("{} cannot be loaded", path, e);
            return null;
        }
    }

    private int newestUpTo(int architecture) {
        IntByReference count = new IntByReference();
        call("nvrtcGetNumSupportedArchs", count);
        int[] known = new int[count.getValue()];
        call("nvrtcGetSupportedArchs", (Object) known);
        return IntStream.of(known)
                .filter(each -> each <= architecture)
                .max()
                .orElseThrow(() -> new GpuException(
                        "version " + version + " no longer supports compute capability " + architecture / 10.0));
    }

    /** Its version and what it compiles for, which with the source decide the result. */
    String describe() {
        return "version " + version + ", for " + target;
    }

    /** Returns machine code or, for a GPU that is newer than this NVRTC, PTX that the driver compiles further. */
    public byte[] compile(String source) {
        String[] options = {"--gpu-architecture=" + target, "--std=c++17", "--device-int128"};
        PointerByReference program = new PointerByReference();
        call("nvrtcCreateProgram", program, source, "kernel.cu", 0, 0L, 0L);
        try {
            if (status("nvrtcCompileProgram", program.getValue(), options.length, options) != 0) {
                throw new GpuException("The CUDA source does not compile:\n"
                        + Native.toString(fetch("nvrtcGetProgramLog", program.getValue())));
            }
            return fetch(knowsArchitecture ? "nvrtcGetCUBIN" : "nvrtcGetPTX", program.getValue());
        } finally {
            call("nvrtcDestroyProgram", program);
        }
    }

    private byte[] fetch(String function, Pointer program) {
        LongByReference size = new LongByReference();
        call(function + "Size", program, size);
        byte[] bytes = new byte[Math.toIntExact(size.getValue())];
        call(function, program, bytes);
        return bytes;
    }

    private void call(String function, Object... arguments) {
        int status = status(function, arguments);
        if (status != 0) {
            throw new GpuException(function + " failed with NVRTC error " + status + ".");
        }
    }

    private int status(String function, Object... arguments) {
        return library.getFunction(function).invokeInt(arguments);
    }
}
