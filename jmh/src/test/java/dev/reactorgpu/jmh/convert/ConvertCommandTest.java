package dev.reactorgpu.jmh.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.jmh.job.Pyarrow;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConvertCommandTest {
    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();

    private int convert(String formats) {
        return ConvertCommand.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(out))
                .execute(
                        "--gigabytes=0.001",
                        "--runs=1",
                        "--backend=cpu",
                        formats,
                        "--data=" + folder,
                        "--folder=" + folder);
    }

    @Test
    void bothOutputsAreCheckedAgainstTheClickLog() throws IOException {
        assumeTrue(Pyarrow.isInstalled(), "pyarrow is not installed");
        assertThat(convert("--formats=csv,jsonl")).as("%s", out).isZero();
        assertThat(out.toString()).containsSubsequence("CSV:", "times as fast", "JSONL:", "times as fast");

        Path text = ClickText.in(folder, TextFormat.JSONL, 1_000_000, 1)
                .files()
                .get(0)
                .toPath();
        Files.writeString(text, Files.readString(text).replaceFirst("https", "http"));
        assertThat(convert("--formats=jsonl")).isOne();
        assertThat(out.toString()).contains("DuckDB wrote rows and checksum");
    }
}
