package dev.reactorgpu.io.internal.cudf;

import ai.rapids.cudf.DeviceMemoryBuffer;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Structure;
import com.sun.jna.ptr.LongByReference;
import dev.reactorgpu.error.GpuException;
import org.apache.parquet.format.CompressionCodec;

/**
 * The batched compressors of the nvCOMP 5 that is linked into cuDF's library, which must be loaded. JCudf's own binding has no
 * Snappy and gives no statuses.
 */
final class Nvcomp {
    private static final long PER_THREAD_STREAM = 2;
    private static final NativeLibrary LIBRARY = NativeLibrary.getInstance("libcudf.so");

    private Nvcomp() {}

    /** Every codec's options take 64 bytes, and zeros are the defaults. */
    @Structure.FieldOrder("bytes")
    public static final class DefaultOptions extends Structure implements Structure.ByValue {
        public byte[] bytes = new byte[64];
    }

    /** The room that one page's output needs. */
    static long mostCompressedBytes(CompressionCodec codec, long pageBytes) {
        LongByReference bytes = new LongByReference();
        call(codec, "CompressGetMaxOutputChunkSize", pageBytes, new DefaultOptions(), bytes);
        return bytes.getValue();
    }

    static long compressionScratch(CompressionCodec codec, int pages, long largestPage, long totalBytes) {
        LongByReference bytes = new LongByReference();
        call(codec, "CompressGetTempSizeAsync", (long) pages, largestPage, new DefaultOptions(), bytes, totalBytes);
        return bytes.getValue();
    }

    /**
     * Queues the work on this thread's stream. The arrays are on the device, with 8 bytes for each page, or 4 for its status,
     * where 0 is success. A page has at most 16 MiB and is aligned to 4 bytes.
     */
    static void compress(
            CompressionCodec codec,
            int pages,
            long largestPage,
            long inputs,
            long inputSizes,
            DeviceMemoryBuffer scratch,
            long outputs,
            long outputSizes,
            long statuses) {
        call(
                codec,
                "CompressAsync",
                inputs,
                inputSizes,
                largestPage,
                (long) pages,
                scratch.getAddress(),
                scratch.getLength(),
                outputs,
                outputSizes,
                new DefaultOptions(),
                statuses,
                PER_THREAD_STREAM);
    }

    private static void call(CompressionCodec codec, String operation, Object... arguments) {
        String function = switch (codec) {
            case SNAPPY -> "nvcompBatchedSnappy" + operation;
            case ZSTD -> "nvcompBatchedZstd" + operation;
            default -> throw new IllegalArgumentException("No compressor for " + codec);
        };
        int status = LIBRARY.getFunction(function).invokeInt(arguments);
        if (status != 0) {
            throw new GpuException(function + " failed with nvCOMP error " + status + ".");
        }
    }
}
