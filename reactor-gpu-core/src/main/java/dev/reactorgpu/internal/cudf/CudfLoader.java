package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.NativeDepsLoader;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.compile.CompilerThreads;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads cuDF, if this machine can run it. No class of JCudf may be initialised before this has run. */
public final class CudfLoader {
    private static final String FOLDER_PROPERTY = "ai.rapids.cudf.lib-native-dir";

    private static CudaDriver.@Nullable Device device;
    private static @Nullable String unsupported;

    private CudfLoader() {}

    /** Returns the GPU. The exception's message says why there is none to use. */
    public static synchronized CudaDriver.Device load() {
        if (unsupported != null) {
            throw new GpuException(unsupported);
        } else if (device == null) {
            CudaDriver.Device found = CudaDriver.probe();
            // Which CUDA cuDF was built for is known only once it is extracted and loaded.
            requireSupported(found, 12);
            CudaDriver.waitWithoutSpinning();
            if (System.getProperty(FOLDER_PROPERTY) == null) {
                System.setProperty(FOLDER_PROPERTY, extract().toString());
            }
            // Making the context and linking cuDF both take long, and neither needs the other.
            CompilerThreads.execute(CudaDriver::createPrimaryContext);
            try {
                start();
            } catch (LinkageError | RuntimeException e) {
                throw new GpuException(
                        "cuDF cannot use " + found.name() + " with a driver for CUDA " + found.cudaVersion() + ": "
                                + e.getMessage(),
                        e);
            }
            requireSupported(found, Cuda.getRuntimeVersion() / 1000);
            device = found;
        }
        return device;
    }

    private static void requireSupported(CudaDriver.Device found, int cudfCudaVersion) {
        try {
            found.requireSupported(cudfCudaVersion);
        } catch (GpuException e) {
            unsupported = e.getMessage();
            throw e;
        }
    }

    private static Path extract() {
        List<URL> libraries = Stream.of("libcudf.so", "libcudfjni.so")
                .map(name -> CudfLoader.class.getClassLoader().getResource("amd64/Linux/" + name))
                .filter(Objects::nonNull)
                .toList();
        if (libraries.size() < 2) {
            throw new GpuException("ai.rapids:cudf is not on the class path");
        }
        return NativeCache.extract("cuDF", libraries);
    }

    private static void start() {
        NativeDepsLoader.loadNativeDeps();
        if (!NativeDepsLoader.libraryLoaded()) {
            throw new GpuException("its native library in " + System.getProperty(FOLDER_PROPERTY) + " did not load");
        }
        if (!Cuda.isPtdsEnabled()) {
            throw new GpuException("it was built without per-thread default streams");
        }
        Cuda.freeZero();
    }
}
