package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.arrow.ArrowFormat;
import dev.reactorgpu.io.internal.filescan.FileScanSpec;
import java.nio.file.Path;

/** Describes Arrow IPC files to read, in the file format, which is also Feather's, or in the stream format. */
public final class ArrowSource extends SequentialSource<ArrowSource> {
    private ArrowSource(FileScanSpec spec) {
        super(spec);
    }

    /** Each location is a file, a folder or a glob, either local or {@code s3://bucket/key}. */
    public static ArrowSource of(String... locations) {
        return new ArrowSource(FileScanSpec.of(ArrowFormat.INSTANCE, locations));
    }

    public static ArrowSource of(Path... locations) {
        return new ArrowSource(FileScanSpec.of(ArrowFormat.INSTANCE, locations));
    }

    @Override
    ArrowSource with(FileScanSpec changed) {
        return new ArrowSource(changed);
    }
}
