package dev.reactorgpu.jmh.embeddings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddingsCommandTest {
    private static final String TINY = "--backend=cpu --warm-ups=0 --runs=1 --no-peers --rows=600 --width=32"
            + " --clusters=4 --rounds=3 --queries=20 --assign-rows=200 --assign-width=8 --assign-centroids=30"
            + " --inertia-rows=200 --inertia-width=8 --small-memory=32m";

    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String... options) {
        return EmbeddingsCommand.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.of(TINY.split(" "), options, new String[] {"--folder=" + folder})
                        .flatMap(Stream::of)
                        .toArray(String[]::new));
    }

    @Test
    void everyCaseIsRightAtASmallSize() throws IOException {
        Path chart = folder.resolve("chart.svg");
        assertThat(run("--inertia-clusters=3", "--chart=" + chart))
                .as("%s%s", out, err)
                .isZero();
        assertThat(out.toString()).contains("30 duplicates of 30 planted", "20 of 20 queries", "of 32.0 MiB");
        assertThat(Files.readString(chart))
                .contains("assign", "kmeans", "pairs", "search", "dedup ", "dedup-4g", "inertia", "file copy");
    }

    @Test
    void aFailingCaseDoesNotStopTheOthers() {
        Path chart = folder.resolve("chart.svg");
        assertThat(run("--cases=inertia,assign", "--inertia-clusters=201", "--chart=" + chart))
                .isEqualTo(1);
        assertThat(out.toString())
                .contains("inertia   FAILED", "200 rows to 30 centroids")
                .doesNotContain("kmeans");
        assertThat(chart).doesNotExist();
    }

    @Test
    void keptDataIsUsedAgain() throws IOException {
        Mixture mixture = new Mixture(40, 4, 2);
        Path kept = Files.setLastModifiedTime(mixture.keptIn(folder), FileTime.fromMillis(0));
        assertThat(Files.getLastModifiedTime(mixture.keptIn(folder)).toMillis()).isZero();
        assertThat(new Mixture(40, 4, 3).keptIn(folder)).isNotEqualTo(kept);
    }

    @Test
    void anUnknownCaseIsRefused() {
        assertThat(run("--cases=sort")).isEqualTo(2);
        assertThat(err.toString()).contains("--cases must be one of");
    }
}
