package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "copy", description = "Copy a dataset, optionally partitioned by some columns.")
final class CopyCommand extends BaseCommand {
    @Mixin
    JobOptions job = new JobOptions();

    @Option(
            names = "--partition-by",
            split = ",",
            paramLabel = "COLUMN",
            description = "Make a folder for each value of these.")
    List<String> keys = new ArrayList<>();

    @Override
    void run(GpuContext gpu, CommandLine command) {
        Job.run(command, gpu, job.source(), tables -> tables, job.sink().partitionBy(keys));
    }
}
