package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ArrowSource;
import dev.reactorgpu.io.DataFormat;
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
                && !CatalogOptions.namesTable(job.target)
                && OTHER_FORMAT.matcher(job.target).find()) {
            command.getErr()
                    .println("reactor-gpu: " + job.target
                            + " will be a folder of Parquet files. --format chooses another format.");
        }
        Output sink = job.output.open(job.target, output, partitions.keys, job);
        Input source = job.source();
        if (source instanceof Input.Files files
                && files.source() instanceof ArrowSource arrow
                && output.format == DataFormat.PARQUET) {
            source = new Input.Files(Timestamps.retyped(
                    arrow, requireNonNull(arrow.schema().block()).getFields(), CopyCommand::storable));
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
