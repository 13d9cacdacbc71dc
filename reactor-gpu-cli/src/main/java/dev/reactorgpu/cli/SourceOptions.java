package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.iceberg.IcebergSource;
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

/** How to read datasets, and how to reach S3 and a catalog. */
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

    @Mixin
    CatalogOptions catalog = new CatalogOptions();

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

    /**
     * It blocks to tell the format, unless that was given.
     *
     * @param given the options that must apply to the format
     */
    final Input input(String location, List<OptionSpec> given) {
        try {
            if (CatalogOptions.namesTable(location) || IcebergSource.isMetadataFile(location)) {
                TextOptions.requireApplicable(DataFormat.PARQUET, given);
                return new Input.Table(
                        CatalogOptions.namesTable(location)
                                ? catalog.source(location, s3)
                                : IcebergSource.of(location).s3(s3()));
            }
            DataFormat found = format != null
                    ? format
                    : requireNonNull(DataFormat.detect(location, s3()).block());
            FileSource source = text.applyTo(found.source(location).s3(s3()), found, given);
            return new Input.Files(union ? source.unionSchemas() : source);
        } catch (IllegalArgumentException e) {
            throw usage(String.valueOf(e.getMessage()));
        }
    }
}
