package dev.reactorgpu.jmh.suite;

import dev.reactorgpu.GpuStats;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.jmh.job.Chart;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Prints the table of times, a line as soon as it is known. */
final class Report {
    private final PrintWriter out;
    private final IntFunction<String> labels;
    private final List<Line> lines = new ArrayList<>();

    /**
     * One query. The bytes are those of its last run.
     *
     * @param problem why our answer does not count, if it does not
     */
    record Line(
            int query,
            double seconds,
            double duckDbSeconds,
            long bytesRead,
            long spilledBytes,
            int rows,
            Optional<String> problem) {}

    Report(PrintWriter out, IntFunction<String> labels) {
        this.labels = labels;
        this.out = out;
        out.printf("%-7s %10s %10s %7s %11s %11s%n", "Query", "ms", "DuckDB ms", "ratio", "read", "spilled");
    }

    private static String times(String label, double ours, double theirs) {
        return String.format(Locale.ROOT, "%-7s %10.1f %10.1f %7.2f", label, 1000 * ours, 1000 * theirs, theirs / ours);
    }

    void add(Line line) {
        lines.add(line);
        out.printf(
                "%s %11s %11s  %s%n",
                times(labels.apply(line.query), line.seconds, line.duckDbSeconds),
                Sizes.format(line.bytesRead),
                Sizes.format(line.spilledBytes),
                line.problem.map(text -> "DIFFERS: " + text).orElse("matches"));
    }

    boolean allMatch() {
        return lines.stream().allMatch(line -> line.problem.isEmpty());
    }

    /** A wrong answer has no time, so nor have the sums then. */
    void finish(GpuStats stats) {
        List<Double> ours = lines.stream().map(Line::seconds).toList();
        List<Double> theirs = lines.stream().map(Line::duckDbSeconds).toList();
        out.printf(
                "%s %11s%n",
                times("Total", Timings.total(ours), Timings.total(theirs)),
                Sizes.format(lines.stream().mapToLong(Line::bytesRead).sum()));
        out.println(times("Geomean", Timings.geometricMean(ours), Timings.geometricMean(theirs)));
        out.println("Slower than DuckDB: "
                + lines.stream()
                        .filter(line -> line.seconds > line.duckDbSeconds)
                        .map(line -> labels.apply(line.query))
                        .toList());
        out.println("Device peak " + Sizes.format(stats.peakDeviceBytes()) + " of " + Sizes.format(stats.deviceBudget())
                + ", spilled " + Sizes.format(stats.spilledBytes()) + ", to disk "
                + Sizes.format(stats.spilledToDiskBytes()) + ", retries " + stats.retries()
                + ", row groups decoded on the host " + stats.hostDecodedRowGroups());
        if (!stats.decodedColumns().isEmpty()) {
            out.println("Columns decoded: " + stats.decodedColumns());
        }
        out.println(lines.stream().filter(line -> line.rows > 0).count() + " of " + lines.size()
                + " answers are not empty");
        out.println(lines.stream().filter(line -> line.problem.isEmpty()).count() + " of " + lines.size() + " match");
    }

    void draw(Path file, String title) throws IOException {
        Chart.write(
                file,
                title,
                lines.stream()
                        .flatMap(line -> Stream.of(
                                new Chart.Bar("Q" + labels.apply(line.query) + " reactor-gpu", line.seconds, true),
                                new Chart.Bar("DuckDB", line.duckDbSeconds, false)))
                        .toList());
    }
}
