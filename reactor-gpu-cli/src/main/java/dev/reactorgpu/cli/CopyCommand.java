package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ArrowSource;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.FileSource;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "copy", description = "Copy a dataset, optionally in another format or partitioned by some columns.")
final class CopyCommand extends BaseCommand {
    private static final Pattern OTHER_FORMAT =
            Pattern.compile("(?i)\\.([ct]sv|jsonl?|ndjson|arrow|feather)(\\.gz|\\.zst)?/?$");

    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    PartitionOption partitions = new PartitionOption();

    @Mixin
    FormatOptions output = new FormatOptions();

    @Override
    void checkOptions() {
        output.check(this);
    }

    @Override
    void run(GpuContext gpu, CommandLine command) {
        if (!command.getParseResult().hasMatchedOption("--format")
                && OTHER_FORMAT.matcher(job.target).find()) {
            command.getErr()
                    .println("reactor-gpu: " + job.target
                            + " will be a folder of Parquet files. --format chooses another format.");
        }
        FileSink<?> sink = output.applyTo(job.sink(output.format)).partitionBy(partitions.keys);
        FileSource source = job.source();
        if (source instanceof ArrowSource && output.format == DataFormat.PARQUET) {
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
