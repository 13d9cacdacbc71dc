package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.countDistinct;
import static dev.reactorgpu.ops.Aggregate.median;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.ops.WindowFunction.lag;
import static dev.reactorgpu.ops.WindowFunction.rowNumber;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.examples.start.FirstJob;
import dev.reactorgpu.io.CompactionResult;
import dev.reactorgpu.io.CsvSink;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.JsonSource;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.Window;
import dev.reactorgpu.sql.SqlContext;
import dev.reactorgpu.test.GpuExtension;
import dev.reactorgpu.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The examples with which the manual's pages open. Each page must show the output that its example gives. */
@ExtendWith(GpuExtension.class)
class OpeningsTest {
    @TempDir
    Path folder;

    private GpuContext gpu;
    private Frame clicks;

    @BeforeEach
    void scan(GpuContext context) {
        gpu = context;
        Path csv = Path.of("data/clicks.csv");
        clicks = Frame.scan(CsvSource.of(csv));
    }

    private static void assertShown(String page, String output) throws IOException {
        assertThat(Files.readString(Path.of("..", "docs", page + ".md")))
                .contains("```text\n" + output.stripTrailing() + "\n```");
    }

    private void assertShown(String page, Frame result) throws IOException {
        assertShown(page, result.show(gpu).block());
    }

    @Test
    void aggregates() throws IOException {
        Frame byPage = clicks.groupBy("page")
                .aggregate(
                        count().as("views"),
                        countDistinct("user").as("users"),
                        median("latency_ms").as("latency"))
                .sort(col("page").asc());

        assertShown("aggregates", byPage);
    }

    @Test
    void values() throws IOException {
        Frame speeds = clicks.select(
                        col("latency_ms").cast(ArrowTypes.FLOAT64).div(1000).as("seconds"),
                        when(col("latency_ms").gt(100), "slow")
                                .otherwise("fast")
                                .as("speed"))
                .limit(2);

        assertShown("values", speeds);
    }

    @Test
    void text() throws IOException {
        Frame sections = clicks.filter(col("page").ne("/home"))
                .select(col("page").substring(2).upper().as("section"))
                .distinct()
                .sort(col("section").asc());

        assertShown("text", sections);
    }

    @Test
    void time() throws IOException {
        Expr local = col("time").atZone(ZoneId.of("Europe/Berlin"));
        Frame days = clicks.groupBy(
                        local.truncate(ChronoUnit.DAYS).cast(ArrowTypes.DATE).as("day"))
                .aggregate(count().as("views"))
                .sort(col("day").asc());

        assertShown("time", days);
    }

    @Test
    void windows() throws IOException {
        Frame paths = clicks.window(
                        Window.partitionBy("user").orderBy(col("time").asc()),
                        rowNumber().as("step"),
                        lag(col("page"), 1).as("before"))
                .select("user", "step", "before", "page")
                .top(3, col("user").asc(), col("step").asc());

        assertShown("windows", paths);
    }

    @Test
    void steps() throws IOException {
        Frame byDevice = clicks.groupBy("page")
                .pivot("device", "phone", "desktop")
                .aggregate(count())
                .sort(col("page").asc());

        assertShown("steps", byDevice);
    }

    @Test
    void sqlFunctions() throws IOException {
        Frame months = SqlContext.create()
                .register("clicks", clicks)
                .query(
                        "SELECT strftime(time, '%Y-%m') AS month, quantile_disc(latency_ms, 0.9) AS p90 FROM clicks GROUP BY 1");

        assertShown("sql-functions", months);
    }

    @Test
    void json() throws IOException {
        Path file = Path.of("data/clicks.jsonl");

        Frame first = Frame.scan(JsonSource.of(file).columnType("latency_ms", ArrowTypes.INT32))
                .select("user", "latency_ms")
                .limit(2);

        assertShown("json", first);
    }

    @Test
    void formats() {
        Path input = Path.of("data/clicks.jsonl");
        Path output = folder;

        WriteResult written = JsonSource.of(input)
                .read(gpu)
                .as(CsvSink.to(output).partitionBy("device").gzip()::write)
                .block();

        assertThat(written.rowCount()).isEqualTo(10);
    }

    @Test
    void parquetAndItsLog() {
        Path input = folder.resolve("in");
        Path output = folder.resolve("out");
        clicks.write(gpu, ParquetSink.to(input)).block();

        WriteResult written = ParquetSource.of(input)
                .select("user", "page", "device")
                .filter(ParquetFilter.eq("page", "/home"))
                .read(gpu)
                .as(ParquetSink.to(output).partitionBy("device").mode(WriteMode.APPEND)::write)
                .block();

        assertThat(written.rowCount()).isBetween(1L, 9L);
        Path dataset = folder.resolve("log");

        ParquetSink sink = ParquetSink.to(dataset).mode(WriteMode.APPEND);
        clicks.write(gpu, sink.writeId("monday")).block();
        clicks.write(gpu, sink.writeId("monday")).block(); // A repeat changes nothing.
        clicks.write(gpu, sink.writeId("tuesday")).block();
        CompactionResult merged = sink.compact(gpu).block();

        assertThat(List.of(merged.replacedFileCount(), merged.newFileCount())).containsExactly(2, 1);
        assertThat(merged.rowCount()).isEqualTo(20);
    }

    @Test
    void memory() {
        Path output = folder;

        try (GpuContext small = GpuContext.builder().deviceMemory(256L << 20).build()) {
            clicks.sort(col("time").asc()).write(small, ParquetSink.to(output)).block();
            System.out.println(small.stats());
        }

        assertThat(ParquetSource.of(output).read(gpu).as(GpuFlux.rows()).count().block())
                .isEqualTo(10);
    }

    @Test
    void otherTools() throws IOException {
        Path table = folder.resolve("delta");
        clicks.write(gpu, ParquetSink.to(table)).block();
        Files.writeString(Files.createDirectory(table.resolve("_delta_log")).resolve("0.json"), "{}");

        Frame everyStoredRow =
                Frame.scan(ParquetSource.of(table + "/**/*.parquet").unionSchemas());

        assertThat(everyStoredRow.toFlux(gpu).as(GpuFlux.rows()).count().block())
                .isEqualTo(10);
        assertThatThrownBy(ParquetSource.of(table).schema()::block).hasMessageContaining("a Delta table");
    }

    /** In a process of its own, as a reader would run it. */
    @Test
    void gettingStarted() throws IOException, InterruptedException {
        ProcessBuilder jvm = Jvm.command(FirstJob.class);
        jvm.command().add(1, "-Djava.io.tmpdir=" + folder);
        Process program = jvm.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = program.inputReader(UTF_8)
                .lines()
                .filter(line -> !line.contains(" INFO "))
                .collect(Collectors.joining("\n"));
        assertThat(program.waitFor()).isZero();
        assertShown("getting-started", output);
    }
}
