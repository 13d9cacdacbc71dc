package dev.reactorgpu.cli;

import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.ParquetSink;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;

/** The dataset to read and the one to write. */
final class JobOptions extends InputOptions {
    @Parameters(index = "1", paramLabel = "OUT", description = "A folder, local or s3://.")
    String target = "";

    @Mixin
    SinkOptions output = new SinkOptions();

    ParquetSink sink() {
        return (ParquetSink) sink(DataFormat.PARQUET);
    }

    FileSink<?> sink(DataFormat format) {
        return output.applyTo(format.sink(target), this);
    }

    /** For a second output, which the limits on files do not apply to. */
    ParquetSink sinkTo(String folder) {
        return (ParquetSink) output.withoutLimits(ParquetSink.to(folder), this);
    }

    /** Begins a write and abandons it, so that a folder that the mode forbids is refused before any long work. It blocks. */
    static void requireWritable(ParquetSink sink) {
        sink.write(Flux.error(new Abandoned())).onErrorComplete(Abandoned.class).block();
    }

    private static final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
