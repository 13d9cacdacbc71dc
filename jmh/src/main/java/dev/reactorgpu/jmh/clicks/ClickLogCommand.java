package dev.reactorgpu.jmh.clicks;

import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.jmh.suite.SuiteCommand;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The queries on a click log. Generating it needs pyarrow. */
@Command(
        name = "click-log",
        description = "Times 27 queries on a click log against DuckDB on the same files, and compares each answer.")
public final class ClickLogCommand extends SuiteCommand {
    @Option(names = "--rows", paramLabel = "N", description = "A file has a million of them (default: 100 million).")
    private long rows = 100_000_000;

    public static void main(String[] arguments) {
        System.exit(commandLine(new ClickLogCommand()).execute(arguments));
    }

    @Override
    protected Suite suite(Path folder) {
        require(rows >= 1, "--rows must be positive.");
        return new ClickLog(folder, rows);
    }
}
