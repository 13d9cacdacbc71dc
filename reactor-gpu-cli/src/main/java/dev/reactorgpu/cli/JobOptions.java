package dev.reactorgpu.cli;

import dev.reactorgpu.io.ParquetSink;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The dataset to read and the one to write. */
final class JobOptions extends InputOptions {
    @Parameters(index = "1", paramLabel = "OUT", description = "A folder, local or s3://, or iceberg:NAME.")
    String target = "";

    @Mixin
    SinkOptions output = new SinkOptions();

    Output sink(List<String> partitions) {
        return output.open(target, new FormatOptions(), partitions, this);
    }

    /** For a second output, which the limits on files do not apply to. */
    ParquetSink sinkTo(String folder) {
        return (ParquetSink) output.withoutLimits(ParquetSink.to(output.requireFolder(folder, this)), this);
    }
}
