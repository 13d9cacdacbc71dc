package dev.reactorgpu.jmh.tpch;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.jmh.suite.SuiteCommand;
import dev.reactorgpu.jmh.tpch.data.Generator;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The queries derived from TPC-H. */
@Command(
        name = "tpch",
        description = "Times 22 queries derived from TPC-H against DuckDB on the same files, and compares each answer.")
public class TpchCommand extends SuiteCommand {
    private static final double SMALLEST_SCALE = 0.01;
    /** The line items are then one file of about 10 MB. */
    private static final double SMALL_QUERY_SCALE = 0.05;

    private static final List<Integer> SMALL_QUERIES = List.of(1, 6);
    private static final Repeats SMALL_QUERY_REPEATS = new Repeats(300, 101);

    @Option(
            names = "--scale",
            paramLabel = "S",
            description = "The scale factor, from 0.01. Scale 1 has 6 million line items.")
    private @Nullable Double scale;

    @Option(
            names = "--small-query",
            description =
                    "Filters and aggregates one 10 MB file: queries 1 and 6 at scale 0.05, with 300 warm-ups and 101 runs.")
    private boolean small;

    @Option(
            names = "--writer",
            paramLabel = "sink|duckdb|pyarrow-zstd",
            description = "Reads the files of our sink (default), DuckDB's copy of them with its defaults,"
                    + " or pyarrow's with Zstd and nullable columns.")
    private TpchData.Writer writer = TpchData.Writer.SINK;

    @Option(names = "--sql", description = "Runs the specification's SQL, and not the frames.")
    private boolean sql;

    public static void main(String[] arguments) {
        System.exit(commandLine(new TpchCommand()).execute(arguments));
    }

    protected final double scale() {
        return requireNonNullElse(scale, small ? SMALL_QUERY_SCALE : Double.NaN);
    }

    @Override
    protected Suite suite(Path folder) {
        double factor = scale();
        require(factor >= SMALLEST_SCALE && factor <= Generator.LARGEST_SCALE, "--scale must be from 0.01 to 10000.");
        return new TpchSuite(new TpchData(folder, factor, writer), sql);
    }

    @Override
    protected List<Integer> defaultQueries(Suite suite) {
        return small ? SMALL_QUERIES : super.defaultQueries(suite);
    }

    @Override
    protected Repeats defaultRepeats(BackendKind backend) {
        return small ? SMALL_QUERY_REPEATS : super.defaultRepeats(backend);
    }
}
