package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ArrowSource;
import dev.reactorgpu.io.CsvSink;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.FileSource;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "copy", description = "Copy a dataset, optionally in another format or partitioned by some columns.")
final class CopyCommand extends BaseCommand {
    private static final Pattern OTHER_FORMAT =
            Pattern.compile("(?i)\\.([ct]sv|jsonl?|ndjson|arrow|feather)(\\.gz|\\.zst)?/?$");

    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    PartitionOption partitions = new PartitionOption();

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

    @Override
    void checkOptions() {
        require(
                format == DataFormat.CSV || (delimiter == null && !keepFormulas),
                "--output-delimiter and --no-escape-formulas need --format csv.");
    }

    @Override
    void run(GpuContext gpu, CommandLine command) {
        if (!command.getParseResult().hasMatchedOption("--format")
                && OTHER_FORMAT.matcher(job.target).find()) {
            command.getErr()
                    .println("reactor-gpu: " + job.target
                            + " will be a folder of Parquet files. --format chooses another format.");
        }
        FileSink<?> sink = job.sink(format).partitionBy(partitions.keys);
        if (sink instanceof CsvSink csv) {
            sink = (delimiter == null ? csv : csv.delimiter(delimiter)).escapeFormulas(!keepFormulas);
        }
        FileSource source = job.source();
        if (source instanceof ArrowSource && format == DataFormat.PARQUET) {
            source = Timestamps.retyped(
                    source, requireNonNull(source.schema().block()).getFields(), CopyCommand::storable);
        }
        Job.run(command, gpu, source, tables -> tables, sink);
    }

    /** Arrow files often count seconds, for which Parquet has no type. */
    private static ArrowType.Timestamp storable(ArrowType.Timestamp type) {
        return type.getUnit() == TimeUnit.SECOND
                ? new ArrowType.Timestamp(TimeUnit.MILLISECOND, type.getTimezone())
                : type;
    }
}
