package dev.reactorgpu.cli;

import dev.reactorgpu.io.CsvSink;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The format of a command's output. */
final class FormatOptions {
    @Option(
            names = "--format",
            paramLabel = "parquet|csv|jsonl|arrow",
            description = "The output's format (default: parquet).")
    DataFormat format = DataFormat.PARQUET;

    @Option(
            names = "--output-delimiter",
            paramLabel = "CHAR",
            converter = Delimiter.class,
            description = "Of CSV output: one character, or tab (default: a comma).")
    @Nullable
    Character delimiter;

    @Option(
            names = "--no-escape-formulas",
            description = "In CSV output, put no apostrophe before text that looks like a formula.")
    boolean keepFormulas;

    void check(BaseCommand command) {
        command.require(
                format == DataFormat.CSV || (delimiter == null && !keepFormulas),
                "--output-delimiter and --no-escape-formulas need --format csv.");
    }

    FileSink<?> applyTo(FileSink<?> sink) {
        return sink instanceof CsvSink csv
                ? (delimiter == null ? csv : csv.delimiter(delimiter)).escapeFormulas(!keepFormulas)
                : sink;
    }
}
