package dev.reactorgpu.jmh.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.jmh.suite.Latencies;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharingCommandTest {
    private final StringWriter output = new StringWriter();

    private int run(String arguments) {
        PrintWriter writer = new PrintWriter(output, true);
        return new SharingCommand().commandLine().setOut(writer).setErr(writer).execute(arguments.split(" "));
    }

    @Test
    void runsAtASmallSizeAndLeavesNothing(@TempDir Path folder) {
        int status = run(
                "--backend cpu --seconds 1 --rate 5 --query-rows 1000 --files 2 --file-rows 100 --scratch " + folder);
        assertThat(output.toString()).containsPattern("idle +5 ").containsPattern("beside the job +5 ");
        assertThat(status).isZero();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aBadOptionIsNamed() {
        assertThat(run("--rate 0")).isEqualTo(2);
        assertThat(output.toString()).contains("--rate must be positive");
    }

    @Test
    void percentilesAreNearestRanksAndEitherBoundMeetsTheAim() {
        Latencies times = new Latencies(
                IntStream.rangeClosed(1, 150).asDoubleStream().boxed().toList());
        assertThat(times.percentile(50)).isEqualTo(75);
        assertThat(times.percentile(99)).isEqualTo(149);
        assertThat(SharingCommand.verdict(1, 249)).endsWith("is met.");
        assertThat(SharingCommand.verdict(30, 300)).endsWith("is met.");
        assertThat(SharingCommand.verdict(20, 250)).endsWith("is missed.");
    }
}
