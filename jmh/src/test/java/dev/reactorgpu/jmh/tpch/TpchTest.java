package dev.reactorgpu.jmh.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.Row;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
            Queries.Query query = new Queries(data).get(number);
            List<Row> rows = query.frame()
                    .toFlux(rig.gpu)
                    .as(GpuFlux.rows())
                    .collectList()
                    .block();
            assertThat(Answer.shipped(number).difference(rows, query.orderedBy()))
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

    @Test
    void theCommandComparesWithDuckDb() {
        StringWriter out = new StringWriter();
        assertThat(TpchCommand.commandLine()
                        .setOut(new PrintWriter(out))
                        .execute("--scale", "0.01", "--backend", "cpu", "--data", folder.toString()))
                .as("%s", out)
                .isZero();
        assertThat(out.toString().strip()).endsWith("22 of 22 match");
        assertThat(TpchCommand.commandLine()
                        .setOut(new PrintWriter(out))
                        .execute(
                                "--scale",
                                "0.01",
                                "--backend",
                                "cpu",
                                "--data",
                                folder.toString(),
                                "--queries",
                                "2",
                                "--memory",
                                "64"))
                .isEqualTo(1);
        assertThat(out.toString().strip()).endsWith("0 of 1 match");
        assertThat(TpchCommand.commandLine().setErr(new PrintWriter(out)).execute("--scale", "0"))
                .isEqualTo(2);
    }

    @Test
    void aDifferenceIsFoundUnlessRowsOnlyTie() {
        Schema schema = Fields.schema(Fields.field("rank", Fields.INT64), Fields.field("price", Types.decimal(9, 2)));
        BiFunction<Long, String, Row> row = (rank, price) -> new Row(schema, List.of(rank, new BigDecimal(price)));
        List<Row> rows = List.of(row.apply(1L, "5.00"), row.apply(1L, "6.00"), row.apply(2L, "0.33333333"));
        Function<String, Optional<String>> against = text -> new Answer(Stream.of(text.split(";"))
                        .map(line -> List.of(line.split(",")))
                        .toList())
                .difference(rows, List.of("rank"));
        assertThat(against.apply("1,6;1,5;2,0.333333333333")).isEmpty();
        for (String wrong : List.of(
                "1,5;1,6",
                "1,5;1,5;2,0.33",
                "1,5;1,6.001;2,0.33",
                "2,0.33;1,5;1,6",
                "1,5;1,6;2,0.33333334",
                "1,5;1,6;2,null")) {
            assertThat(against.apply(wrong)).as(wrong).isPresent();
        }
    }
}
