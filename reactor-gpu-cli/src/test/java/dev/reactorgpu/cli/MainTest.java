package dev.reactorgpu.cli;

import static dev.reactorgpu.cli.Commands.put;
import static dev.reactorgpu.cli.Commands.run;
import static dev.reactorgpu.testing.Fields.DATE;
import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.cli.Commands.Outcome;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void clusterCopyAndShowWorkTogether(BackendKind kind) {
        Rig.open(kind).close();
        Path in = put(
                folder.resolve("in"),
                schema(field("day", DATE), listOf("v", FLOAT32)),
                List.of(row(1L, row(3f, 0f)), row(2L, row(0f, 2f))));
        Path centroids = put(
                folder.resolve("centroids"), schema(listOf("c", FLOAT32)), List.of(row(row(0f, 1f)), row(row(1f, 0f))));
        Path out = folder.resolve("out");
        assertThat(run(
                                "cluster",
                                in,
                                out,
                                "--vector",
                                "v",
                                "--centroids",
                                centroids,
                                "--backend",
                                kind,
                                "--memory",
                                "64m")
                        .out())
                .startsWith("Wrote 2 rows to 2 files")
                .contains(kind.name().toLowerCase(Locale.ROOT) + " backend", "GB/s", "of 64.0 MiB");
        assertThat(run(
                                "copy",
                                out,
                                out,
                                "--select",
                                "day,v,centroid",
                                "--partition-by",
                                "day",
                                "--mode",
                                "overwrite",
                                "--backend",
                                kind)
                        .exit())
                .isZero();
        assertThat(run("show", out, "--backend", kind).out().lines())
                .endsWith("day         v           centroid", "1970-01-02  [1.0, 0.0]  1", "1970-01-03  [0.0, 1.0]  0");
    }

    @Test
    void theDemoAndTheDoctorSayWhichBackendRunsAndWhy() {
        assertThat(run("demo").out())
                .contains("backend: ", "Wrote 80,000 rows to 8 files", "centroid=7")
                .contains("Fitted 8 centroids", "Removed 500 of 10,000 rows", "Found 8 matches");
        assertThat(run("doctor", "--backend", "cpu", "--memory", "1.5g").out())
                .contains("cpu", "was asked for", "1.5 GiB");
    }

    @Test
    void anErrorIsOneLineUnlessTheStackTraceIsAskedFor() {
        Path missing = folder.resolve("missing");
        assertThat(run("copy", missing, folder.resolve("out")))
                .isEqualTo(new Outcome(
                        1, "", "reactor-gpu: There are no data files at " + missing + "." + System.lineSeparator()));
        assertThat(run("show", missing, "--stacktrace").err()).contains("\tat ");
        Outcome usage = run("copy", missing, folder, "--device-memory", "lots");
        assertThat(usage.exit()).isEqualTo(2);
        assertThat(usage.err()).contains("--device-memory", "'lots' is not a size");
    }

    @Test
    void theProgressBarFillsAndNeverOverflows() {
        assertThat(Job.bar(1 << 20, 2 << 20, 1234))
                .isEqualTo("[###############---------------]  50%  1.0 MiB, 1,234 rows");
        assertThat(Job.bar(5, 0, 0)).startsWith("[" + "#".repeat(30) + "] 100%");
    }

    @Test
    void printsItsVersion() {
        assertThat(Commands.run("--version").out()).matches("reactor-gpu \\d+\\.\\d+\\.\\d+\\S*\\R");
    }
}
