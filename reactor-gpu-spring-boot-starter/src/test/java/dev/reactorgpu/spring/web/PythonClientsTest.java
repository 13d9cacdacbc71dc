package dev.reactorgpu.spring.web;

import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.OnBothBackends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** Real clients, from the {@code python3} on the path, upload rows to Parquet files and compare the export with what they sent. */
@Tag("long")
class PythonClientsTest {
    private static final int ROWS = 1000;

    @TempDir
    Path folder;

    @OnBothBackends
    void pyarrow(BackendKind kind) throws Exception {
        roundTrips(kind, "pyarrow", "pyarrow_stream", "pyarrow_file", "pyarrow_zstd_deltas");
    }

    @OnBothBackends
    void pandas(BackendKind kind) throws Exception {
        roundTrips(kind, "pandas, pyarrow", "pandas_feather", "pandas_stream", "pandas_json_lines");
    }

    @OnBothBackends
    void polars(BackendKind kind) throws Exception {
        roundTrips(kind, "polars", "polars_stream", "polars_file", "polars_lz4", "polars_json_lines");
    }

    private void roundTrips(BackendKind kind, String modules, String... cases) throws Exception {
        assumeTrue(isInstalled(modules), "python3 lacks " + modules);
        String script = Path.of(getClass().getResource("clients.py").toURI()).toString();
        try (Service service = new Service(kind, backend -> backend)) {
            for (String name : cases) {
                Path dataset = folder.resolve(name);
                service.ingestInto(dataset);
                service.serve(Flux.defer(() -> ParquetSource.of(dataset).read(service.rig.gpu)));
                int status = python(script, name, service.uri("").toString(), Integer.toString(ROWS));
                assertThat(status).as(name + ": " + Files.readString(output())).isZero();
                assertThat(service.rig.rows(
                                ParquetSource.of(dataset).select("id", "kind").read(service.rig.gpu)))
                        .as(name)
                        .isEqualTo(LongStream.range(0, ROWS)
                                .mapToObj(n -> row(n, n % 7 == 0 ? null : "kind " + n / 100))
                                .toList());
            }
            service.assertClean();
        }
    }

    private boolean isInstalled(String modules) throws InterruptedException {
        try {
            return python("-c", "import " + modules) == 0;
        } catch (IOException noPython) {
            return false;
        }
    }

    private int python(String... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder("python3").redirectErrorStream(true).redirectOutput(output().toFile());
        builder.command().addAll(List.of(arguments));
        Process process = builder.start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES))
                    .as("Python has ended")
                    .isTrue();
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }

    private Path output() {
        return folder.resolve("output.txt");
    }
}
