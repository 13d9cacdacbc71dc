package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.S3Options;
import java.net.URI;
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

    @Option(names = "--s3-endpoint", paramLabel = "URL", description = "Another server than AWS's.")
    @Nullable
    URI endpoint;

    @Option(
            names = "--s3-region",
            paramLabel = "REGION",
            description = "The region. Credentials come from AWS's usual sources.")
    @Nullable
    String region;

    @Option(names = "--s3-path-style", description = "Put the bucket in the path instead of the host name.")
    boolean pathStyle;

    @Option(names = "--s3-anonymous", description = "Send no credentials, for a public bucket.")
    boolean anonymous;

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
        S3Options options = pathStyle ? S3Options.defaults().pathStyle() : S3Options.defaults();
        options = endpoint == null ? options : options.endpoint(endpoint);
        options = anonymous ? options.anonymous() : options;
        return region == null ? options : options.region(region);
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
