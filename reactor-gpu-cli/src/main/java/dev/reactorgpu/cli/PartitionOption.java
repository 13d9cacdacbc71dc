package dev.reactorgpu.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The output's partition columns. */
final class PartitionOption {
    @Option(
            names = "--partition-by",
            split = ",(?![^(]*\\))",
            splitSynopsisLabel = ",",
            paramLabel = "COLUMN",
            description =
                    "Make a folder for each value of these. A new table also takes day(COLUMN), bucket(N,COLUMN) and the like.")
    List<String> keys = new ArrayList<>();
}
