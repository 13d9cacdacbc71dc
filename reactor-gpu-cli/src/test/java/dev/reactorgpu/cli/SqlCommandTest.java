package dev.reactorgpu.cli;

import static dev.reactorgpu.cli.Commands.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.cli.Commands.Outcome;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class SqlCommandTest {
    @TempDir
    Path folder;

    private Path sales;

    @BeforeEach
    void writeSales() throws IOException {
        sales = Files.writeString(folder.resolve("sales.csv"), "Shop;Amount\nnorth;9\nsouth;500\nnorth;200\n");
    }

    private static List<String> lines(Outcome outcome) {
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.exit()).isZero();
        return outcome.out().lines().toList();
    }

    @Test
    void printsATableOfNamedTablesAndOfPaths() throws IOException {
        Path shops = Files.writeString(folder.resolve("shops.jsonl"), "{\"shop\": \"north\", \"city\": \"Oslo\"}\n");
        String query = "SELECT city, sum(amount) AS Total FROM sales LEFT JOIN '" + shops
                + "' USING (shop) GROUP BY 1 ORDER BY 1";
        assertThat(lines(run("sql", query, "--table", "sales=" + sales, "--delimiter", ";", "--backend", "cpu")))
                .containsExactly("city  Total", "Oslo  209", "null  500");
    }

    @Test
    void saysThatItLeftRowsOutAndCutsNoPlan() {
        assertThat(lines(run("sql", "SELECT amount FROM '" + sales + "' ORDER BY 1", "--rows", 2, "--backend", "cpu")))
                .containsExactly("Amount", "9", "200", "(Only the first 2 rows. --rows shows more.)");
        String text = "x".repeat(100);
        assertThat(lines(run(
                        "sql",
                        "/* why */ explain SELECT * FROM '" + sales + "' WHERE shop = '" + text + "'",
                        "--rows",
                        1,
                        "--backend",
                        "cpu")))
                .contains("Physical plan")
                .anyMatch(line -> line.contains(text));
    }

    @Test
    void writesADatasetWithTheUsualOptions() {
        Path out = folder.resolve("out");
        Object[] command = {
            "sql",
            "SELECT amount * 2 AS twice, shop FROM s",
            "--table",
            "s=" + sales,
            "--output",
            out,
            "--partition-by",
            "Shop",
            "--backend",
            "cpu"
        };
        assertThat(lines(run(command)).get(0)).startsWith("Wrote 3 rows to 2 files");
        assertThat(Commands.read(out))
                .containsExactlyInAnyOrder(List.of(18L, "north"), List.of(400L, "north"), List.of(1000L, "south"));
        assertThat(run(command).exit()).isEqualTo(1);
    }

    @Test
    void printsCsvAndJsonLinesInTheQuerysOrder() {
        String query = "SELECT '=' || shop AS shop, amount FROM '" + sales + "' ORDER BY amount DESC LIMIT 2";
        assertThat(lines(run("sql", query, "--format", "csv", "--backend", "cpu")))
                .containsExactly("shop,Amount", "'=south,500", "'=north,200");
        assertThat(lines(run("sql", query, "--format", "jsonl", "--backend", "cpu")))
                .first()
                .isEqualTo("{\"shop\":\"=south\",\"Amount\":500}");
    }

    @Test
    void runsTheQueriesOfAFileAsWindowsSavesIt() throws IOException {
        Path script = Files.writeString(
                folder.resolve("q.sql"),
                "\uFEFF-- it's; a comment\r\nSELECT ';' AS \"a;\";\r\n\r\n;SELECT 'ü' /* ; */ AS b; -- end");
        assertThat(lines(run("sql", "--file", script, "--backend", "cpu"))).containsExactly("a;", ";", "b", "ü");
        Files.write(script, "SELECT 'ü'".getBytes(StandardCharsets.UTF_16));
        assertThat(run("sql", "--file", script, "--backend", "cpu").err()).contains("q.sql as UTF-8");
    }

    @Test
    void anErrorHasItsPlace() {
        Outcome outcome = run("sql", "SELECT amont FROM s", "--table", "s=" + sales, "--backend", "cpu");
        assertThat(outcome.exit()).isEqualTo(1);
        assertThat(outcome.err())
                .startsWith("reactor-gpu: Line 1, column 8: There is no column \"amont\". Did you mean \"Amount\"?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--table=sales", "--file=q.sql", "--mode=append", "--format=arrow", "--rows=-1"})
    void refusesAWrongCommandLine(String option) {
        Outcome outcome = run("sql", "SELECT 1", option);
        assertThat(outcome.exit()).isEqualTo(2);
        assertThat(outcome.err()).contains(option.split("=")[0]);
    }

    @Test
    void theShellOutlivesErrorsAndCancelledQueries() throws Exception {
        PipedOutputStream keys = new PipedOutputStream();
        StringWriter shown = new StringWriter();
        PrintWriter out = new PrintWriter(shown, true);
        AtomicBoolean waiting = new AtomicBoolean();
        Path history = folder.resolve("state/history");
        try (Rig rig = Rig.open(BackendKind.CPU);
                Terminal terminal = new DumbTerminal(
                        "test", "dumb", new PipedInputStream(keys), OutputStream.nullOutputStream(), UTF_8)) {
            SqlContext sql = SqlContext.create()
                    .register("sales", CsvSource.of(sales.toString()))
                    .register("stuck", Frame.from(Flux.<GpuTable>never().doOnSubscribe(unused -> waiting.set(true))));
            SqlShell shell =
                    new SqlShell(new SqlPrinter(sql, rig.gpu, 10), out, failure -> out.println(failure.getMessage()));
            FutureTask<Void> session = new FutureTask<>(() -> {
                shell.run(terminal, history);
                return null;
            });
            new Thread(session).start();
            keys.write("SELECT nothing;\n.tables\n.schema sales\nTABLE stuck;\n".getBytes(UTF_8));
            Rig.await("the query runs", waiting::get);
            terminal.raise(Terminal.Signal.INT);
            keys.write("SELECT count(*) AS n, 'a\\b!!;'\nFROM sales WHERE amount != 9;\n.quit\n".getBytes(UTF_8));
            session.get();
        }
        assertThat(shown.toString())
                .containsSubsequence(
                        "no column \"nothing\"", "sales\nstuck", "Amount  int64", "Cancelled.", "2  a\\b!!;", "Time: ");
        assertThat(history).content().contains("TABLE stuck;");
    }
}
