package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "copy", description = "Copy a dataset, optionally partitioned by some columns.")
final class CopyCommand extends BaseCommand {
    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    PartitionOption partitions = new PartitionOption();

    @Override
    void run(GpuContext gpu, CommandLine command) {
        Job.run(command, gpu, job.source(), tables -> tables, job.sink().partitionBy(partitions.keys));
    }
}
