package dev.reactorgpu.examples.analytics;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.countDistinct;
import static dev.reactorgpu.ops.Aggregate.grouping;
import static dev.reactorgpu.ops.Aggregate.median;
import static dev.reactorgpu.ops.Aggregate.min;
import static dev.reactorgpu.ops.Aggregate.quantile;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.WindowFunction.lag;
import static dev.reactorgpu.ops.WindowFunction.running;
import static dev.reactorgpu.ops.WindowFunction.sliding;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.JsonSource;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.Window;
import dev.reactorgpu.ops.WindowFrame;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Answers questions about a CSV or JSON-lines file with the columns user, time, page, device and latency_ms. */
public final class ClickReport {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    private final Frame clicks;

    ClickReport(String file) {
        FileSource source = file.endsWith(".csv") ? CsvSource.of(file) : JsonSource.of(file);
        clicks = Frame.scan(source).with(col("time").atZone(BERLIN).as("time"));
    }

    public static void main(String[] arguments) {
        if (arguments.length != 1) {
            System.err.println("Name one .csv or .jsonl file, such as examples/data/clicks.csv.");
            System.exit(2);
        }
        ClickReport report = new ClickReport(arguments[0]);
        try (GpuContext gpu = GpuContext.create()) {
            for (Frame answer : List.of(
                    report.users(ChronoUnit.DAYS),
                    report.users(ChronoUnit.WEEKS),
                    report.sessions(),
                    report.sevenDayAverage(),
                    report.latency(),
                    report.pagesByDevice(),
                    report.subtotals())) {
                System.out.println(answer.show(gpu).block());
            }
        }
    }

    Frame users(ChronoUnit unit) {
        return clicks.groupBy(col("time").truncate(unit).cast(ArrowTypes.DATE).as("from"))
                .aggregate(countDistinct("user").as("users"))
                .sort(col("from").asc());
    }

    Frame sessions() {
        Window history = Window.partitionBy("user").orderBy(col("time").asc());
        Expr startsAnew = col("time").minus(col("previous")).gt(Duration.ofMinutes(30));
        return clicks.window(history, lag(col("time"), 1).as("previous"))
                .window(history, running(count().filter(startsAnew)).as("session"))
                .groupBy("user", "session")
                .aggregate(min("time").as("start"), count().as("clicks"))
                .sort(col("start").asc());
    }

    /** A day without clicks has no row, but counts as one of the seven. */
    Frame sevenDayAverage() {
        Window days = Window.partitionBy().orderBy(col("day").asc());
        return clicks.groupBy(col("time").cast(ArrowTypes.DATE).as("day"))
                .aggregate(count().as("clicks"))
                .window(days, sliding(sum("clicks"), WindowFrame.range(-6, 0)).as("week"))
                .select(col("day"), col("week").div(7.0).as("average"));
    }

    Frame latency() {
        return clicks.groupBy("device")
                .aggregate(
                        median("latency_ms").as("median"),
                        quantile("latency_ms", 0.95).as("p95"));
    }

    Frame pagesByDevice() {
        return clicks.groupBy("page").pivot("device", "phone", "desktop").aggregate(count());
    }

    Frame subtotals() {
        return clicks.rollup("device", "page")
                .aggregate(count().as("clicks"), grouping("device", "page").as("level"))
                .sort(col("device").asc(), col("page").asc());
    }
}
