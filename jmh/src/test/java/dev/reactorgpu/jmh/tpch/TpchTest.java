package dev.reactorgpu.jmh.tpch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import dev.reactorgpu.jmh.job.Pyarrow;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.Profile;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class TpchTest {
    @TempDir
    static Path folder;

    private static TpchData data;

    @BeforeAll
    static void generate() {
        data = new TpchData(folder, 0.01);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            data.generate(rig.gpu);
        }
    }

    private static void assertAllMatchTheShippedAnswers(Rig rig) {
        Assertions.assertAll(IntStream.rangeClosed(1, Queries.COUNT).mapToObj(number -> () -> {
            Query query = new Queries(data).get(number);
            List<Row> rows = query.frame()
                    .toFlux(rig.gpu)
                    .as(GpuFlux.rows())
                    .collectList()
                    .block();
            assertThat(ShippedQueries.answer(number).difference(rows, query.orderedBy()))
                    .as("query %d", number)
                    .isEmpty();
        }));
    }

    @OnBothBackends
    void allQueriesMatchWithAmpleMemory(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertAllMatchTheShippedAnswers(rig);
            assertThat(rig.gpu.stats().spilledBytes()).isZero();
        }
    }

    /** cuDF's scratch needs more than this budget, so on the GPU an outer context sets the allocator's limit. */
    @OnBothBackends
    void allQueriesMatchWithSpillingForced(BackendKind kind) {
        try (Rig outer = Rig.open(kind);
                Rig rig = Rig.open(
                        outer.gpu.backend(),
                        builder -> builder.deviceMemory(256 << 10).hostMemory(256 << 10))) {
            assertAllMatchTheShippedAnswers(rig);
            assertThat(rig.gpu.stats().spilledBytes()).isGreaterThan(256 << 10);
            assertThat(rig.gpu.stats().spilledToDiskBytes()).isPositive();
        }
    }

    private static String run(TpchCommand command, int status, String... options) {
        StringWriter out = new StringWriter();
        assertThat(TpchCommand.commandLine(command)
                        .setOut(new PrintWriter(out))
                        .setErr(new PrintWriter(out))
                        .execute(Stream.concat(Stream.of("--backend=cpu", "--data=" + folder), Stream.of(options))
                                .toArray(String[]::new)))
                .as("%s", out)
                .isEqualTo(status);
        return out.toString().strip();
    }

    @Test
    void theCommandComparesWithDuckDbOnItsOwnFiles() {
        Path chart = folder.resolve("chart.svg");
        assertThat(run(new TpchCommand(), 0, "--scale=0.01", "--writer=duckdb", "--chart=" + chart))
                .contains("written by DuckDB", "Total", "Geomean")
                .endsWith("22 of 22 match");
        assertThat(chart).content().contains("Q22 reactor-gpu", "DuckDB");
        assertThat(run(new TpchCommand(), 1, "--scale=0.01", "--queries=2", "--memory=64"))
                .contains("written by reactor-gpu")
                .endsWith("0 of 1 match");
        assertThat(run(new TpchCommand(), 2, "--scale=0")).contains("--scale must be");
    }

    @Test
    void theSpecificationsTextMatchesToo() {
        assertThat(run(new TpchCommand(), 0, "--scale=0.01", "--sql")).endsWith("22 of 22 match");
    }

    @Test
    void savedAnswersServeOnlyForTheSameFiles() throws IOException {
        String[] options = {"--scale=0.01", "--queries=10,17", "--reuse-duckdb"};
        assertThat(run(new TpchCommand(), 0, options)).doesNotContain("earlier run");
        assertThat(run(new TpchCommand(), 0, options))
                .contains("2 answers and times are from an earlier run")
                .endsWith("2 of 2 match");
        Files.setLastModifiedTime(new TpchSuite(data, false).files().get(0), FileTime.fromMillis(0));
        assertThat(run(new TpchCommand(), 0, options)).doesNotContain("earlier run");
    }

    @Test
    void aWrongAnswerCountsEvenInAWarmUp() {
        AtomicBoolean first = new AtomicBoolean(true);
        TpchCommand wrongOnce = new TpchCommand() {
            @Override
            protected Flux<GpuTable> toFlux(int query, Frame frame, GpuContext gpu, Consumer<Profile> profile) {
                return (first.getAndSet(false) ? frame.limit(1) : frame).toFlux(gpu);
            }
        };
        assertThat(run(wrongOnce, 1, "--scale=0.01", "--queries=4,6", "--warm-ups=1", "--runs=2"))
                .contains("DIFFERS: 1 rows instead of 5")
                .endsWith("1 of 2 match");
    }

    @Test
    void pyarrowRewritesEveryTableWithZstdAndNullableColumns() {
        assumeTrue(Pyarrow.isInstalled(), "pyarrow is not installed");
        assertThat(run(new TpchCommand(), 0, "--scale=0.01", "--writer=pyarrow-zstd", "--queries=1,9"))
                .contains("8 files", "written by parquet-cpp")
                .endsWith("2 of 2 match");
        String files = Sql.literal(folder + "/scale-0.01-pyarrow-zstd/*/*.parquet");
        assertThat(Sql.run("SELECT compression FROM parquet_metadata(" + files + ") UNION SELECT repetition_type"
                        + " FROM parquet_schema(" + files + ") WHERE type IS NOT NULL"))
                .containsExactlyInAnyOrder(List.of("ZSTD"), List.of("OPTIONAL"));
    }
}
