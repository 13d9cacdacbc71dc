package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.testing.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** Default settings in a JVM whose heap is far smaller than the machine. */
@Tag("long")
class SmallHeapTest {
    @TempDir
    Path folder;

    private void run(String job) throws IOException, InterruptedException {
        ProcessBuilder jvm = Jvm.command(SmallHeapTest.class, job, folder.toString());
        jvm.command().addAll(1, List.of("-Xmx48m", "-XX:+ExitOnOutOfMemoryError"));
        Jvm.assertSucceeds(jvm);
    }

    @Test
    void theKernelsOfASortAndAnAggregateFit() throws Exception {
        run("query");
    }

    @Test
    void theFootersOfManyWideFilesFit() throws Exception {
        run("footers");
    }

    @Test
    void moreKeysThanItCanTrackAreRefused() throws Exception {
        run("keys");
    }

    public static void main(String[] arguments) {
        try (GpuContext gpu = GpuContext.builder().backend(BackendKind.CPU).build()) {
            record Value(int n) {}
            int tables = arguments[0].equals("query") ? 400 : arguments[0].equals("keys") ? 10 : 1;
            int rows = arguments[0].equals("footers") ? 800 : 10_000;
            Frame numbers = Frame.from(Flux.range(0, tables)
                    .map(table -> gpu.fromRecords(
                            Value.class,
                            IntStream.range(table * rows, (table + 1) * rows)
                                    .mapToObj(Value::new)
                                    .toList())));
            ParquetSink sink = ParquetSink.to(arguments[1]).partitionBy("n");
            switch (arguments[0]) {
                case "query" ->
                    assertThat(numbers.groupBy("n")
                                    .aggregate(Aggregate.count())
                                    .sort(col("n").desc())
                                    .toFlux(gpu)
                                    .as(GpuFlux.rows(Value.class))
                                    .blockFirst())
                            .isEqualTo(new Value(tables * rows - 1));
                case "footers" -> {
                    Expr[] columns = IntStream.range(0, 150)
                            .mapToObj(i -> col("n").as("c" + i))
                            .toArray(Expr[]::new);
                    assertThat(sink.write(numbers.with(columns).toFlux(gpu))
                                    .block()
                                    .files())
                            .hasSize(rows);
                }
                default ->
                    assertThatThrownBy(sink.write(numbers.with(col("n").as("c")).toFlux(gpu))::block)
                            .hasMessageContainingAll("[n]", "-Xmx");
            }
        }
    }
}
