package dev.reactorgpu.cli;

import picocli.CommandLine.Option;

/** The column that names the rows. */
final class IdOption {
    @Option(names = "--id", required = true, paramLabel = "COLUMN", description = "Unique, and never null.")
    String column = "";
}
