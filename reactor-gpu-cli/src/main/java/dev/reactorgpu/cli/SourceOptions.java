package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.S3Options;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The dataset to read, and how to reach S3. */
class InputOptions {
    @Parameters(index = "0", paramLabel = "IN", description = "A file, folder or glob, local or s3://.")
    String location = "";

    @Option(
            names = "--input-format",
            paramLabel = "parquet|csv|jsonl|arrow",
            description = "The input's format (default: by the files' extensions).")
    @Nullable
    DataFormat format;

    @Option(names = "--select", split = ",", paramLabel = "COLUMN", description = "Read only these columns.")
    @Nullable
    List<String> columns;

    @Option(names = "--union-schemas", description = "Fill columns that some files lack with nulls, and widen types.")
    boolean union;

    @Mixin
    S3Flags s3 = new S3Flags();

    @Mixin
    TextOptions text = new TextOptions();

    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec command;

    /** The failure for a wrong command line. */
    final ParameterException usage(String rule) {
        return new ParameterException(requireNonNull(command).commandLine(), rule);
    }

    S3Options s3() {
        return s3.options();
    }

    /** It blocks to tell the format, once. */
    FileSource source() {
        if (format == null) {
            format = requireNonNull(DataFormat.detect(location, s3()).block());
        }
        FileSource source = format.source(location).s3(s3());
        try {
            source = text.applyTo(
                    source,
                    format,
                    requireNonNull(command).commandLine().getParseResult().matchedOptions());
        } catch (IllegalArgumentException e) {
            throw usage(String.valueOf(e.getMessage()));
        }
        source = columns == null ? source : source.select(columns);
        return union ? source.unionSchemas() : source;
    }
}
