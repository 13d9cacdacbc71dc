package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.arrow.ArrowOutputFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.write.OutputFormat;
import java.nio.file.Path;

/** Describes files to write in Arrow's IPC file format, which is also Feather's. Zstd compresses the buffers inside them. */
public final class ArrowSink extends FileSink<ArrowSink> {
    private ArrowSink(String root) {
        super(root);
    }

    private ArrowSink(ArrowSink other) {
        super(other);
    }

    /** The location is a local folder or {@code s3://bucket/prefix}. */
    public static ArrowSink to(String location) {
        return new ArrowSink(Locations.normalize(location));
    }

    public static ArrowSink to(Path folder) {
        return new ArrowSink(Locations.of(folder));
    }

    @Override
    ArrowSink copy() {
        return new ArrowSink(this);
    }

    @Override
    OutputFormat<?> format(Compression codec) {
        return new ArrowOutputFormat(isZstd(codec));
    }
}
