package dev.reactorgpu.io.internal.block;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

/** The compression of a text file. Both codecs allow a file to be several streams in a row, so each block is one. */
public enum TextCodec {
    NONE(""),
    GZIP(".gz"),
    ZSTD(".zst");

    private static final int BUFFER_BYTES = 16 << 10;

    final String suffix;

    TextCodec(String suffix) {
        this.suffix = suffix;
    }

    /** Closing the result ends the stream. */
    OutputStream compressing(OutputStream out) throws IOException {
        return switch (this) {
            case NONE -> out;
            case GZIP -> new GZIPOutputStream(out, BUFFER_BYTES);
            case ZSTD -> new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
        };
    }
}
