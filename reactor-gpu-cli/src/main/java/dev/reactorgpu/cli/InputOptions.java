package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.FileSource;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The one dataset that a command reads. */
class InputOptions extends SourceOptions {
    @Parameters(index = "0", paramLabel = "IN", description = "A file, folder or glob, local or s3://.")
    String location = "";

    @Option(names = "--select", split = ",", paramLabel = "COLUMN", description = "Read only these columns.")
    @Nullable
    List<String> columns;

    /** It blocks to tell the format, once. */
    FileSource source() {
        format = formatOf(location);
        FileSource source = source(
                location,
                format,
                requireNonNull(command).commandLine().getParseResult().matchedOptions());
        return columns == null ? source : source.select(columns);
    }
}
