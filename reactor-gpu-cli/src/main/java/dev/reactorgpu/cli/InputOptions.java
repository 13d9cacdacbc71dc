package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The one dataset that a command reads. */
class InputOptions extends SourceOptions {
    @Parameters(
            index = "0",
            paramLabel = "IN",
            description =
                    "A file, folder or glob, local or s3://. Or an Iceberg table: its *.metadata.json, or iceberg:NAME.")
    String location = "";

    @Option(names = "--select", split = ",", paramLabel = "COLUMN", description = "Read only these columns.")
    @Nullable
    List<String> columns;

    private @Nullable Input opened;

    /** It blocks to tell the format, once. */
    Input source() {
        if (opened == null) {
            Input all = input(
                    location,
                    requireNonNull(command).commandLine().getParseResult().matchedOptions());
            opened = columns == null ? all : all.select(columns);
        }
        return opened;
    }
}
