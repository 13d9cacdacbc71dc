package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.S3Options;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How to read datasets, and how to reach S3. */
class SourceOptions {

    @Option(
            names = "--input-format",
            paramLabel = "parquet|csv|jsonl|arrow",
            description = "The input's format (default: by the files' extensions).")
    @Nullable
    DataFormat format;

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

    /** It blocks unless the format was given. */
    final DataFormat formatOf(String location) {
        return format != null
                ? format
                : requireNonNull(DataFormat.detect(location, s3()).block());
    }

    /** Takes the options that must apply to this format. */
    final FileSource source(String location, DataFormat found, List<OptionSpec> given) {
        FileSource source = found.source(location).s3(s3());
        try {
            source = text.applyTo(source, found, given);
        } catch (IllegalArgumentException e) {
            throw usage(String.valueOf(e.getMessage()));
        }
        return union ? source.unionSchemas() : source;
    }
}
