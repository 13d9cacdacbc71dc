package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.scan.Dataset;
import dev.reactorgpu.io.internal.scan.ScanSpec;
import dev.reactorgpu.io.internal.scan.Split;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.util.List;

/** What it takes to read and write a dataset from several processes. It is not part of the API. */
public final class ClusterInternals {
    private ClusterInternals() {}

    /** Lists the files. It blocks. */
    public static Split list(ParquetSource source) {
        return new Dataset(source.spec()).whole();
    }

    public static ParquetSource reading(ParquetSource source, Split share) {
        return source.reading(share);
    }

    public static ScanSpec spec(ParquetSource source) {
        return source.spec();
    }

    public static ParquetSource source(ScanSpec spec) {
        return ParquetSource.of(spec);
    }

    public static WriteSpec spec(ParquetSink sink) {
        return sink.spec();
    }

    public static WriteResult result(WriteSpec spec, List<StagedFiles.File> files) {
        return new WriteResult(spec.keys(), files);
    }
}
