package dev.reactorgpu.jmh.tpcds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.Row;
import dev.reactorgpu.testing.Rig;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TpcdsTest {
    @ParameterizedTest
    @EnumSource(names = {"STORE_SALES", "CATALOG_RETURNS", "WEB_SALES", "ITEM"})
    void theRowsAreTheLibrarys(Table table) {
        List<String> expected = new ArrayList<>();
        Session session = Session.getDefaultSession().withScale(0.01).withTable(table);
        for (Iterator<List<List<String>>> rows =
                        Results.constructResults(table, session).iterator();
                rows.hasNext() && expected.size() < 900; ) {
            expected.add(rows.next().get(0).toString());
        }
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            List<Row> rows = new TpcdsGenerator(table, 0.01, rig.gpu)
                    .tables()
                    .as(GpuFlux.rows())
                    .collectList()
                    .block();
            assertThat(rows.stream()
                            .limit(expected.size())
                            .map(row -> row.values().toString()))
                    .isNotEmpty()
                    .containsExactlyElementsOf(expected);
        }
    }

    @Test
    @Tag("long")
    @Timeout(1200)
    void allQueriesMatchDuckDbAlsoWhileSpilling(@TempDir Path folder) {
        assertThat(run("--data=" + folder))
                .containsPattern("\n[89]\\d of 103 answers are not empty")
                .endsWith("103 of 103 match");
        assertThat(run("--data=" + folder, "--reuse-duckdb", "--memory=4m", "--host-memory=4m"))
                .containsPattern("spilled [1-9].*, to disk [1-9]")
                .endsWith("103 of 103 match");
    }

    private static String run(String... options) {
        StringWriter out = new StringWriter();
        int status = TpcdsCommand.commandLine(new TpcdsCommand())
                .setOut(new PrintWriter(out))
                .execute(Stream.concat(Stream.of("--backend=cpu", "--scale=0.01"), Stream.of(options))
                        .toArray(String[]::new));
        assertThat(status).as("%s", out).isZero();
        return out.toString().strip();
    }
}
