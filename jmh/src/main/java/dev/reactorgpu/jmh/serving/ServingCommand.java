package dev.reactorgpu.jmh.serving;

import static java.util.Collections.nCopies;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.suite.ContextCommand;
import dev.reactorgpu.jmh.suite.OptionChecks;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times a filter and aggregate over cached rows, with other constants in each call, beside DuckDB. */
@Command(name = "serving", description = "Measures the latency and throughput of a small query on a cached table.")
public final class ServingCommand extends ContextCommand {
    @Option(names = "--rows", paramLabel = "N", description = "Rows in the table (default: 10000000).")
    private int rows = 10_000_000;

    @Option(names = "--callers", paramLabel = "N", description = "Threads that ask at once (default: 32).")
    private int callers = 32;

    @Option(
            names = "--seconds",
            paramLabel = "S",
            description = "How long each engine warms up, answers one caller, and answers all (default: 2 each).")
    private double seconds = 2;

    @Option(names = "--scratch", paramLabel = "DIR", description = "For the rows as Parquet (default: /dev/shm).")
    private @Nullable Path scratch;

    public static void main(String[] arguments) {
        new ServingCommand().runAndExit(arguments);
    }

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException, ExecutionException {
        CommandLine command = checkedCommandLine();
        OptionChecks.require(command, seconds > 0 && seconds <= 3600, "--seconds must be above 0 and at most 3600.");
        Path folder = Folders.newScratch(scratch);
        try (GpuContext gpu = openContext()) {
            compare(gpu, folder.resolve("sales"), command.getOut());
            return 0;
        } finally {
            Folders.delete(folder);
        }
    }

    private void compare(GpuContext gpu, Path folder, PrintWriter out)
            throws SQLException, InterruptedException, ExecutionException {
        List<Question> questions = Sales.write(gpu, folder, rows);
        try (CachedSales cached = new CachedSales(gpu, folder);
                DuckDbSales duckDb = new DuckDbSales(folder)) {
            out.printf(
                    Locale.ROOT,
                    "%,d rows. %s backend (%s), and %s.%n",
                    rows,
                    gpu.backend(),
                    gpu.backendReason(),
                    duckDb.describe());
            out.printf("%-12s %-30s   %d callers%n", "", "1 caller", callers);
            out.printf(
                    "%-12s %8s %10s %10s   %9s %10s %10s%n",
                    "", "queries", "median ms", "p99 ms", "queries/s", "median ms", "p99 ms");
            List<Caller> ourPrepared = nCopies(callers, cached.prepared());
            List<Caller> ourAnew = nCopies(callers, cached.builtAnew());
            List<Caller> ourSql = nCopies(callers, cached.asSql());
            List<Caller> theirPrepared = duckDb.callers(callers);
            // Ours share most of their code, so all warm up before any is measured.
            for (List<Caller> engine : List.of(theirPrepared, ourAnew, ourSql, ourPrepared)) {
                warmUp(engine, questions);
            }
            double prepared = measure("prepared", ourPrepared, questions, out);
            double anew = measure("built anew", ourAnew, questions, out);
            measure("as SQL", ourSql, questions, out);
            double theirs = measure("DuckDB", theirPrepared, questions, out);
            out.printf(
                    Locale.ROOT,
                    "Every answer was right. Queries a second against DuckDB's: %.2f times prepared, %.2f times built anew.%n",
                    prepared / theirs,
                    anew / theirs);
        }
    }

    private Duration length() {
        return Duration.ofNanos((long) (seconds * 1e9));
    }

    private void warmUp(List<Caller> all, List<Question> questions) throws InterruptedException, ExecutionException {
        // The first answer compiles kernels, which would use up the time.
        Load.measure(all.subList(0, 1), questions, Duration.ZERO);
        Load.measure(all, questions, length().dividedBy(2));
        Load.measure(all.subList(0, 1), questions, length().dividedBy(2));
    }

    /** Prints a line, and returns the queries a second with all callers. */
    private double measure(String label, List<Caller> all, List<Question> questions, PrintWriter out)
            throws InterruptedException, ExecutionException {
        Load alone = Load.measure(all.subList(0, 1), questions, length());
        Load together = Load.measure(all, questions, length());
        out.printf(
                Locale.ROOT,
                "%-12s %8d %10.2f %10.2f   %9.0f %10.2f %10.2f%n",
                label,
                alone.latencies().millis().size(),
                alone.latencies().percentile(50),
                alone.latencies().percentile(99),
                together.perSecond(),
                together.latencies().percentile(50),
                together.latencies().percentile(99));
        return together.perSecond();
    }
}
