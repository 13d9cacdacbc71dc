package dev.reactorgpu.internal.cudf;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import dev.reactorgpu.error.GpuException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The few calls of the CUDA driver API that JCudf does not offer. Loading this class does not load cuDF. */
public final class CudaDriver {
    static final int OLDEST_FOR_CUDA_13 = 75;

    private static final int SCHEDULE_BLOCKING_SYNC = 4;
    private static final int HOST_REGISTER_PORTABLE = 1;
    private static final int COMPUTE_CAPABILITY_MAJOR = 75;
    private static final int COMPUTE_CAPABILITY_MINOR = 76;
    private static final int MEMORY_POOLS_SUPPORTED = 115;
    private static final int OLDEST_FOR_CUDA_12 = 70;
    private static final long PER_THREAD_STREAM = 2;

    private static @Nullable NativeLibrary library;

    private CudaDriver() {}

    /** What the driver says of the first visible GPU. */
    public record Device(String name, int architecture, String cudaVersion, boolean hasMemoryPools) {
        /** Throws, with the reason, unless a cuDF that was built for this major version of CUDA can work on it. */
        void requireSupported(int cudfCudaVersion) {
            int oldest = cudfCudaVersion >= 13 ? OLDEST_FOR_CUDA_13 : OLDEST_FOR_CUDA_12;
            if (architecture < oldest) {
                throw new GpuException(
                        name + " has compute capability " + architecture / 10.0 + ", and cuDF for CUDA 13 needs "
                                + OLDEST_FOR_CUDA_13 / 10.0 + " (Turing, such as a T4) or later");
            } else if (!hasMemoryPools) {
                throw new GpuException(
                        name
                                + " has no CUDA memory pools with this driver; a virtual GPU needs unified memory switched on for them");
            }
        }
    }

    /** Starts the driver. The exception's message says why there is no GPU to use. */
    public static Device probe() {
        if (!Platform.isLinux() || !Platform.ARCH.equals("x86-64")) {
            throw new GpuException("cuDF runs only on Linux on x86-64");
        }
        try {
            library();
        } catch (LinkageError e) {
            throw new GpuException("no NVIDIA driver was found (libcuda.so.1 cannot be loaded)", e);
        }
        call("cuInit", 0);
        IntByReference value = new IntByReference();
        call("cuDriverGetVersion", value);
        String version = value.getValue() / 1000 + "." + value.getValue() % 1000 / 10;
        call("cuDeviceGet", value, 0);
        int device = value.getValue();
        byte[] name = new byte[256];
        call("cuDeviceGetName", name, name.length, device);
        call("cuDeviceGetAttribute", value, COMPUTE_CAPABILITY_MAJOR, device);
        int major = value.getValue();
        call("cuDeviceGetAttribute", value, COMPUTE_CAPABILITY_MINOR, device);
        int architecture = 10 * major + value.getValue();
        // A driver from before CUDA 11.2 does not know the attribute.
        boolean pools =
                status("cuDeviceGetAttribute", value, MEMORY_POOLS_SUPPORTED, device) == 0 && value.getValue() != 0;
        return new Device(Native.toString(name), architecture, version, pools);
    }

    /** Makes this process's threads sleep while they wait for the GPU. Spinning takes the cores that move the files. */
    static void waitWithoutSpinning() {
        status("cuDevicePrimaryCtxSetFlags_v2", 0, SCHEDULE_BLOCKING_SYNC);
    }

    /** Makes the context that CUDA's runtime will use. The runtime's first call waits for it, and meets any failure again. */
    static void createPrimaryContext() {
        status("cuDevicePrimaryCtxRetain", new PointerByReference(), 0);
    }

    /** Returns whether the memory is now pinned. */
    static boolean pin(long address, long bytes) {
        return status("cuMemHostRegister_v2", address, bytes, HOST_REGISTER_PORTABLE) == 0;
    }

    static void unpin(long address) {
        call("cuMemHostUnregister", address);
    }

    static Pointer loadModule(byte[] image) {
        PointerByReference module = new PointerByReference();
        call("cuModuleLoadData", module, image);
        return module.getValue();
    }

    /** None of its kernels may be queued or running. */
    static void unloadModule(Pointer module) {
        call("cuModuleUnload", module);
    }

    /** Waits for the work that any thread has queued so far. */
    static void awaitAllStreams() {
        call("cuCtxSynchronize");
    }

    static Pointer function(Pointer module, String name) {
        PointerByReference function = new PointerByReference();
        if (status("cuModuleGetFunction", function, module, name) != 0) {
            throw new GpuException(
                    "The CUDA source has no kernel \"" + name + "\". Declare it as extern \"C\" __global__.");
        }
        return function.getValue();
    }

    /** Returns the size of each parameter. */
    static List<Long> parameterSizes(Pointer function) {
        List<Long> sizes = new ArrayList<>();
        LongByReference size = new LongByReference();
        while (status("cuFuncGetParamInfo", function, (long) sizes.size(), new LongByReference(), size) == 0) {
            sizes.add(size.getValue());
        }
        return sizes;
    }

    /** Queues a kernel on this thread's stream. Each argument is in the low bytes of its element. */
    static void launch(Pointer function, int blocks, int threads, long[] arguments) {
        int count = arguments.length;
        try (Memory memory = new Memory(16L * count + 8)) {
            for (int i = 0; i < count; i++) {
                memory.setLong(8L * (count + i), arguments[i]);
                memory.setLong(8L * i, Pointer.nativeValue(memory) + 8L * (count + i));
            }
            call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, PER_THREAD_STREAM, memory, 0L);
        }
    }

    private static void call(String function, Object... arguments) {
        int status = status(function, arguments);
        if (status != 0) {
            PointerByReference text = new PointerByReference();
            boolean known = status("cuGetErrorString", status, text) == 0;
            throw new GpuException(
                    function + " failed: " + (known ? text.getValue().getString(0) : "error " + status));
        }
    }

    private static int status(String function, Object... arguments) {
        return library().getFunction(function).invokeInt(arguments);
    }

    private static synchronized NativeLibrary library() {
        if (library == null) {
            library = NativeLibrary.getInstance("libcuda.so.1");
        }
        return library;
    }
}
