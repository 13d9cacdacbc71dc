package dev.reactorgpu.jmh.tpcds;

import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.jmh.suite.SuiteCommand;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The queries derived from TPC-DS. */
@Command(
        name = "tpcds",
        description =
                "Times the SQL of 99 queries derived from TPC-DS against DuckDB on the same files, and compares each answer.")
public final class TpcdsCommand extends SuiteCommand {
    @Option(
            names = "--scale",
            paramLabel = "S",
            required = true,
            description = "The scale factor, from 0.01. Scale 1 has 2.9 million store sales.")
    private double scale;

    public static void main(String[] arguments) {
        System.exit(commandLine(new TpcdsCommand()).execute(arguments));
    }

    @Override
    protected Suite suite(Path folder) {
        require(scale >= 0.01 && scale <= 100_000, "--scale must be from 0.01 to 100000.");
        return new TpcdsSuite(folder, scale);
    }
}
