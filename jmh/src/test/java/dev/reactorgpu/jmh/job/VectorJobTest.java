package dev.reactorgpu.jmh.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorJobTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"--text-bytes=20", "--lineitem"})
    @Tag("long")
    void everyContenderIsRightAtASmallSize(String shape) throws IOException {
        Path chart = folder.resolve("chart.svg");
        assertThat(VectorJobCommand.run(
                        "--rows=4000",
                        "--width=16",
                        "--keys=5",
                        "--backend=cpu",
                        "--warm-ups=0",
                        "--runs=1",
                        shape,
                        "--chart=" + chart,
                        "--folder=" + folder))
                .isZero();
        assertThat(Files.readString(chart)).contains("file-copy", "reactor-gpu-cold", "duckdb");
    }

    @Test
    void onlyTheChosenContendersRun() throws IOException {
        Path chart = folder.resolve("new/chart.svg");
        assertThat(VectorJobCommand.run(
                        "--rows=400",
                        "--width=4",
                        "--keys=2",
                        "--backend=cpu",
                        "--warm-ups=0",
                        "--runs=1",
                        "--contenders=file-copy,duckdb",
                        "--chart=" + chart,
                        "--folder=" + folder))
                .isZero();
        assertThat(Files.readString(chart)).contains("file-copy", "duckdb").doesNotContain(">reactor-gpu");
    }

    @ParameterizedTest
    @ValueSource(strings = {"reactor-gpu", "duckdb", "pyarrow"})
    void aContenderWritesTheChosenCodec(String name) {
        assumeTrue(!name.equals("pyarrow") || Pyarrow.isInstalled(), "pyarrow is not installed");
        VectorWorkload workload = new VectorWorkload(100, 4, 2, false, 0, 500, false);
        workload.generate(folder.resolve("in"));
        Path output = folder.resolve("out");
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Contender contender = new Contenders(
                            workload,
                            folder.resolve("in"),
                            output,
                            Compression.ZSTD,
                            () -> rig.gpu,
                            Contenders.plainJvm(),
                            List.of())
                    .named(name);
            var unused = contender.run().get();
            contender.check().run();
        }
        assertThat(Sql.run("SELECT DISTINCT compression FROM parquet_metadata(" + Sql.literal(output + "/*/*.parquet")
                        + ") WHERE path_in_schema = 'text'"))
                .containsExactly(List.of("ZSTD"));
    }

    @Test
    void theCheckNoticesLostRowsAndChangedVectors() {
        VectorWorkload workload = new VectorWorkload(100, 4, 2, true, 0, 0, false);
        Path input = folder.resolve("in");
        workload.generate(input);
        Map<String, String> queries = Map.of(
                "same",
                "SELECT * FROM %s",
                "lost",
                "SELECT * FROM %s LIMIT 99",
                "changed",
                "SELECT id, list_reverse(embedding) AS embedding, key FROM %s");
        queries.forEach((name, query) -> Sql.run("COPY (" + query.formatted(Sql.files(input)) + ") TO "
                + Sql.literal(folder.resolve(name)) + " (FORMAT parquet, PARTITION_BY (key))"));
        workload.check(input, folder.resolve("same"));
        assertThatThrownBy(() -> workload.check(input, folder.resolve("lost"))).hasMessageContaining("checksum");
        assertThatThrownBy(() -> workload.check(input, folder.resolve("changed")))
                .hasMessageContaining("is wrong in");
    }
}
