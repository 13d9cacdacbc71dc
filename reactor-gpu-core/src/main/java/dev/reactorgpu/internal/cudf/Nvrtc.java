package dev.reactorgpu.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.Cuda;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.compile.CompilerThreads;
import dev.reactorgpu.internal.compile.ModuleCache;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Compiles CUDA C with the toolkit's run-time compiler, and keeps the most recently used modules loaded. */
public final class Nvrtc {
    static final int MOST_MODULES = 512;

    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();
    private static final KernelCache ON_DISK =
            new KernelCache(NativeCache.defaultRoot().resolve("kernels"), 2000);
    private static final Loader LOADER = new Loader();
    private static final ModuleCache<CudaSource, CudaModule> MODULES =
            new ModuleCache<>(MOST_MODULES, LOADER, CompilerThreads::execute);

    private Nvrtc() {}

    /**
     * Names a kernel, and holds nothing on the device. Thread-safe. A call loads its module if need be, and ends a
     * retryable step if that takes a compilation.
     */
    public static final class Kernel {
        private final CudaSource source;
        private final String name;

        Kernel(CudaSource source, String name) {
            this.source = source;
            this.name = name;
        }

        public List<Long> parameterSizes() {
            return MODULES.use(source, module -> module.parameterSizes(name));
        }

        /** Queues the kernel on this thread's stream. */
        public void launch(int blocks, int threads, long[] arguments) {
            MODULES.use(source, module -> {
                module.launch(name, blocks, threads, arguments);
                return true;
            });
        }
    }

    /** The one attempt to compile and load a kernel. Exactly one component is null. */
    private record Probe(
            @Nullable NvrtcLibrary library, @Nullable String problem) {
        static final Probe RESULT = run();

        private static Probe run() {
            try {
                return new Probe(find(NvrtcLibrary.candidates()), null);
            } catch (RuntimeException e) {
                return new Probe(null, String.valueOf(e.getMessage()));
            }
        }

        private static NvrtcLibrary find(List<String> candidates) {
            int architecture;
            try {
                architecture = CudfLoader.load().architecture();
            } catch (GpuException noGpu) {
                return NvrtcLibrary.find(candidates, CudaDriver.OLDEST_FOR_CUDA_13, image -> {});
            }
            Cuda.freeZero();
            return NvrtcLibrary.find(candidates, architecture, CudaDriver::loadModule);
        }
    }

    /** Whether an NVRTC was found that works with this GPU and its driver. The first call blocks. */
    public static boolean isUsable() {
        return Probe.RESULT.library != null;
    }

    /** The version in use, or why there is none and what to install. */
    public static String status() {
        NvrtcLibrary library = Probe.RESULT.library;
        return library != null ? library.describe() : requireNonNull(Probe.RESULT.problem);
    }

    /** As {@link #isUsable}, for work that has a slower way. It warns once for each {@code consequence}. */
    public static boolean isUsableOrWarn(String consequence) {
        if (!isUsable() && WARNED.add(consequence)) {
            LoggerFactory.getLogger(Nvrtc.class).warn("{} {}", consequence, status());
        }
        return isUsable();
    }

    public static Kernel kernel(String source, String name) {
        return new Kernel(new CudaSource(source, ""), name);
    }

    static void loadIfCompiled(CudaSource source) {
        if (LOADER.isCompiled(source)) {
            MODULES.use(source, module -> true);
        }
    }

    /** Loads a module from the disk cache, or else compiles it. */
    static final class Loader implements ModuleCache.Loader<CudaSource, CudaModule> {
        @Override
        public boolean isCompiled(CudaSource source) {
            String text = source.text();
            return mayBeKept(text) && ON_DISK.contains(library().describe() + text);
        }

        @Override
        public CudaModule load(CudaSource source) {
            NvrtcLibrary library = library();
            String text = source.text();
            return new CudaModule(
                    mayBeKept(text)
                            ? ON_DISK.get(library.describe() + text, () -> library.compile(text))
                            : library.compile(text));
        }

        /** A header can change while the source stays the same. */
        private static boolean mayBeKept(String text) {
            return !text.contains("include");
        }

        private static NvrtcLibrary library() {
            var unused = CudfLoader.load();
            NvrtcLibrary library = Probe.RESULT.library;
            if (library == null) {
                throw new GpuException(status());
            }
            return library;
        }
    }
}
