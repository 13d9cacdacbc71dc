package dev.reactorgpu.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The output's partition columns. */
final class PartitionOption {
    @Option(
            names = "--partition-by",
            split = ",",
            paramLabel = "COLUMN",
            description = "Make a folder for each value of these.")
    List<String> keys = new ArrayList<>();
}
